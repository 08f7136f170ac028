import { posix } from 'node:path';
import type { Patch } from '../../../shared/api/diffs.ts';
import type { ChangedFile } from '../../../shared/changes.ts';
import type { Run } from '../../../shared/run.ts';
import type { Redactor } from '../../storage/masking/redact.ts';
import { compareSnapshots } from '../git/compare.ts';
import type { Difference } from '../git/diff.ts';
import type { ProjectServices } from '../index.ts';
import { checkpointAt } from '../undo/copy-checkpoint.ts';
import { describeUndo } from '../undo/news.ts';

export interface PatchParts {
  projects: ProjectServices;
  redactor: Redactor;
}

type TurnDifference = Difference & { turn: number; problem?: string | null };

const NOT_RECORDED = 'No changes are recorded. They are kept for runs that write in a Git repository.';

export async function readPatch(
  parts: PatchParts,
  run: Run,
  { turn, path }: { turn?: number; path?: string },
): Promise<Patch> {
  const { tracker, changeStore, undoStore } = parts.projects;
  if (turn !== undefined && turn > run.progress.turns) {
    throw new Error(`Run ${run.id} has no turn ${turn}. Its last is ${run.progress.turns}.`);
  }
  await tracker.refresh(run);
  const sets: TurnDifference[] =
    run.worktree && turn !== undefined
      ? [await turnInWorktree(parts, run, turn)]
      : changeStore
          .sets(run)
          .filter((set) => turn === undefined || set.turn === turn)
          .map((set) => ({ ...set, diffs: changeStore.diffs(run, set.turn) }));
  const place = posix.join('/', path?.replaceAll('\\', '/') ?? '', '/');
  const isWanted = (file: ChangedFile): boolean =>
    [file.path, file.from].some((each) => each && `/${each}/`.startsWith(place));
  const changed = sets.filter(({ files }) => files.some(isWanted));
  if (path !== undefined && changed.length === 0) {
    throw new Error(`${path} is not among the changes of run ${run.id}. Give a path from the top of the repository.`);
  }
  const text = changed.flatMap(({ turn, files, diffs }) => [
    changed.length > 1 ? `# Turn ${turn}\n` : '',
    ...files.map((file, at) => (isWanted(file) ? headerOf(file, diffs[at] !== '') + diffs[at] : '')),
  ]);
  const open = tracker.openTurn(run.id);
  const undone = undoStore
    .ofRun(run.id)
    .filter(({ inEffect, turns }) => inEffect && sets.some((set) => set.turn > 0 && turns.includes(set.turn)));
  const warnings = sets.flatMap(({ turn, problem, unlisted, files }) => [
    turn === open ? `Turn ${turn} is still under way.` : problem,
    unlisted > 0 && `Another ${unlisted} changed files are left out.`,
    ...files.filter((file) => file.cut && isWanted(file)).map((file) => `The diff of ${file.path} is cut short.`),
  ]);
  return {
    text: text.join(''),
    warnings: [sets.length === 0 && NOT_RECORDED, ...warnings, ...undone.map(describeUndo)].filter(
      (each) => typeof each === 'string',
    ),
  };
}

/** A worktree's diff is kept only as a whole, so that of one turn is made from its checkpoints. */
async function turnInWorktree({ projects, redactor }: PatchParts, run: Run, turn: number): Promise<TurnDifference> {
  const { checkpoints } = projects;
  const before = await checkpointAt(checkpoints, run.id, turn, 'before');
  const after = await checkpointAt(checkpoints, run.id, turn, 'after');
  const { files, diffs, unlisted } = await checkpoints.withObjects(after, (git) =>
    compareSnapshots(git, before, after, after.paths),
  );
  return { turn, unlisted, files: redactor.value(files), diffs: diffs.map((diff) => redactor.diff(diff)) };
}

function headerOf(
  { path, from = path, kind, mode, ownMode = '100644', binary }: ChangedFile & { ownMode?: string },
  hasHunks: boolean,
): string {
  const before = kind === 'added' ? '/dev/null' : `a/${from}`;
  const after = kind === 'deleted' ? '/dev/null' : `b/${path}`;
  const [oldMode, newMode] = mode?.split(' → ') ?? [];
  return [
    `diff --git a/${from} b/${path}\n`,
    kind === 'added' ? `new file mode ${ownMode}\n` : kind === 'deleted' ? `deleted file mode ${ownMode}\n` : '',
    mode ? `old mode ${oldMode}\nnew mode ${newMode}\n` : '',
    kind === 'renamed' ? `rename from ${from}\nrename to ${path}\n` : '',
    binary ? `Binary files ${before} and ${after} differ\n` : hasHunks ? `--- ${before}\n+++ ${after}\n` : '',
  ].join('');
}
