import { type Access, isSandboxed, SANDBOXED } from '../../../shared/access.ts';
import type { Answer, ApprovalRequest } from '../../../shared/approval.ts';
import type { MachineScope } from '../../machines/machine.ts';
import { isInside, pathStyle } from '../../machines/paths/folders.ts';
import { checkoutsAbove, repositoriesBelow } from '../../projects/git/checkout.ts';
import { pathsOf } from '../rules/match-edit.ts';
import { type Boundary, type BoundaryPlan, describeBoundary } from './boundary.ts';
import { nestedSensitivePaths } from './nested-paths.ts';
import { describeProjectPrograms, shadowingPrograms } from './project-path.ts';
import { openSandbox, type Sandbox } from './sandbox.ts';
import { describeSensitivePaths, removeRedirection, sensitivePathsIn, versionsOf } from './watch.ts';

export interface ConfinementPlan extends BoundaryPlan {
  scope: MachineScope;
  access(): Access;
  ask(request: ApprovalRequest): Promise<Answer>;
  warn(text: string): void;
  /** The agent prepared a way out. The run must stop. */
  breached(message: string): void;
}

/** For a turn whose writes can be held back, and told. */
interface TurnHold {
  holdFor(work: () => Promise<unknown>): Promise<void>;
  mayHaveWritten: boolean;
}

/** Keeps one process of a run inside its boundary. */
export class Confinement {
  readonly #plan: ConfinementPlan;
  #reading: Promise<Boundary> | undefined;
  #writing: Promise<Boundary> | undefined;
  #sandbox: Promise<Sandbox> | undefined;
  /** The files that a person or a rule has let this turn edit. */
  #allowedEdits: string[] = [];
  /** The sensitive paths when the turn began, with their versions. */
  #known: Promise<Map<string, string>> | undefined;
  #ahead: { hold: TurnHold; mayPrompt: Promise<void> } | undefined;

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

  /** Adds what the words of a command that is to leave the sandbox do not show. */
  async explain(request: ApprovalRequest): Promise<ApprovalRequest> {
    if (request.kind !== 'command' || request.confined) return request;
    const note = await describeProjectPrograms(this.#plan.machine, request.command, this.#projectPath());
    if (!note) return request;
    // Rules see such a program by themselves only on this computer.
    const forPerson = this.#plan.machine.target !== undefined && { personOnly: true };
    return { ...request, ...forPerson, note: [request.note, note].filter(Boolean).join(' ') };
  }

  /** Nothing is allowed before the boundary has been inspected, since it may run Git outside the sandbox. */
  async guard(request: ApprovalRequest, answer: Answer): Promise<Answer> {
    if (answer.verdict === 'deny') return answer;
    if (!(await this.inspect())) return { verdict: 'deny', message: 'The run was stopped.', withdrawn: true };
    if (request.kind === 'edit' && !request.confined) this.#allowedEdits.push(...pathsOf(request.changes));
    return answer;
  }

  /** Begins the first look of the next `duringTurn` now, so that it goes on beside the checkpoint. */
  lookAhead(hold: TurnHold): void {
    this.#ahead = { hold, mayPrompt: this.#beginTurn(hold) };
    // A failure reaches the turn, if that comes.
    this.#ahead.mayPrompt.catch(() => {});
  }

  async duringTurn<T>(turn: () => Promise<T>, hold?: TurnHold): Promise<T> {
    const { folders, warn } = this.#plan;
    const ahead = this.#ahead;
    this.#ahead = undefined;
    await (ahead && ahead.hold === hold ? ahead.mayPrompt : this.#beginTurn(hold));
    const result = await turn();
    if (hold && !hold.mayHaveWritten) return result;
    const before = await this.#known;
    if (!before) return result;
    await this.inspect();
    const unasked = [...(await this.#sensitiveVersions())].flatMap(([path, version]) =>
      before.get(path) === version || this.#allowedEdits.some((edited) => isInside(edited, path)) ? [] : path,
    );
    const { made, changed } = Object.groupBy(unasked, (path) => (before.has(path) ? 'changed' : 'made'));
    if (made) warn(describeSensitivePaths('New', made, folders[0]));
    if (changed) warn(describeSensitivePaths('Changed', changed, folders[0]));
    return result;
  }

  /** Notes what is there, once the run is sandboxed, to tell at the end of the turn what is new or changed. */
  async watch(): Promise<void> {
    if (isSandboxed(this.#plan.access())) this.#known ??= this.#sensitiveVersions();
    await this.#known;
  }

  #beginTurn(hold: TurnHold | undefined): Promise<void> {
    this.#allowedEdits = [];
    this.#known = undefined;
    return hold ? hold.holdFor(() => this.watch()) : this.watch();
  }

  #projectPath(): string[] {
    const { folders, projectPath = [] } = this.#plan;
    return projectPath.map((entry) => pathStyle(folders[0]).resolve(folders[0], entry));
  }

  /** Closed paths are watched too: one can be replaced by renaming a folder above it. */
  async #sensitiveVersions(): Promise<Map<string, string>> {
    const { machine, folders } = this.#plan;
    const { files } = machine;
    const below = async (folder: string): Promise<string[]> => {
      const marks = (roots: string[]): string[] => roots.map((root) => pathStyle(root).join(root, '.git'));
      const [holder] = await checkoutsAbove(machine, folder);
      if (holder) return [...marks([holder]), ...(await nestedSensitivePaths(machine, folder))];
      const roots = await repositoriesBelow(machine, folder);
      return [...marks(roots), ...(await sensitivePathsIn(files, roots))];
    };
    const { closed } = await this.boundary(SANDBOXED);
    const found = await Promise.all([
      sensitivePathsIn(files, folders),
      shadowingPrograms(files, this.#projectPath()),
      ...folders.map(below),
    ]);
    return versionsOf(files, found.flat(), closed);
  }

  close(): void {
    this.#sandbox?.then((sandbox) => sandbox.close()).catch(() => {});
  }
}
