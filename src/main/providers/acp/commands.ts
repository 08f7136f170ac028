import { type Access, isSandboxed, READ_ONLY } from '../../../shared/access.ts';
import { FailureError, messageOf } from '../../../shared/failure.ts';
import type { Boundary } from '../../approvals/confinement/boundary.ts';
import { sandboxInstructions } from '../../approvals/confinement/instructions.ts';
import { whyOutside } from '../../approvals/confinement/leaving.ts';
import { type Sandbox, whyNoSandbox } from '../../approvals/confinement/sandbox.ts';
import type { SessionContext } from '../provider.ts';
import { SandboxBlocks } from '../sandbox-blocks.ts';
import { isUnrestricted } from './levels.ts';
import { type Place, ShellShim, type ShimDialect } from './shell-shim.ts';

/** These models have no parameter for leaving a sandbox, so they start the command with this. */
export const OUTSIDE_MARKER = 'BELAY_OUTSIDE=1;';
const MARKED = /^\s*BELAY_OUTSIDE=1\s*;\s*/;
const HOW_TO_LEAVE = `start it with "${OUTSIDE_MARKER} "`;
/** Harmless wherever it runs. */
const PROOF_COMMAND = 'echo belay';

/** The executables, by machine, path and version, that have been seen to start a command through the shim. */
const proven = new Set<string>();

export interface ShellDescription extends ShimDialect {
  label: string;
  /** Whether the CLI asks about every command. */
  alwaysAsks: boolean;
  /** The text that the shim will get for a command, or `null` where that cannot be foreseen. */
  textOf(command: string): string | null;
  /** Has the CLI run `command` through the shim with no model. Resolves to what it said, in case that fails. */
  tryShim?(command: string): Promise<string>;
}

export type Routing =
  /** `command` is without the marker. `reason` says why it must leave the sandbox. */
  | { place: Place; command: string; reason?: string }
  /** `isAdvice` if the model can mend it, and so must hear it. */
  | { refusal: string; isAdvice?: boolean };

function withoutMarker(command: string): string {
  return command.replace(MARKED, '');
}

/**
 * Decides whether each command of an agent runs inside the sandbox. The CLI is given a shim, a script of Belay's, in
 * place of its shell. Each allowed command leaves a ticket, a file that tells the shim where to run that text.
 */
export class Commands {
  readonly #context: SessionContext;
  readonly #shell: ShellDescription;
  readonly #shim: ShellShim;
  readonly #blocks: SandboxBlocks;
  readonly #running = new Map<string, { command: string; place: Place }>();
  #starting: Promise<Sandbox> | undefined;
  #launcher: string | null = null;

  private constructor(context: SessionContext, shell: ShellDescription, shim: ShellShim) {
    this.#context = context;
    this.#shell = shell;
    this.#shim = shim;
    this.#blocks = new SandboxBlocks(context.cli.machine.platform);
  }

  /** POSIX only. */
  static async open(context: SessionContext, shell: ShellDescription): Promise<Commands> {
    return new Commands(context, shell, await ShellShim.write(context, shell));
  }

  get shimPath(): string {
    return this.#shim.path;
  }

  /** Whether commands run in the sandbox now, unless they are let out. */
  get areConfined(): boolean {
    return this.#confinedTo() !== null;
  }

