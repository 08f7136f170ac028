import { z } from 'zod';
import type { ApprovalRequest, Decision } from '../../../shared/approval.ts';
import { Form, fillForm, formQuestions } from '../forms.ts';
import { shellScript, type ToolItem, toFileChange, unwrap } from './items.ts';

/** A request of Codex's as a card, and the way back. No reply ever grants more than this once, or saves a rule. */
export interface Prompt {
  request: ApprovalRequest;
  /** Whether allowing it lets the agent act, as opposed to telling it something. */
  acts: boolean;
  /** A command as it would run, with whatever Belay put in front of it. */
  script?: string;
  reply(decision: Decision): unknown;
}

export interface PromptContext {
  cwd: string;
  /** The asking thread's calls in progress. */
  tools: ToolItem[];
  /** What Belay put in front of a command, by the id of its call. */
  prefixOf?(id: string): string;
}

const Held = z.object({ itemId: z.string(), reason: z.string().nullish() });

const CommandRequest = Held.extend({
  kind: z.string().default('command'),
  command: z.string().nullish(),
  cwd: z.string().nullish(),
  networkApprovalContext: z.object({ host: z.string() }).nullish(),
  additionalPermissions: z.unknown().optional(),
});

const QuestionRequest = z.object({
  questions: z.array(
    z.object({
      id: z.string(),
      question: z.string(),
      isOther: z.boolean().optional(),
      options: z.array(z.object({ label: z.string(), description: z.string().optional() })).nullish(),
    }),
  ),
});

const Elicitation = z.object({
  serverName: z.string(),
  message: z.string(),
  url: z.string().optional(),
  requestedSchema: Form.optional(),
  _meta: z
    .object({
      codex_approval_kind: z.string().optional(),
      tool_name: z.string().optional(),
      tool_params: z.unknown().optional(),
    })
    .nullish(),
});

/** How Codex words the reason when one of the user's rules says `prompt`. */
const BY_SAVED_RULE = /` requires approval( by policy|:)/;

const pretty = (value: unknown): string => JSON.stringify(value ?? {}, null, 2);
const acceptOrDecline = ({ verdict }: Decision): unknown => ({ decision: verdict === 'allow' ? 'accept' : 'decline' });

/** Throws for a request that Belay does not know or cannot show whole. */
export function toPrompt(method: string, params: unknown, context: PromptContext): Prompt {
  switch (method) {
    case 'item/commandExecution/requestApproval': {
      const asked = CommandRequest.parse(params);
      const script = shellScript(asked.command ?? '');
      return { request: commandCard(asked, context), acts: true, script, reply: acceptOrDecline };
    }
    case 'item/fileChange/requestApproval': {
      const { itemId, reason } = Held.parse(params);
      const item = context.tools.find(({ id }) => id === itemId);
      if (item?.type !== 'fileChange') throw new Error('Codex did not say what the edit changes.');
      const changes = item.changes.map(toFileChange);
      const request = { kind: 'edit', changes, toolId: itemId, reason: reason ?? undefined } as const;
      return { request, acts: true, reply: acceptOrDecline };
    }
    case 'item/permissions/requestApproval': {
      const { permissions, reason } = Held.extend({ permissions: z.looseObject({}) }).parse(params);
      const tool = 'wider sandbox permissions for this turn';
      return {
        request: { kind: 'tool', tool, input: pretty(permissions), reason: reason ?? undefined, personOnly: true },
        acts: true,
        reply: ({ verdict }) => ({ permissions: verdict === 'allow' ? permissions : {}, scope: 'turn' }),
      };
    }
    case 'item/tool/requestUserInput':
      return questionPrompt(QuestionRequest.parse(params));
    case 'mcpServer/elicitation/request':
      return elicitationPrompt(Elicitation.parse(params), context);
    default:
      throw new Error('Belay does not know this kind of request.');
  }
}

function commandCard(params: z.infer<typeof CommandRequest>, context: PromptContext): ApprovalRequest {
  const { kind, command, networkApprovalContext, additionalPermissions } = params;
  const held = { toolId: params.itemId, reason: params.reason ?? undefined };
  if (networkApprovalContext) {
    const tool = `network access to ${networkApprovalContext.host}`;
    return { ...held, kind: 'tool', tool, input: command ?? '', personOnly: true };
  }
  if (!command) throw new Error('Codex did not say which command it would run.');
  if (kind === 'writeStdin') {
    return { ...held, kind: 'tool', tool: 'input to a running command', input: command, personOnly: true };
  }
  const extra = additionalPermissions ? `It also gets: ${JSON.stringify(additionalPermissions)}` : undefined;
  return {
    ...held,
    kind: 'command',
    command: shellScript(command, context.prefixOf?.(params.itemId)),
    shell: unwrap(command)?.shell,
    cwd: params.cwd ?? context.cwd,
    // The request does not say on which side of the sandbox the command will run.
    outsideSandbox: true,
    editable: false,
    note: extra,
    personOnly: kind !== 'command' || extra !== undefined || BY_SAVED_RULE.test(held.reason ?? ''),
  };
}

function questionPrompt(params: z.infer<typeof QuestionRequest>): Prompt {
  const questions = params.questions.map(({ id, question, isOther, options }) => ({
    id,
    text: question,
    options: options ?? [],
    multiple: false,
    freeText: isOther === true || !options?.length,
  }));
  return {
    request: { kind: 'question', questions, personOnly: true },
    acts: false,
    reply(decision) {
      const given = Object.entries(decision.verdict === 'allow' ? (decision.answers ?? {}) : {});
      return { answers: Object.fromEntries(given.map(([id, answers]) => [id, { answers }])) };
    },
  };
}

function elicitationPrompt(params: z.infer<typeof Elicitation>, { tools }: PromptContext): Prompt {
  const { serverName, message, url, requestedSchema: form = { properties: {} }, _meta: meta } = params;
  const reply = (decision: Decision): unknown =>
    decision.verdict === 'allow'
      ? { action: 'accept', content: fillForm(form, decision.answers), _meta: null }
      : { action: 'decline', content: null, _meta: null };

  // Older releases name the tool only in their own question.
  const toolName = meta?.tool_name ?? /^Allow the .* MCP server to run tool "(.+)"\?$/.exec(message)?.[1];
  if (meta?.codex_approval_kind === 'mcp_tool_call' && toolName) {
    const call = tools.findLast(
      (item) => item.type === 'mcpToolCall' && item.server === serverName && item.tool === toolName,
    );
    const tool = `${serverName}/${toolName}`;
    const mcp = { server: serverName, tool: toolName };
    return {
      request: { kind: 'tool', tool, mcp, input: pretty(meta.tool_params), toolId: call?.id },
      acts: true,
      reply,
    };
  }
  const words = { note: `The MCP server ${serverName} asks this.`, reason: message };
  const questions = formQuestions(form);
  const acts = meta?.codex_approval_kind !== undefined;
  return questions.length > 0
    ? { request: { kind: 'question', questions, ...words, personOnly: true }, acts, reply }
    : { request: { kind: 'tool', tool: serverName, input: url ?? message, ...words, personOnly: true }, acts, reply };
}
