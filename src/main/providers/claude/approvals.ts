import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import type { ApprovalRequest, ApprovalSubject } from '../../../shared/approval.ts';
import { stripControls } from '../../../shared/text.ts';
import { readText } from '../../machines/machine.ts';
import { pathStyle } from '../../machines/paths/folders.ts';
import type { SessionContext } from '../provider.ts';
import type { Commands } from './commands.ts';
import { configFolder } from './files.ts';
import { judge, leavesSandbox, type Verdict } from './gate.ts';
import { workingMode } from './launch.ts';
import { mcpToolOf } from './own-rules.ts';
import type { CliRequest, HookCall, PermissionRequest, ToolInput, ToolUse } from './protocol.ts';
import { describeTool, editedPath, textField, toolCallEvent, toolChanges } from './tool-events.ts';

/**
 * Has the CLI hold every tool call until Belay replies. Its own permission prompt cannot serve for that: the user's
 * allow rules skip it, and a PermissionRequest hook answers it before a person can. The timeout is 23 days.
 */
export const HOOKS = { PreToolUse: [{ hookCallbackIds: ['belay'], timeout: 2_000_000, onFailure: 'block' }] };

const Questions = z.array(
  z.object({
    question: z.string(),
    options: z.array(z.object({ label: z.string(), description: z.string().optional() })).default([]),
    multiSelect: z.boolean().default(false),
  }),
);

type Answer = { input: ToolInput } | { deny: string };

/** Refuses a request without asking anyone. */
export function refusal(request: CliRequest, message: string): object {
  return request.subtype === 'hook_callback' ? hookReply('deny', message) : { behavior: 'deny', message };
}

function hookReply(permissionDecision: 'ask' | 'deny', reason?: string, updatedInput?: ToolInput): object {
  const output = { hookEventName: 'PreToolUse', permissionDecision, permissionDecisionReason: reason, updatedInput };
  return { hookSpecificOutput: output };
}

/** Holds one session to its access level. Nothing that it replies is saved to a settings file. */
export class Approvals {
  private readonly context: SessionContext;
  private readonly sandboxed: boolean;
  private readonly commands: Commands;
  /** Where commands run: the CLI's shell keeps its folder between calls. */
  private cwd: string;
  /** What was allowed in the hook, by call id, until the CLI's own prompt for it arrives. */
  private readonly allowed = new Map<string, ToolInput>();

  constructor(context: SessionContext, sandboxed: boolean, commands: Commands) {
    this.commands = commands;
    this.context = context;
    this.sandboxed = sandboxed;
    this.cwd = context.cwd;
  }

  answer(request: CliRequest, withdrawn: AbortSignal): Promise<object> {
    return request.subtype === 'hook_callback' ? this.hold(request.input, withdrawn) : this.prompt(request, withdrawn);
  }

  private async hold(call: HookCall, withdrawn: AbortSignal): Promise<object> {
    const tool = { id: call.tool_use_id, name: call.tool_name, input: call.tool_input };
    const { agent_id: agentId, cwd } = call;
    this.cwd = cwd;
    const verdict = await this.judge(tool, cwd, call.permission_mode === 'plan');
    if (typeof verdict === 'object') return hookReply('deny', verdict.deny);

    // Only now is the file as the call will find it, after the calls before it.
    const subject = await this.subject(tool, cwd);
    if (subject.kind === 'edit') this.context.emit({ type: 'diff', id: tool.id, changes: subject.changes, agentId });
    if (subject.kind === 'plan') this.context.emit({ type: 'plan', text: subject.plan, agentId });
    if (subject.kind === 'command') {
      this.commands.allowed(tool.id, { text: subject.command, isConfined: !subject.outsideSandbox });
    }
    if (verdict === 'pass') return {};

    const reason = textField(tool.input, 'description') || undefined;
    const answer = await this.ask(tool, { ...subject, agentId, reason }, withdrawn);
    if ('deny' in answer) return hookReply('deny', answer.deny);
    this.allowed.set(tool.id, answer.input);
    // Not `allow`: the CLI's deny rules and safety checks still get their say.
    return hookReply('ask', undefined, answer.input === tool.input ? undefined : answer.input);
  }

