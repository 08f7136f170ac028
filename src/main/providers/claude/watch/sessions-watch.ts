import { setTimeout as sleep } from 'node:timers/promises';
import type { Suspect } from '../../../callers/identify.ts';
import { ANSWERED_IN_TERMINAL, type Sighting, type Watch, type WatchContext } from '../../watcher.ts';
import { type OpenSession, openSessions } from '../conversation.ts';
import { followCall } from './call-result.ts';
import { describeRequest, HookInput, hookOutput, toolOf } from './request.ts';

/** How often the CLI's state is read while it has a request open. */
const POLL_MS = 100;
/** How many reads its dialog is given to come up. A sub-agent's may be waiting for the hook, so it gets few. */
const DIALOG_READS = { agent: 20, subAgent: 4 };

function sightingOf({ sessionId, cwd = '', status, startedAt }: OpenSession): Sighting {
  const state = status === 'busy' ? 'running' : status === 'waiting' ? 'waiting' : 'idle';
  return { conversationId: sessionId, cwd, status: state, startedAt };
}

/** Follows the file in which each Claude Code keeps its state, and answers its hook. */
export class SessionsWatch implements Watch {
  readonly problem = null;
  readonly #context: WatchContext;
  #sessions: OpenSession[] = [];
  /** By pid and start: whether it is the person's own. Tracing a process is slow on some systems. */
  readonly #isPersons = new Map<string, Promise<boolean>>();

  constructor(context: WatchContext) {
    this.#context = context;
  }

  get conversations(): Sighting[] {
    return [...new Map(this.#sessions.map((session) => [session.sessionId, sightingOf(session)])).values()];
  }

  async look(): Promise<void> {
    this.#sessions = await this.#read();
  }

  async hasStarted({ lineage, env }: Suspect): Promise<boolean> {
    // A command whose parent has exited is no longer a descendant, but still has the variable that the CLI set.
    return (await this.#read()).some(({ pid }) => lineage.includes(pid) || env.CLAUDE_PID === String(pid));
  }

  async answerHook(given: unknown, gone: AbortSignal): Promise<object | null> {
    const input = HookInput.parse(given);
    const hasResult = await followCall(input);
    const session = await this.#untilDialog(input);
    const showsDialog = session?.status === 'waiting';
    // With no dialog, the main agent's request has been answered already.
    if (!session || !(showsDialog || input.agent_id)) return null;
    const asked = await describeRequest(this.#context.cli, session.cwd ?? input.cwd, input);

    const withdrawal = new AbortController();
    // Refusing in the terminal ends the hook. Allowing there does not, and shows only in the CLI's files.
    const withdraw = (): void => withdrawal.abort(input.agent_id ? 'left to its terminal' : ANSWERED_IN_TERMINAL);
    gone.addEventListener('abort', withdraw);
    if (gone.aborted) return null;
    if (showsDialog) void this.#untilAnswered(session, hasResult, withdrawal.signal).then(withdraw, withdraw);
    try {
      // A background sub-agent's dialog comes only once the hook has ended, so a card would lock the terminal out.
      const rulesOnly = !showsDialog;
      const conversation = sightingOf(session);
      const answer = await this.#context.ask({ ...asked, conversation, rulesOnly }, withdrawal.signal);
      return answer.withdrawn ? null : hookOutput(toolOf(input), asked.request, answer);
    } finally {
      withdraw();
    }
  }

  close(): void {}

  async #read(): Promise<OpenSession[]> {
    const { cli, isOfRun } = this.#context;
    const keyOf = ({ pid, startedAt }: OpenSession): string => `${pid} ${startedAt}`;
    const inTerminals = (await openSessions(cli)).filter(
      ({ kind, entrypoint, cwd }) => kind === 'interactive' && entrypoint === 'cli' && cwd,
    );
    const keys = inTerminals.map(keyOf);
    for (const key of this.#isPersons.keys()) if (!keys.includes(key)) this.#isPersons.delete(key);
    const found: OpenSession[] = [];
    for (const session of inTerminals) {
      const isPersons = this.#isPersons.get(keyOf(session)) ?? isOfRun(session.pid).then((isRuns) => !isRuns);
      this.#isPersons.set(keyOf(session), isPersons);
      if (await isPersons) found.push(session);
    }
    return found;
  }

  async #untilDialog({ session_id: id, agent_id: agent }: HookInput): Promise<OpenSession | undefined> {
    for (let reads = DIALOG_READS[agent ? 'subAgent' : 'agent']; ; reads--) {
      await this.look();
      const holders = this.#sessions.filter(({ sessionId }) => sessionId === id);
      const asking = holders.find(({ status }) => status === 'waiting');
      if (asking || holders.length === 0 || reads === 0) return asking ?? holders[0];
      await sleep(POLL_MS);
    }
  }

  /** Rejects when `stop` aborts. */
  async #untilAnswered(before: OpenSession, hasResult: () => Promise<boolean>, stop: AbortSignal): Promise<void> {
    for (;;) {
      await sleep(POLL_MS, undefined, { signal: stop });
      await this.look();
      this.#context.changed();
      const now = this.#sessions.find(({ pid }) => pid === before.pid);
      if (now?.status !== 'waiting' || now.statusUpdatedAt !== before.statusUpdatedAt || (await hasResult())) return;
    }
  }
}
