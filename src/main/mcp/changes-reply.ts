import { changedPaths, type Review } from '../../shared/changes.ts';
import type { Run } from '../../shared/run.ts';
import { clip } from '../../shared/text.ts';
import { type Reply, takeFitting } from './tool.ts';

const FILES_BUDGET = 4000;
const OVERLAPS_BUDGET = 1500;
const IGNORED_BUDGET = 500;
const BEHIND = 'The changes are still being read. Call wait_for_completion again.';

/** What an MCP reply says of a run's worktree and changed files. Nothing, for a run that has neither. */
export function changesReply({ worktree }: Run, review: Review): Reply['data'] {
  const { sets, overlaps, behind }: Review = review.areOthers ? { sets: [], overlaps: [], behind: false } : review;
  if (!worktree && sets.length === 0) return {};
  const paths = changedPaths(sets);
  const changedFiles = takeFitting(paths, FILES_BUDGET);
  const unlisted = sets.reduce((sum, set) => sum + set.unlisted, paths.length - changedFiles.length);
  const problem = behind ? BEHIND : sets.findLast((set) => set.problem)?.problem;
  const ignored = sets.flatMap((set) => set.ignored ?? []);
  const collisions = overlaps.map(({ runId, paths }) => ({ runId, files: paths.slice(0, 10) }));
  return {
    worktree: worktree && {
      path: worktree.path,
      branch: worktree.branch,
      base: worktree.base,
      project: worktree.project,
      state: worktree.state,
      overlaps: takeFitting(collisions, OVERLAPS_BUDGET),
    },
    changedFiles,
    ignoredFiles: ignored.length > 0 ? takeFitting(ignored, IGNORED_BUDGET) : undefined,
    moreChangedFiles: unlisted || undefined,
    changesProblem: problem ? clip(problem, 500) : undefined,
  };
}
