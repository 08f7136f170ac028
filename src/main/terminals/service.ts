import {
  isAccountTerminal,
  type TerminalColors,
  type TerminalInfo,
  type TerminalRequest,
} from '../../shared/terminal.ts';
import type { Caller } from '../callers/caller.ts';
import type { Topics } from '../callers/topics.ts';
import type { MachineScope } from '../machines/machine.ts';
import type { Supervisor } from '../machines/process/supervisor.ts';
import { logFailure } from '../storage/logger.ts';
import { watchAccount } from './account-watch.ts';
import { TERMINAL_TYPE } from './commands.ts';
import { type PlanParts, planTerminal, type TerminalPlan } from './plan.ts';
import type { TerminalSession } from './session.ts';
import { windowsPtyOf } from './windows-pty.ts';

const logKillFailure = logFailure("A terminal's processes could not be ended.");
const MAX_TERMINALS = 50;

export interface TerminalServiceParts extends PlanParts {
  supervisor: Supervisor;
  topics: Topics;
}

interface OpenTerminal {
  info: TerminalInfo;
  session: TerminalSession;
  /** Holds what the program started on a target, which its pseudo-terminal here cannot reach. */
  scope: MachineScope;
}

/** Opens, finds and closes terminals. */
export class TerminalService {
  readonly #parts: TerminalServiceParts;
  readonly #terminals = new Map<number, OpenTerminal>();
  #opening: Promise<unknown> = Promise.resolve();
  #lastId = 0;
  #quitting = false;

  constructor(parts: TerminalServiceParts) {
    this.#parts = parts;
  }

  list(): TerminalInfo[] {
    return [...this.#terminals.values()].map(({ info }) => ({ ...info }));
  }

  /** `undefined` once it has been closed, which a key or a resize that was on its way cannot know. */
  find(id: number): TerminalSession | undefined {
    return this.#terminals.get(id)?.session;
  }

  async open(request: TerminalRequest, colors: TerminalColors | undefined, caller: Caller): Promise<TerminalInfo> {
    const plan = await planTerminal(request, this.#parts);
    // One at a time, so that a double click cannot open a conversation twice.
    const opened = this.#opening.then(() => this.#start(plan, colors, caller));
    this.#opening = opened.catch(() => {});
    return { ...(await opened) };
  }

  async close(id: number): Promise<void> {
    const terminal = this.#terminals.get(id);
    if (!terminal) return;
    await terminal.scope.takeStock();
    await terminal.session.close();
    await terminal.scope.kill().catch(logKillFailure);
    this.#terminals.delete(id);
    this.#parts.topics.bump('terminals');
  }

  async quit(): Promise<void> {
    this.#quitting = true;
    await Promise.all([...this.#terminals.keys()].map((id) => this.close(id)));
  }

  async #start(plan: TerminalPlan, colors: TerminalColors | undefined, caller: Caller): Promise<TerminalInfo> {
    const { about, machine, launch } = plan;
    const { runs, providers, supervisor, topics } = this.#parts;
    const rival = this.list().find((other) => sharesPlace(other, about));
    if (rival?.exit === null && (rival.kind === about.kind || !isAccountTerminal(about))) return rival;
    if (rival) await this.close(rival.id);
    if (this.#terminals.size >= MAX_TERMINALS)
      throw new Error(`${MAX_TERMINALS} terminals are open. Close some first.`);
    // Loaded on demand: most hosts never open a terminal, and node-pty is native code.
    const { TerminalSession } = await import('./session.ts');

    const id = ++this.#lastId;
    const { provider, conversationId, cwd, target, runId } = about;
    const refusal = `That conversation is open in "${about.title}" in Belay's window. Close that terminal first.`;
    const release =
      provider && conversationId
        ? await runs.giveToTerminal({ provider, conversationId, cwd, target, runId }, refusal, caller)
        : () => {};
    const scope = machine.openScope();
    const clearUp = (): Promise<void> => scope.kill().catch(logKillFailure).finally(release);
    try {
      const here = await scope.forTerminal({ ...launch, env: { ...launch.env, ...TERMINAL_TYPE } });
      if (this.#quitting) throw new Error('Belay is quitting. Start it again and retry.');
      const session = new TerminalSession(here, supervisor, () => topics.notify(`terminal:${id}`));
      session.setColors(colors);
      const info: TerminalInfo = { ...about, id, createdAt: Date.now(), exit: null, windowsPty: windowsPtyOf() };
      this.#terminals.set(id, { info, session, scope });
      let lost = false;
      scope.lost
        .then(() => {
          lost = true;
          return session.hangUp();
        })
        .catch(logFailure('A terminal on a lost target could not be closed.'));
      void session.exited.then(async (exit) => {
        await clearUp();
        info.exit = lost ? { ...exit, lost } : exit;
        topics.bump('terminals');
      });
      watchAccount(info, session, providers, () => this.#quitting).catch(
        logFailure('A sign-in could not be followed.'),
      );
      topics.bump('terminals');
      return info;
    } catch (error) {
      await clearUp();
      throw error;
    }
  }
}

/** A provider has one terminal for its account on each machine, and so have a conversation and a run command. */
function sharesPlace(a: TerminalPlan['about'], b: TerminalPlan['about']): boolean {
  if (a.provider !== b.provider || a.target !== b.target) return false;
  if (a.kind === 'script') return b.kind === 'script' && a.cwd === b.cwd;
  return isAccountTerminal(a)
    ? isAccountTerminal(b)
    : a.conversationId !== null && a.conversationId === b.conversationId;
}
