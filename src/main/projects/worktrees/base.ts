import type { Worktree } from '../../../shared/changes.ts';
import { openRefs } from '../git/checkout.ts';
import type { Checkout } from '../git/facts.ts';
import type { Git } from '../git/git.ts';
import type { GitSession } from '../git/session.ts';

const BRANCHES = 'refs/heads/';

/** `null` for a detached `HEAD`. */
export async function currentBranch(git: Git): Promise<string | null> {
  return (await git.lineIfAny(['symbolic-ref', '--quiet', 'HEAD']))?.slice(BRANCHES.length) ?? null;
}

/**
 * The commit that a worktree's work is measured from, now that its `HEAD` is `head`. After a rebase or a merge it is the
 * newest one shared with the branch that it came from, or with that branch's upstream. It never moves back.
 */
export async function followBase(
  session: GitSession,
  project: Checkout,
  worktree: Worktree,
  head: string,
): Promise<string> {
  const { base, baseBranch } = worktree;
  const git = await openRefs(session, project);
  const names = baseBranch ? [BRANCHES + baseBranch, `${baseBranch}@{upstream}`] : ['HEAD'];
  const tips = (await Promise.all(names.map((name) => git.resolve(name)))).filter((tip) => tip !== null);
  const shared = tips.length > 0 && (await git.lineIfAny(['merge-base', head, ...tips]));
  if (!shared || shared === base) return base;
  return (await git.isAncestor(shared, base)) ? base : shared;
}
