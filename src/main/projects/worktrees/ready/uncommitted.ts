import { nameFiles } from '../../../../shared/changes.ts';
import { openFiles, openRefs } from '../../git/checkout.ts';
import { commitTree } from '../../git/commit.ts';
import type { Checkout } from '../../git/facts.ts';
import { filteredAmong, hasFilters } from '../../git/filters.ts';
import type { GitSession } from '../../git/session.ts';
import { readStatus, toRaw, toText } from '../../git/status.ts';
import { editTree } from '../../git/trees.ts';
import { openKnownFilters } from '../../git/true-content.ts';

/**
 * A commit of a checkout's files on top of its `HEAD`, which no branch has. Measured from it, a worktree's changes are
 * the agent's alone. `null` if there is nothing uncommitted. The checkout and its index stay as they are.
 */
export async function commitUncommitted(session: GitSession, checkout: Checkout): Promise<string | null> {
  const files = await openFiles(session, checkout, { objects: 'repository' });
  const { git, head, headTree } = files;
  const { present, gone } = await readStatus(git);
  const filters = await openKnownFilters(files);
  const paths = present.map(toText);
  const covered = new Set(await filters.covers(paths));
  const unknown = hasFilters(files) ? (await filteredAmong(git, paths)).filter((path) => !covered.has(path)) : [];
  if (unknown.length > 0) {
    throw new Error(`${nameFiles(unknown)} needs a Git filter that Belay does not run. Commit it, then try again.`);
  }
  const plain = await editTree(git, headTree, {
    remove: gone,
    add: present.filter((path) => !covered.has(toText(path))),
  });
  const tree = await editTree(filters.git, plain, { add: [...covered].map(toRaw) });
  if (!head || tree === headTree) return null;
  return commitTree(await openRefs(session, checkout), tree, [head], 'Work in progress, from the checkout');
}
