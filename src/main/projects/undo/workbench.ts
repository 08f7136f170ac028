import { nameFiles } from '../../../shared/changes.ts';
import type { Run } from '../../../shared/run.ts';
import type { UndoFile, UndoKind, UndoResult } from '../../../shared/undo.ts';
import { isInside } from '../../machines/paths/folders.ts';
import type { Redactor } from '../../storage/masking/redact.ts';
import type { Checkpoints } from '../checkpoints/checkpoints.ts';
import type { Change } from '../git/blobs.ts';
import type { CheckoutFiles } from '../git/checkout.ts';
import { diffTrees } from '../git/diff.ts';
import { toText } from '../git/status.ts';
import { digest } from '../git/trees.ts';
import { Disk } from './disk.ts';
import { mergeSteps, type Outcome } from './merge.ts';
import type { UndoRecord, UndoStore } from './undo-store.ts';

/** What is to be undone, redone or reverted. */
export interface Job {
  kind: UndoKind;
  turns: number[];
  /** Merged into the files in this order. */
  steps: Change[][];
  leaveOut?: string[];
  /** Set for only a part of a file. */
  partial?: boolean;
  /** The paths that no edit tool named. */
  unnamed?: Set<string>;
  cannotRestore?: string[];
  /** Whether the agent need not hear of it. */
  told?: boolean;
}

export interface WorkbenchParts {
  checkpoints: Checkpoints;
  undoStore: UndoStore;
  redactor: Redactor;
}

/** A run's checkout, open for one job. */
export class Workbench {
  readonly files: CheckoutFiles;
  readonly disk: Disk;
  /** Set once the job is done. */
  record: Omit<UndoRecord, 'id'> | undefined;
  readonly #run: Run;
  readonly #vault: string;
  readonly #parts: WorkbenchParts;

  constructor(run: Run, files: CheckoutFiles, vault: string, parts: WorkbenchParts) {
    this.files = files;
    this.disk = new Disk(files);
    this.#run = run;
    this.#vault = vault;
    this.#parts = parts;
  }

  async perform(job: Job, { dryRun, version }: { dryRun: boolean; version?: string }): Promise<UndoResult> {
    const leftOut = new Set(job.leaveOut);
    const touched = new Set(job.steps.flat().map(({ name }) => toText(name)));
    const strangers = [...leftOut.difference(touched)];
    if (strangers.length > 0) {
      throw new Error(`${nameFiles(strangers)} is not among the files to undo. Give paths from the repository's top.`);
    }
    const steps = job.steps.map((step) => step.filter(({ name }) => !leftOut.has(toText(name))));
    const outcome = await mergeSteps(this.files, this.disk, steps);
    const plan = {
      turns: job.turns,
      files: await this.#describe(job, outcome, leftOut),
      conflicts: outcome.conflicts.map(toText),
      cannotRestore: [...new Set(job.cannotRestore)],
      version: digest([outcome.current, outcome.merged]),
    };
    if (dryRun || plan.conflicts.length > 0) return { ...plan, applied: false };
    if (version !== undefined && version !== plan.version) {
      throw new Error('The files have changed since they were shown, so nothing was done. Look again.');
    }
    if (outcome.changes.length > 0) await this.#write(job, outcome, job.partial ?? leftOut.size > 0);
    return { ...plan, applied: true };
  }

  /** The files as they are go to the vault first, so that a redo has them even if Belay dies while it writes. */
  async #write(
    { kind, turns, told = false }: Job,
    { current, merged, changes }: Outcome,
    partial: boolean,
  ): Promise<void> {
    const { checkpoints, undoStore, redactor } = this.#parts;
    const { git, objectsFolder } = this.files;
    const input = `040000 tree ${merged}\tafter\n040000 tree ${current}\tbefore\n`;
    const tree = await git.text(['mktree'], { input });
    const paths = changes.map(({ name }) => redactor.text(toText(name)));
    const [runId, vault] = [this.#run.id, this.#vault];
    const record = { runId, vault, tree, kind, turns, paths, partial, told, inEffect: kind !== 'redo' };
    const id = undoStore.add(record);
    try {
      await checkpoints.keepTree(git.session.machine, vault, tree, [objectsFolder]);
      // The agent's process may be in one of them.
      await this.disk.write(changes, (folder) => isInside(this.#run.cwd, folder));
    } catch (error) {
      undoStore.delete(id);
      throw error;
    }
    this.record = record;
  }

  async #describe(job: Job, outcome: Outcome, leftOut: Set<string>): Promise<UndoFile[]> {
    const { files, diffs } = await diffTrees(this.files.git, outcome.current, outcome.merged, [], { renames: false });
    const hunks = new Map(files.map(({ path }, at) => [path, diffs[at] ?? '']));
    const conflicts = new Set(outcome.conflicts.map(toText));
    const held = job.steps.flat().filter(({ name }) => leftOut.has(toText(name)) || conflicts.has(toText(name)));
    const changes = new Map([...held, ...outcome.changes].map((change) => [toText(change.name), change]));
    return [...changes]
      .sort(([a], [b]) => a.localeCompare(b))
      .map(([path, { from, to }]) => ({
        path,
        effect: !to ? 'delete' : from ? 'change' : 'restore',
        unnamed: job.unnamed?.has(path) ?? false,
        conflict: conflicts.has(path),
        leftOut: leftOut.has(path),
        diff: conflicts.has(path) ? '' : this.#parts.redactor.diff(hunks.get(path) ?? ''),
      }));
  }
}
