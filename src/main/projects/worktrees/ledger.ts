import { isDeepStrictEqual } from 'node:util';
import { type ChangeSet, changedPaths, type Review, type Worktree } from '../../../shared/changes.ts';
import type { Run, RunSummary } from '../../../shared/run.ts';
import type { Redactor } from '../../storage/masking/redact.ts';
import type { RunStore } from '../../storage/run-store.ts';
import type { ChangeStore } from '../checkpoints/change-store.ts';
import type { Difference } from '../git/diff.ts';
import type { UndoStore } from '../undo/undo-store.ts';

export interface LedgerParts {
  store: RunStore;
  changeStore: ChangeStore;
  undoStore: UndoStore;
  redactor: Redactor;
  edit(id: number, change: (run: Run) => void): void;
}

/** Records changes, and keeps what each run says of them and of its worktree in step. */
export class Ledger {
  readonly #parts: LedgerParts;

  constructor(parts: LedgerParts) {
    this.#parts = parts;
  }

  /** `compare` is called only if the versions differ from those on record. */
  async record(
    run: RunSummary,
    { turn, from, tree, ignored }: Pick<ChangeSet, 'turn' | 'from' | 'tree' | 'ignored'>,
    problems: string[],
    compare: () => Promise<Difference>,
  ): Promise<void> {
    const { changeStore, redactor, store, edit } = this.#parts;
    const known = changeStore.sets(run).find((set) => set.turn === turn);
    const isKnown = known?.tree === tree && (known.from ?? from) === from;
    if (!isKnown) {
      const { files, diffs, unlisted } = await compare();
      const set = { turn, from, tree, files: redactor.value(files), unlisted, problem: null, ignored: known?.ignored };
      changeStore.save(
        run,
        set,
        diffs.map((diff) => redactor.diff(diff)),
      );
    }
    if (ignored)
      changeStore.saveIgnored(
        run,
        turn,
        ignored.map((path) => redactor.text(path)),
      );
    this.note(run, turn, [...new Set(problems)].join(' ') || null);
    if (isKnown) return;
    const sets = changeStore.sets(run);
    if (!known?.files.length && !sets.find((set) => set.turn === turn)?.files.length) return;
    const totals = { ...totalsOf(sets), undone: this.undoneFiles(run) };
    for (const { id } of run.worktree ? store.inWorktree(run.worktree.path) : [run]) {
      edit(id, (each) => Object.assign(each, { changes: { ...totals, seen: false } }));
    }
    if (run.worktree) this.#findOverlaps();
  }

  /** How many of the files that a run changed in a checkout have been taken back, in each turn that changed them. */
  undoneFiles(run: RunSummary): number | undefined {
    const { changeStore, undoStore } = this.#parts;
    const undos = undoStore
      .ofRun(run.id)
      .filter(({ inEffect, kind, partial }) => inEffect && (kind === 'undo' || !partial));
    if (run.worktree || undos.length === 0) return undefined;
    const sets = changeStore.sets(run);
    const left = sets.map((set) => {
      const undone = new Set(undos.flatMap(({ turns, paths }) => (turns.includes(set.turn) ? paths : [])));
      const files = set.files.filter(({ path }) => !undone.has(path));
      const isWhole = undos.some(({ kind, turns, partial }) => kind === 'undo' && !partial && turns.includes(set.turn));
      return { ...set, files, unlisted: isWhole ? 0 : set.unlisted };
    });
    return totalsOf(sets).files - totalsOf(left).files || undefined;
  }

  note(run: RunSummary, turn: number, problem: string | null): void {
    this.#parts.changeStore.saveProblem(run, turn, problem && this.#parts.redactor.text(problem));
  }

  review(run: RunSummary): Omit<Review, 'behind'> {
    const sets = this.#parts.changeStore.sets(run);
    return { sets, overlaps: run.worktree?.state === 'open' ? this.#overlapsOf(run, this.#openWorktrees()) : [] };
  }

  worktreeAt(path: string): Worktree | undefined {
    return this.#parts.store.worktrees.get(path);
  }

  updateWorktree(path: string, fields: Partial<Worktree>): void {
    const { store, edit } = this.#parts;
    const known = store.worktrees.get(path);
    if (!known) return;
    const worktree = { ...known, ...fields };
    store.worktrees.save(worktree);
    // So that live runs, and clients that follow the runs, see it.
    for (const { id } of store.inWorktree(path)) edit(id, (run) => Object.assign(run, { worktree }));
    if (fields.state || fields.applied) this.#findOverlaps();
  }

  #findOverlaps(): void {
    const open = this.#openWorktrees();
    for (const { run } of open) {
      const overlaps = this.#overlapsOf(run, open).map(({ runId }) => runId);
      if (run.worktree && !isDeepStrictEqual(overlaps, run.worktree.overlaps)) {
        this.updateWorktree(run.worktree.path, { overlaps });
      }
    }
  }

  /** The first run of each open worktree, with the changed paths that have not been applied to the checkout. */
  #openWorktrees(): OpenWorktree[] {
    const { store, changeStore } = this.#parts;
    return store
      .worktreeOwners()
      .map((run) => ({ run, paths: touchedPaths(run.worktree?.applied?.isCurrent ? [] : changeStore.sets(run)) }));
  }

  /** The runs of one comparison are meant to change the same files. */
  #overlapsOf({ worktree }: RunSummary, open: OpenWorktree[]): Review['overlaps'] {
    const own = open.find(({ run }) => run.worktree?.path === worktree?.path);
    if (!own) return [];
    return open
      .filter((other) => other !== own && other.run.worktree?.project === worktree?.project)
      .filter(({ run }) => run.target === own.run.target)
      .filter(({ run }) => run.comparison === undefined || run.comparison !== own.run.comparison)
      .map(({ run, paths }) => ({ runId: run.id, paths: [...own.paths].filter((path) => paths.has(path)) }))
      .filter(({ paths }) => paths.length > 0);
  }
}

interface OpenWorktree {
  run: RunSummary;
  paths: Set<string>;
}

function touchedPaths(sets: ChangeSet[]): Set<string> {
  return new Set(sets.flatMap(({ files }) => files.flatMap(({ path, from }) => (from ? [from, path] : [path]))));
}

function totalsOf(sets: ChangeSet[]): { files: number; additions: number; deletions: number } {
  const files = sets.flatMap((set) => set.files);
  return {
    files: sets.reduce((sum, { unlisted }) => sum + unlisted, changedPaths(sets).length),
    additions: files.reduce((sum, file) => sum + file.additions, 0),
    deletions: files.reduce((sum, file) => sum + file.deletions, 0),
  };
}
