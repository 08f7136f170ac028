import { existsSync } from 'node:fs';
import { projectFolder, type Worktree, type WorktreeSetup } from '../../../shared/changes.ts';
import type { Run, RunSummary } from '../../../shared/run.ts';
import type { Machine } from '../../machines/machine.ts';
import type { Machines } from '../../machines/machines.ts';
import { isInside, pathStyle } from '../../machines/paths/folders.ts';
import type { RunStore } from '../../storage/run-store.ts';
import { type GitSession, withGit } from '../git/session.ts';
import { worktreesFolder } from './folder.ts';
import type { Ledger } from './ledger.ts';
import { findStart, makeWorktree, planWorktree, type StartChoice } from './lifecycle.ts';
import { listOwnIgnored, withSetupsFiles } from './ready/copies.ts';
import { furnish } from './ready/furnish.ts';
import { choosePorts, portTest } from './ready/ports.ts';

const BUSY = 'Git is busy in that worktree, with an Apply, a commit, a push or the like. Try again when it is done.';

type Draft = Omit<Run, 'id'>;

export interface PlacementParts {
  machines: Machines;
  store: RunStore;
  ledger: Ledger;
}

/** Gives runs their worktrees, and keeps them out of those that are gone. */
export class WorktreePlacement {
  readonly #parts: PlacementParts;
  readonly #making = new Map<string, Promise<void>>();
  readonly #settingUp = new Map<string, Promise<void>>();
  readonly #closing = new Map<string, Promise<unknown>>();
  #opening: Promise<void> | undefined;

  constructor(parts: PlacementParts) {
    this.#parts = parts;
  }

  /** Gives a draft the worktree that it lies in. What is delegated from a worktree stays out of the user's checkout. */
  locate(given: Draft, parent: RunSummary | undefined): Draft {
    const above = parent?.target === given.target ? parent?.worktree : undefined;
    const draft = above && !this.#ownerOf(given) ? moved(given, above.project, above.path) : given;
    const owner = this.#ownerOf(draft);
    return owner ? { ...draft, worktree: owner.worktree, changes: owner.changes } : draft;
  }

  /** Moves a located draft to a worktree of its own. Nothing is made yet. */
  async isolate(draft: Draft, choice: StartChoice = {}): Promise<Draft> {
    const { cwd, target, options, title } = draft;
    const machine = await this.#parts.machines.get(target);
    if (draft.conversationId) {
      throw new Error('A conversation resumes only where it began. Ask for no worktree, or start a new conversation.');
    }
    const { checkout, ...start } = await withGit(machine, (session) =>
      findStart(session, cwd, options.addDirs, choice),
    );
    // One made from another worktree belongs to the same project, and so outlasts it.
    const project = projectFolder({ ...draft, cwd: checkout.root });
    const { baseBranch } = (choice.base === undefined && draft.worktree) || start;
    const isFromHead = start.isFromHead && !draft.worktree && draft.parentId === null;
    const from = { ...start, project, baseBranch, isFromHead, ...(target && { target }) };
    const worktree = planWorktree(worktreesFolder(machine.keptFolder), from, title);
    return { ...moved(draft, checkout.root, worktree.path), worktree, changes: undefined };
  }

