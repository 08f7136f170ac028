import { type Access, isSandboxed } from '../../../shared/access.ts';
import type { Answer, ApprovalRequest } from '../../../shared/approval.ts';
import type { MachineScope } from '../../machines/machine.ts';
import { isInside } from '../../machines/paths/folders.ts';
import { checkoutsAbove } from '../../projects/git/checkout.ts';
import { pathsOf } from '../rules/match-edit.ts';
import { type Boundary, type BoundaryPlan, describeBoundary } from './boundary.ts';
import { nestedSensitivePaths } from './nested-paths.ts';
import { openSandbox, type Sandbox } from './sandbox.ts';
import { describeNewSensitivePaths, removeRedirection, sensitivePathsIn } from './watch.ts';

export interface ConfinementPlan extends BoundaryPlan {
  scope: MachineScope;
  access(): Access;
  ask(request: ApprovalRequest): Promise<Answer>;
  warn(text: string): void;
  /** The agent prepared a way out. The run must stop. */
  breached(message: string): void;
}

/** Keeps one process of a run inside its boundary. */
export class Confinement {
  readonly #plan: ConfinementPlan;
  #reading: Promise<Boundary> | undefined;
  #writing: Promise<Boundary> | undefined;
  #sandbox: Promise<Sandbox> | undefined;
  /** The files that a person or a rule has let this turn edit. */
  #allowedEdits: string[] = [];
  #known: Promise<Set<string>> | undefined;

  constructor(plan: ConfinementPlan) {
    this.#plan = plan;
  }

  boundary(access: Access = this.#plan.access()): Promise<Boundary> {
    if (isSandboxed(access)) {
      this.#writing ??= describeBoundary(this.#plan, access);
      return this.#writing;
    }
    this.#reading ??= describeBoundary(this.#plan, access);
    return this.#reading;
  }

  sandbox(shell: string): Promise<Sandbox> {
    const { machine, scope, access, ask } = this.#plan;
    const askForHost = async (host: string): Promise<boolean> =>
      isSandboxed(access()) && (await ask({ kind: 'host', host })).verdict === 'allow';
    this.#sandbox ??= this.boundary().then((boundary) => openSandbox({ machine, scope, boundary, shell, askForHost }));
    return this.#sandbox;
  }

  /** Looks for a way out that a command has prepared. Resolves to whether the boundary still holds. */
  async inspect(): Promise<boolean> {
    const boundary = await this.#writing?.catch(() => undefined);
    const breach = boundary && (await removeRedirection(this.#plan.machine.files, boundary));
    if (breach) this.#plan.breached(breach);
    return !breach;
  }

  /** Nothing is allowed before the boundary has been inspected, since it may run Git outside the sandbox. */
  async guard(request: ApprovalRequest, answer: Answer): Promise<Answer> {
    if (answer.verdict === 'deny') return answer;
    if (!(await this.inspect())) return { verdict: 'deny', message: 'The run was stopped.', withdrawn: true };
    if (request.kind === 'edit' && !request.confined) this.#allowedEdits.push(...pathsOf(request.changes));
    return answer;
  }

  async duringTurn<T>(turn: () => Promise<T>): Promise<T> {
    const { folders, warn } = this.#plan;
    this.#forget();
    await this.watch();
    const result = await turn();
    const before = await this.#known;
    if (!before) return result;
    await this.inspect();
    const made = (await this.#sensitivePaths()).filter(
      (path) => !before.has(path) && !this.#allowedEdits.some((edited) => isInside(edited, path)),
    );
    if (made.length > 0) warn(describeNewSensitivePaths(made, folders[0]));
    return result;
  }

  /** Notes what is there, once the run is sandboxed, to tell at the end of the turn what is new. */
  async watch(): Promise<void> {
    if (isSandboxed(this.#plan.access())) this.#known ??= this.#sensitivePaths().then((paths) => new Set(paths));
    await this.#known;
  }

  #forget(): void {
    this.#allowedEdits = [];
    this.#known = undefined;
  }

  async #sensitivePaths(): Promise<string[]> {
    const { machine, folders } = this.#plan;
    const isInRepository = async (folder: string): Promise<boolean> =>
      (await checkoutsAbove(machine, folder)).length > 0;
    const below = async (folder: string): Promise<string[]> =>
      (await isInRepository(folder)) ? nestedSensitivePaths(machine, folder) : [];
    return (await Promise.all([sensitivePathsIn(machine.files, folders), ...folders.map(below)])).flat();
  }

  close(): void {
    this.#sandbox?.then((sandbox) => sandbox.close()).catch(() => {});
  }
}
