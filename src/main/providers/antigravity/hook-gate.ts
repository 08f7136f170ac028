import { z } from 'zod';
import type { ApprovalSubject, FileChange, Question } from '../../../shared/approval.ts';
import { pathStyle } from '../../machines/paths/folders.ts';
import { leadsIntoAny, mayLeadIntoFolder } from '../../machines/paths/leads.ts';
import { isFreeEdit } from '../acp/file-tools.ts';
import { isUnrestricted } from '../acp/levels.ts';
import { lenient } from '../acp/protocol.ts';
import type { SessionContext } from '../provider.ts';
import type { Verdict } from './hook-server.ts';
import type { Step } from './stream-protocol.ts';
import { ANSWERED, stepId } from './stream-translator.ts';
import { changesOf, kindOf, namesOf, pathOf, type Tool, textArg, titleOf } from './tools.ts';
import { configFolder, dataFolder, isStrict, type UserHome, under } from './user-config.ts';

const Payload = z.object({
  conversationId: z.string().regex(/^[\w-]+$/),
  stepIdx: z.number().catch(0),
  toolCall: z.object({ name: z.string(), args: z.record(z.string(), z.unknown()).default({}) }),
});
const Questions = z.array(
  z.object({ question: z.string(), options: z.array(z.string()).catch([]), is_multi_select: lenient(z.boolean()) }),
);

/** These touch nothing outside the conversation. A sub-agent's own calls come through the hook too. */
const HARMLESS = `command_status define_subagent finish list_permissions manage_inbox manage_subagents schedule
  search_web send_message wait wait_5_seconds`.split(/\s+/);

const deny = (reason: string): Verdict => ({ decision: 'deny', reason });

type Context = Pick<SessionContext, 'cwd' | 'options' | 'emit' | 'ask' | 'isPlanning' | 'access' | 'boundary'> & {
  cli: UserHome;
};

/** Judges each tool call of a stream-json session by the run's access level, or else through the rules and inbox. */
export class HookGate {
  conversationId = '';
  readonly #context: Context;
  readonly #hookFolder: string;
  /** Calls of the main agent that were let through and have not yet been seen to finish. */
  #passed = 0;
  readonly #finished = new Set<number>();

  constructor(context: Context, hookFolder: string) {
    this.#context = context;
    this.#hookFolder = hookFolder;
  }

