import { createHash } from 'node:crypto';
import { describeBranch, type Worktree } from '../../../shared/changes.ts';
import type { Act, ActPlan } from '../../../shared/landing.ts';
import { openFiles, openRefs } from '../git/checkout.ts';
import { pathsBetween } from '../git/diff.ts';
import type { Git } from '../git/git.ts';
import type { GitSession } from '../git/session.ts';
import { takeSnapshot, versionOf } from '../git/snapshot.ts';
import { type RawPath, readBlindSpots, readStatus, toText } from '../git/status.ts';
import { currentBranch } from '../worktrees/base.ts';
import { checkRemovable } from '../worktrees/landing.ts';
import { checkoutOf } from '../worktrees/lifecycle.ts';
import { findHooks, readConfig } from './hooks.ts';
import { readOpenUpdate, refuseOpenUpdate } from './open-update.ts';
import { type OwnGit, openOwnGit } from './own-git.ts';
import { findRemotes, type Remotes, withoutCredentials } from './remotes.ts';

const MAX_COMMITS = 100;

/** A worktree that is open for one of the person's acts. */
export interface Workplace {
  session: GitSession;
  worktree: Worktree;
  own: OwnGit;
  /** For reading branches and commits. Unlike the person's own Git, it starts no hook or filter. */
  refs: Git;
  remotes: Remotes;
  uncommitted: RawPath[];
  plan: ActPlan;
}

export async function openWorkplace(
  session: GitSession,
  worktree: Worktree,
  act: Act,
  signal: AbortSignal,
): Promise<Workplace> {
  const { branch, pushed, baseBranch } = worktree;
  const own = await openOwnGit(session, worktree, signal);
  const refs = await openRefs(session, checkoutOf(worktree));
  if (act === 'finish-update') {
    if (!(await readOpenUpdate(session, worktree))) throw new Error('No merge or rebase is under way there any more.');
  } else {
    await refuseOpenUpdate(session, worktree);
    const current = await currentBranch(refs);
    if (current !== branch) {
      throw new Error(
        `The worktree is on ${describeBranch(current)}. Have the agent bring its work back to ${branch}.`,
      );
    }
  }
  const files = await openFiles(session, checkoutOf(worktree));
  const [snapshot, uncommitted, config] = await Promise.all([
    takeSnapshot(files, { maySkip: () => true }),
    readUncommitted(session, worktree),
    readConfig(own),
  ]);
  // No commit can hold what was changed in another repository inside it.
  if (act !== 'finish-update' && snapshot.inner.length > 0) await checkRemovable(session, worktree, () => true);
  const remotes = findRemotes(config, worktree);
  const { push, upstream } = remotes;
  if (!push && (act === 'push' || act === 'pull-request')) {
    throw new Error(`${worktree.project} has no remote to push to. Add one with "git remote add origin URL".`);
  }
  const { hooks, stamps } = await findHooks(session, own, config, worktree, act, uncommitted.length > 0);
  const log = [
    'log',
    `-${MAX_COMMITS}`,
    '--no-show-signature',
    '--format=%s',
    '-z',
    'HEAD',
    '--not',
    '--remotes',
    '--',
  ];
  const replaces =
    pushed !== undefined && pushed.remote === push?.name && !(await refs.isAncestor(pushed.commit, 'HEAD'));
  const seen = JSON.stringify([versionOf(snapshot), snapshot.head, hooks, stamps, remotes, replaces]);
  const plan = {
    ...{ version: createHash('sha256').update(seen).digest('hex'), hooks, replaces },
    uncommitted: uncommitted.map(toText),
    commits: await refs.fields(log),
    remote: push && { name: push.name, url: withoutCredentials(push.url) },
    target: upstream?.branch ?? baseBranch ?? null,
    upstream: upstream && `${upstream.name}/${upstream.branch}`,
    withoutGh: null,
  };
  return { session, worktree, own, refs, remotes, uncommitted, plan };
}

/** Also the files whose edits are hidden from `git status`, since the person has reviewed those too. */
export async function readUncommitted(session: GitSession, worktree: Worktree): Promise<RawPath[]> {
  const files = await openFiles(session, checkoutOf(worktree));
  const [{ present, gone }, { unwatched }] = await Promise.all([readStatus(files.git), readBlindSpots(files)]);
  if (unwatched.length === 0 || !files.head) return [...new Set([...present, ...gone])];
  const { tree } = await takeSnapshot(files, { inner: 'none', maySkip: () => true });
  const changed = new Set(await pathsBetween(files.git, files.head, tree));
  return [...new Set([...present, ...gone, ...unwatched.filter((path) => changed.has(toText(path)))])];
}