  /** Throws, with the reason, unless work can go on there. */
  checkUsable({ worktree: own }: Pick<Run, 'worktree'>): void {
    if (!own) return;
    const worktree = this.#parts.store.worktrees.get(own.path) ?? own;
    if (this.#closing.has(own.path)) throw new Error(BUSY);
    refuseGone(worktree, fateOf(worktree));
  }

  /** As `checkUsable`, and also looks on a target. One that is out of reach is left for the work itself to report. */
  async checkPresent(run: Pick<Run, 'worktree'>): Promise<void> {
    this.checkUsable(run);
    const { store, machines } = this.#parts;
    const worktree = run.worktree && store.worktrees.get(run.worktree.path);
    if (worktree?.state !== 'open' || !worktree.target) return;
    const fate = machines.get(worktree.target).then((machine) => fateOn(machine, worktree));
    refuseGone(worktree, await fate.catch(() => null));
  }

  /** Makes the run's worktree, if it is only planned. */
  async prepare({ worktree }: Run): Promise<void> {
    if (worktree?.state !== 'planned') return;
    const { path } = worktree;
    const making = this.#making.get(path) ?? this.#make(worktree).finally(() => this.#making.delete(path));
    this.#making.set(path, making);
    await making;
  }

  /** Set-ups in one worktree take turns. `work` gets it as it is by then. */
  whileSettingUp(path: string, work: (worktree: Worktree) => Promise<void>): Promise<void> {
    const done: Promise<void> = Promise.allSettled([this.#settingUp.get(path)])
      .then(() => {
        const worktree = this.#parts.ledger.worktreeAt(path);
        return worktree?.state === 'open' ? work(worktree) : undefined;
      })
      .finally(() => this.#settingUp.get(path) === done && this.#settingUp.delete(path));
    this.#settingUp.set(path, done);
    return done;
  }

  /** Runs a set-up, and remembers the ignored files that it makes. */
  async adoptingFilesOf<T>(worktree: Worktree, setUp: () => Promise<T>): Promise<T> {
    const before = await this.#inGit(worktree, (session) => listOwnIgnored(session, worktree));
    const result = await setUp();
    const copies = await this.#inGit(worktree, (session) => withSetupsFiles(session, worktree, before));
    this.#parts.ledger.updateWorktree(worktree.path, { copies });
    return result;
  }

  noteSetup(path: string, fields: Partial<WorktreeSetup>): void {
    const { ledger } = this.#parts;
    const before = ledger.worktreeAt(path)?.setup ?? { status: 'pending', notes: [], reusedLocks: [] };
    ledger.updateWorktree(path, { setup: { ...before, ...fields } });
  }

  async made({ path }: Worktree): Promise<void> {
    await Promise.allSettled([this.#making.get(path)]);
  }

  async settled(): Promise<void> {
    await Promise.allSettled([...this.#making.values(), ...this.#closing.values()]);
  }

  /** No run starts or resumes in the worktree while `work` goes on. */
  async whileClosing<T>({ path }: Worktree, work: () => Promise<T>): Promise<T> {
    if (this.#closing.has(path)) throw new Error(BUSY);
    const closing = work().finally(() => this.#closing.delete(path));
    this.#closing.set(path, closing);
    return closing;
  }

  async #inGit<T>({ target }: Worktree, work: (session: GitSession) => Promise<T>): Promise<T> {
    return withGit(await this.#parts.machines.get(target), work);
  }

  async #make(planned: Worktree): Promise<void> {
    const made = await this.#inGit(planned, async (session) => {
      const place = await makeWorktree(session, planned);
      return { ...place, ...(await furnish(session, { ...planned, ...place })) };
    });
    await this.open(planned.path, made);
  }

  /** For a worktree whose folder has just been made. */
  async open(path: string, made: Partial<Worktree>): Promise<void> {
    const { store, ledger, machines } = this.#parts;
    const isInUse = await portTest(await machines.get(ledger.worktreeAt(path)?.target));
    // One at a time, so that each sees the ports of those before it.
    this.#opening = Promise.allSettled([this.#opening]).then(async () => {
      const taken = store.worktrees.all().flatMap(({ state, port }) => (state === 'open' && port) || []);
      ledger.updateWorktree(path, { state: 'open', ...made, port: await choosePorts(taken, isInUse) });
    });
    await this.#opening;
  }

  /** The first run of the open worktree that holds a folder. */
  #ownerOf({ cwd, target }: Draft): RunSummary | undefined {
    const path = this.#parts.store.worktrees.holding(cwd, target)?.path;
    const [owner] = path ? this.#parts.store.inWorktree(path) : [];
    return owner?.worktree?.state === 'open' ? owner : undefined;
  }
}

function moved(draft: Draft, from: string, to: string): Draft {
  const { join, relative } = pathStyle(to);
  const move = (folder: string): string =>
    isInside(folder, from) && !isInside(folder, to) ? join(to, relative(from, folder)) : folder;
  return { ...draft, cwd: move(draft.cwd), options: { ...draft.options, addDirs: draft.options.addDirs.map(move) } };
}

function refuseGone({ archive, project }: Worktree, fate: string | null): void {
  const remedy = archive ? 'Restore it under Changes, or start' : 'Start';
  if (fate) throw new Error(`This run's worktree is gone: ${fate}. ${remedy} a new run in ${project}.`);
}

const deletedOutside = (path: string): string => `${path} was deleted outside Belay`;

/** As `fateOf`, and also sees that a folder on a target is gone. */
export async function fateOn({ files }: Machine, worktree: Worktree): Promise<string | null> {
  const { state, path } = worktree;
  return fateOf(worktree) ?? (state === 'open' && !(await files.kindOf(path)) ? deletedOutside(path) : null);
}

/** Why no work can go on in a worktree, or `null`. It connects to no target. */
export function fateOf({ state, path, branch, target }: Worktree): string | null {
  switch (state) {
    case 'planned':
      return null;
    case 'open':
      return target || existsSync(path) ? null : deletedOutside(path);
    case 'applied':
      return 'its changes were applied to the checkout';
    case 'kept':
      return `its work was kept on the branch ${branch}`;
    case 'discarded':
      return 'it was discarded';
  }
}