  /** Whether this step shows a tool that finished without having been put to the hook. */
  wasBypassed({ step_index, step_type, state, tool_name = '' }: Step): boolean {
    if (step_type !== 'tool' || state !== 'DONE' || this.#finished.has(step_index)) return false;
    this.#finished.add(step_index);
    return isCounted({ name: tool_name, args: {} }) && --this.#passed < 0;
  }

  async decide(payload: unknown, withdrawn: AbortSignal): Promise<Verdict> {
    const { conversationId, stepIdx, toolCall: tool } = Payload.parse(payload);
    const { emit, cwd, cli } = this.#context;
    const agentId = conversationId === this.conversationId ? undefined : conversationId;
    const id = agentId ? `${agentId}:${stepId(stepIdx)}` : stepId(stepIdx);
    const changes = await changesOf(cli.machine.files, tool, cwd);
    emit({ type: 'tool-call', id, kind: kindOf(tool), title: titleOf(tool), agentId });
    if (changes) emit({ type: 'diff', id, changes, agentId });

    const verdict = await this.#judge(tool, changes, conversationId, (subject) => {
      const personOnly = subject.kind === 'question';
      return this.#context.ask({ ...subject, toolId: id, agentId, personOnly }, withdrawn);
    });
    const passed = verdict.decision !== 'deny';
    if (passed && !agentId && isCounted(tool)) this.#passed++;
    // A sub-agent's steps are not in the stream, so nothing else will end this call.
    if (agentId) {
      const output = verdict.reason ?? "Let through. Antigravity does not report how a sub-agent's call ends.";
      emit({
        type: 'tool-result',
        id,
        status: passed || output.startsWith(ANSWERED) ? 'ok' : 'denied',
        output,
        agentId,
      });
    }
    return verdict;
  }

  async #judge(
    tool: Tool,
    changes: FileChange[] | undefined,
    conversationId: string,
    ask: SessionContext['ask'],
  ): Promise<Verdict> {
    const { cwd, options, cli } = this.#context;
    const questions = tool.name === 'ask_question' && Questions.safeParse(tool.args.questions).data;
    if (questions) return answer(questions, ask);

    const kind = kindOf(tool);
    const path = pathOf(tool, cwd);
    const { files } = cli.machine;
    const within = async (...folders: string[]): Promise<boolean> => !!path && leadsIntoAny(files, folders, path);
    const data = dataFolder(cli.home);
    const notes = under(data, 'brain', conversationId);
    const manuals = [...['mcp', 'skills'].map((name) => under(data, name)), under(configFolder(cli.home), 'skills')];

    if (isHarmless(tool)) return { decision: 'allow' };
    const reads = kind === 'read' || kind === 'search';
    if (reads && (await within(cwd, ...options.addDirs, notes, ...manuals))) return { decision: 'allow' };
    if (kind === 'edit' && (await within(notes)) && !(await within(under(notes, '.system_generated'))))
      return { decision: 'allow' };
    if (kind === 'edit' && path && (await mayLeadIntoFolder(files, this.#hookFolder, path)))
      return deny(`That folder is not yours. Work in ${cwd}.`);
    if (!reads && options.access.sandbox === 'read-only') return deny('This run is read-only.');

    const subject = await this.#subjectOf(tool, changes);
    const mustOnlyRead = !reads && this.#context.isPlanning();
    if (mustOnlyRead && subject.kind !== 'command') return deny('Nothing may change until the plan is approved.');
    const overwrite = subject.kind === 'command' && subject.cwd !== tool.args.Cwd ? { Cwd: subject.cwd } : undefined;
    if (isUnrestricted(options.access) && !mustOnlyRead) return { decision: 'auto_approve', overwrite };
    const confined = kind === 'edit' && !(await isStrict(cli)) && (await isFreeEdit(this.#context, { writes: path }));
    const decision = await ask({ ...subject, ...(confined && { confined }), ...(mustOnlyRead && { mustOnlyRead }) });
    if (decision.verdict === 'allow') return { decision: 'auto_approve', overwrite };
    if (mustOnlyRead && decision.message) return deny(decision.message);
    return deny(decision.message ? `The user denied this: ${decision.message}` : 'The user denied this.');
  }

  async #subjectOf(tool: Tool, changes: FileChange[] | undefined): Promise<ApprovalSubject> {
    const { cwd, cli } = this.#context;
    const command = kindOf(tool) === 'run' ? textArg(tool, 'CommandLine') : undefined;
    if (command !== undefined) {
      // `agy` counts the hook's folder as a workspace, and may pick it for a command.
      const asked = pathStyle(cwd).resolve(cwd, textArg(tool, 'Cwd') ?? '.');
      const folder = (await mayLeadIntoFolder(cli.machine.files, this.#hookFolder, asked)) ? cwd : asked;
      // `--sandbox` does nothing where the system has none, and `agy` does not say which is the case.
      return { kind: 'command', command, cwd: folder, outsideSandbox: true, editable: false };
    }
    return changes
      ? { kind: 'edit', changes }
      : { kind: 'tool', tool: tool.name, input: JSON.stringify(tool.args, null, 2), ...namesOf(tool) };
  }
}

/** Only for these is it known that the hook and the stream both tell of every call. */
function isCounted(tool: Tool): boolean {
  return ['run', 'edit', 'read'].includes(kindOf(tool));
}

function isHarmless({ name, args }: Tool): boolean {
  if (name === 'manage_task') return ['list', 'status', 'kill'].includes(String(args.Action));
  if (name !== 'invoke_subagent') return HARMLESS.includes(name);
  // Any other kind of workspace is a new work tree or copy.
  const children = Array.isArray(args.Subagents) ? args.Subagents : [args];
  return children.every((child) => ['inherit', 'share'].includes(child?.Workspace ?? 'inherit'));
}

/** Left to itself, `agy` answers its own questions with "User Skipped". */
async function answer(asked: z.infer<typeof Questions>, ask: SessionContext['ask']): Promise<Verdict> {
  const questions = asked.map(
    ({ question, options, is_multi_select = false }, index): Question => ({
      id: `q${index + 1}`,
      text: question,
      options: options.map((label) => ({ label })),
      multiple: is_multi_select,
      freeText: true,
    }),
  );
  const decision = await ask({ kind: 'question', questions });
  if (decision.verdict === 'deny') return deny(decision.message ?? 'The user chose not to answer.');
  const answers = questions.map(({ id, text }) => `${text} ${decision.answers?.[id]?.join(', ') ?? '(skipped)'}`);
  return deny([ANSWERED, ...answers].join(' '));
}