  private async prompt(request: PermissionRequest, withdrawn: AbortSignal): Promise<object> {
    const tool = { id: request.tool_use_id, name: request.tool_name, input: request.input };
    const isPlan = tool.name === 'ExitPlanMode';
    const personOnly = request.suppress_always_allow_rule || request.default_to_no;
    // A rule may have given the first answer, and another hook may have rewritten the call since.
    const settled = isDeepStrictEqual(this.allowed.get(tool.id), tool.input) && (isPlan || !personOnly);
    this.allowed.delete(tool.id);

    let answer: Answer = { input: tool.input };
    if (!settled) {
      const { cwd } = this;
      const verdict = await this.judge(tool, cwd, false);
      if (typeof verdict === 'object') return refusal(request, verdict.deny);
      const reason = request.decision_reason && stripControls(request.decision_reason);
      const card = { ...(await this.subject(tool, cwd)), agentId: request.agent_id, reason, personOnly };
      answer = await this.ask(tool, card, withdrawn);
    }
    if ('deny' in answer) return refusal(request, answer.deny);
    const setMode = { type: 'setMode', mode: workingMode(this.context.options.access), destination: 'session' };
    return { behavior: 'allow', updatedInput: answer.input, updatedPermissions: isPlan ? [setMode] : undefined };
  }

  private async judge(tool: ToolUse, from: string, inPlanMode: boolean): Promise<Verdict> {
    const { cli, cwd, options } = this.context;
    const plans = pathStyle(cwd).join(configFolder(cli), 'plans');
    const edited = editedPath(tool, from);
    const planning = this.context.isPlanning();
    return judge(tool, {
      access: options.access,
      roots: [cwd, ...options.addDirs],
      planning,
      plansFolder: inPlanMode || planning ? await cli.machine.files.realPath(plans) : null,
      target: edited && (await cli.machine.files.realPath(edited)),
    });
  }

  private async subject(tool: ToolUse, cwd: string): Promise<ApprovalSubject> {
    if (tool.name === 'ExitPlanMode') return { kind: 'plan', plan: textField(tool.input, 'plan') };
    if (tool.name === 'AskUserQuestion') {
      const questions = Questions.parse(tool.input.questions).map(({ question, options, multiSelect }, index) => ({
        id: String(index),
        text: question,
        options,
        multiple: multiSelect,
        freeText: true,
      }));
      return { kind: 'question', questions };
    }
    const { kind, title } = describeTool(tool);
    if (kind === 'run') {
      const outsideSandbox = !this.sandboxed || leavesSandbox(tool);
      return { kind: 'command', command: title, cwd, outsideSandbox, editable: true };
    }
    const edited = editedPath(tool, cwd);
    if (edited) {
      const { files } = this.context.cli.machine;
      const real = await files.realPath(edited);
      const changes = toolChanges(tool, cwd, real ? await readText(files, real) : undefined);
      // The card names the file that will change, not a link to it.
      if (changes.length > 0) return { kind: 'edit', changes: changes.map((it) => ({ ...it, path: real ?? edited })) };
    }
    const { server, tool: name } = mcpToolOf(tool.name) ?? {};
    return {
      kind: 'tool',
      tool: tool.name,
      input: JSON.stringify(tool.input, null, 2),
      ...(server && name && { mcp: { server, tool: name } }),
      ...(tool.name === 'WebFetch' && { url: title }),
    };
  }

  private async ask(tool: ToolUse, card: ApprovalRequest, withdrawn: AbortSignal): Promise<Answer> {
    const decision = await this.context.ask({ ...card, toolId: tool.id }, withdrawn);
    if (decision.verdict === 'deny') return { deny: `The user denied this. ${decision.message ?? ''}`.trim() };
    if (card.kind === 'question') {
      const answered = card.questions.flatMap(({ id, text }) => {
        const labels = decision.answers?.[id];
        return labels?.length ? [[text, labels.join(', ')]] : [];
      });
      return { input: { ...tool.input, answers: Object.fromEntries(answered) } };
    }
    if (card.kind !== 'command' || !decision.command) return { input: tool.input };
    // The CLI's stream keeps the original command.
    const input = { ...tool.input, command: decision.command };
    this.context.emit({ ...toolCallEvent({ ...tool, input }), agentId: card.agentId });
    return { input };
  }
}
