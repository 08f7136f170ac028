import { posix } from 'node:path';
import { nameFiles, type Worktree } from '../../../shared/changes.ts';
import type { OpenUpdate, Pushed, UpdateMethod } from '../../../shared/landing.ts';
import { openRefs } from '../git/checkout.ts';
import { pathsBetween } from '../git/diff.ts';
import type { GitResult, GitSession } from '../git/session.ts';
import { PACKAGE_MANAGERS } from '../scripts/package-managers.ts';
import { projectOf } from '../worktrees/lifecycle.ts';
import { checkRebaseSteps, readOpenUpdate, updateUnderWay } from './open-update.ts';
import { mustSucceed, openOwnGit, wordsOf } from './own-git.ts';
import type { Workplace } from './plan.ts';
import { commitAll, stage } from './publish.ts';

/** The stash and the other branches are the person's, whatever their settings say. */
const COMMANDS: Record<UpdateMethod, string[]> = {
  merge: ['merge', '--no-edit', '--ff', '--commit', '--no-squash', '--no-autostash', '--no-overwrite-ignore'],
  rebase: ['rebase', '--merge', '--no-autostash', '--no-autosquash', '--no-update-refs', '--no-fork-point'],
};

export interface UpdateChoice {
  method: UpdateMethod;
  from: 'base' | 'remote';
  fetch: boolean;
  message: string;
}

/** The ref to take in: the base branch, or what it follows if that is ahead of it. */
export async function newestBase(session: GitSession, worktree: Worktree): Promise<string | null> {
  const refs = await openRefs(session, await projectOf(session, worktree));
  const { baseBranch } = worktree;
  if (!baseBranch) return refs.resolve('HEAD');
  const local = `refs/heads/${baseBranch}`;
  if (!(await refs.resolve(local))) return null;
  const upstream = await refs.lineIfAny(['rev-parse', '--symbolic-full-name', `${baseBranch}@{upstream}`]);
  if (!upstream || (await refs.isAncestor(upstream, local))) return local;
  return (await refs.isAncestor(local, upstream)) ? upstream : local;
}

interface UpdateResult {
  /** Set if it met conflicts. */
  stopped: OpenUpdate | null;
  /** Set if it has learnt where the remote's branch is. */
  pushed?: Pushed;
  /** The package managers' lock files that it changes. */
  locks: string[];
}

export async function update(place: Workplace, choice: UpdateChoice): Promise<UpdateResult> {
  const { worktree, refs, own, remotes } = place;
  const source = await fetchSource(place, choice);
  const commit = (await refs.resolve(source)) ?? '';
  const pushed =
    choice.from === 'remote' ? { ...worktree.pushed, remote: remotes.push?.name ?? '', commit } : undefined;
  if (await refs.isAncestor(source, 'HEAD')) {
    if (pushed) return { stopped: null, pushed, locks: [] };
    throw new Error(`The worktree already has all of ${source.replace(/^refs\/\w+\//, '')}.`);
  }
  await commitAll(place, choice.message);
  const name = (await refs.lineIfAny(['rev-parse', '--abbrev-ref=strict', source])) || commit;
  const shared = await refs.lineIfAny(['merge-base', 'HEAD', commit]);
  const incoming = shared ? await pathsBetween(refs, shared, commit) : [];
  const locks = incoming.filter((path) => PACKAGE_MANAGERS.some(({ lock }) => lock === posix.basename(path)));
  return { stopped: await outcomeOf(place, await own([...COMMANDS[choice.method], '--', name])), pushed, locks };
}

export async function finishUpdate(place: Workplace): Promise<OpenUpdate | null> {
  const { session, worktree, own } = place;
  const open = await readOpenUpdate(session, worktree);
  if (!open) return null;
  if (open.conflicts.length > 0) throw new Error(`Conflict markers remain in ${nameFiles(open.conflicts)}.`);
  if (open.method === 'rebase') await checkRebaseSteps(session.machine.files, worktree);
  await stage(place);
  const finish = open.method === 'merge' ? ['commit', '--no-edit', '--cleanup=strip'] : ['rebase', '--continue'];
  return outcomeOf(place, await own(finish));
}

/** With the person's filters, and no hook: nobody has been shown any. */
export async function abortUpdate(session: GitSession, worktree: Worktree, signal: AbortSignal): Promise<void> {
  const { files } = session.machine;
  const method = await updateUnderWay(files, worktree);
  if (!method) return;
  if (method === 'rebase') await checkRebaseSteps(files, worktree);
  const own = await openOwnGit(session, worktree, signal);
  const hookless = (await openRefs(session, await projectOf(session, worktree))).flags;
  // "merge --abort" fails once the agent has edited a merged file. All earlier work was committed before the merge.
  const abort = method === 'merge' ? ['reset', '--hard', '--quiet'] : ['rebase', '--abort'];
  await mustSucceed(`The ${method} could not be aborted.`, own([...hookless, ...abort]));
}

async function fetchSource(
  { session, worktree, own, remotes }: Workplace,
  { from, fetch }: UpdateChoice,
): Promise<string> {
  async function get(remote: string, refspec: string, remedy: string): Promise<void> {
    const failure = `Nothing was changed, because fetching from ${remote} failed. ${remedy}`;
    await mustSucceed(failure, own(['fetch', '--quiet', '--recurse-submodules=no', '--', remote, refspec]));
  }
  if (from === 'remote') {
    if (!remotes.push) throw new Error(`${worktree.project} has no remote.`);
    const tracking = `refs/remotes/${remotes.push.name}/${worktree.branch}`;
    await get(remotes.push.name, `+refs/heads/${worktree.branch}:${tracking}`, 'Check the network.');
    return tracking;
  }
  const { upstream } = remotes;
  if (fetch && upstream) {
    await get(upstream.name, `refs/heads/${upstream.branch}`, 'Check the network, or update without fetching.');
  }
  const source = await newestBase(session, worktree);
  if (source) return source;
  throw new Error(`The branch ${worktree.baseBranch}, on which this work began, is gone.`);
}

async function outcomeOf({ session, worktree }: Workplace, result: GitResult): Promise<OpenUpdate | null> {
  if (result.code === 0) return null;
  const open = await readOpenUpdate(session, worktree);
  if (open?.unmerged.length) return { method: open.method, conflicts: open.unmerged };
  const state = open ? `The ${open.method} has stopped, and can be finished or aborted.` : 'The update did not begin.';
  throw new Error(`${state} Your work is committed on the branch.\n${wordsOf(result)}`);
}