  /** Brings the shim up to the run's level. A run that works unasked fails here if it cannot be confined. */
  async followAccess(): Promise<void> {
    if (isSandboxed(this.#context.access())) await this.#confine();
    await this.#updateShim();
  }

  /** What the model must know of its sandbox at present. */
  async instructions(): Promise<string | null> {
    const access = this.#confinedTo();
    if (!access) return null;
    return sandboxInstructions(await this.#context.boundary(access), isSandboxed(access) ? HOW_TO_LEAVE : null);
  }

  async route(asked: string): Promise<Routing> {
    const command = withoutMarker(asked);
    const access = this.#confinedTo();
    if (!access) return { place: 'outside', command };
    const need = whyOutside(command, this.#context.cli.machine.platform);
    if (need === null && command === asked) {
      try {
        await this.#confine();
        return { place: 'inside', command };
      } catch (error) {
        this.#context.emit({ type: 'notice', level: 'warning', text: `A command was not run. ${messageOf(error)}` });
        return { refusal: messageOf(error), isAdvice: true };
      }
    }
    if (this.#shell.textOf(asked) !== null) return { place: 'outside', command, ...(need && { reason: need }) };
    return { refusal: `${need} To ask for that, ${HOW_TO_LEAVE}.`, isAdvice: true };
  }

  /** Call it once the command is allowed, and before the agent hears so. */
  async admit(toolId: string, asked: string, place: Place): Promise<void> {
    const text = this.#shell.textOf(asked);
    this.#running.set(toolId, { command: withoutMarker(asked), place });
    await Promise.all([this.#updateShim(), text !== null && this.#shim.issue(text, place)]);
  }

  ended(toolId: string, output: string): void {
    const ran = this.#running.get(toolId);
    this.#running.delete(toolId);
    if (ran?.place === 'inside') this.#blocks.ranInside(ran.command, output);
    else if (ran) this.#blocks.ranOutside(ran.command);
  }

  async endTurn(): Promise<void> {
    for (const warning of this.#blocks.takeWarnings()) this.#context.emit(warning);
    this.#running.clear();
    await this.#shim.revokeAll();
  }

  /** The level whose boundary holds commands now, or `null` if none does. */
  #confinedTo(): Access | null {
    const { cli, isPlanning } = this.#context;
    const access = isPlanning() ? READ_ONLY : this.#context.access();
    if (isSandboxed(access)) return access;
    return access.sandbox === 'read-only' && whyNoSandbox(cli.machine) === null ? access : null;
  }

  async #confine(): Promise<void> {
    this.#starting ??= this.#startSandbox();
    const sandbox = await this.#starting;
    const boundary: Boundary = await this.#context.boundary(this.#confinedTo() ?? READ_ONLY);
    await sandbox.confine(boundary);
    this.#launcher = sandbox.launcher;
  }

  async #startSandbox(): Promise<Sandbox> {
    const [sandbox] = await Promise.all([this.#context.sandbox(this.#shell.shell), this.#proveShim()]);
    return sandbox;
  }

  /** A CLI that ignored the shim would run every command with no sandbox, and nothing would show it. */
  async #proveShim(): Promise<void> {
    const { cli } = this.#context;
    const executable = `${cli.machine.target ?? ''}:${cli.path} ${cli.version}`;
    if (proven.has(executable) || whyNoSandbox(cli.machine) !== null) return;
    const ticket = await this.#shim.issue(PROOF_COMMAND, 'outside');
    const said = await this.#shell.tryShim?.(PROOF_COMMAND);
    if ((await cli.machine.files.kindOf(ticket)) === null) return void proven.add(executable);
    const cause = `${this.#shell.label} ${cli.version} did not start a trial command through Belay's sandbox`;
    throw new FailureError(
      'unsupported',
      `${cause}${said ? ` (${said})` : ''}. Upgrade Belay, or use approvals "ask".`,
    );
  }

  #updateShim(): Promise<void> {
    const access = this.#context.access();
    const confinedTo = this.#confinedTo();
    const mayLeave = confinedTo !== null && isSandboxed(confinedTo);
    const advice = mayLeave
      ? `If the sandbox is the cause, ${HOW_TO_LEAVE} to ask the user.`
      : 'It lets commands write only in $TMPDIR, and has no network.';
    // A command with no ticket is one that the CLI did not ask about, or one whose text it changed afterwards.
    let otherwise: Place | null = null;
    if (confinedTo) otherwise = this.#launcher === null ? null : 'inside';
    else if (this.#shell.alwaysAsks || (isUnrestricted(access) && !this.#context.isPlanning())) otherwise = 'outside';
    return this.#shim.setState({ otherwise, launcher: this.#launcher, advice });
  }
}
