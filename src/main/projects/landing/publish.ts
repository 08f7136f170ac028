import type { Pushed } from '../../../shared/landing.ts';
import { stripControls } from '../../../shared/text.ts';
import { openFiles } from '../git/checkout.ts';
import { asInput, readBlindSpots } from '../git/status.ts';
import { checkoutOf } from '../worktrees/lifecycle.ts';
import { mustSucceed, wordsOf } from './own-git.ts';
import type { Workplace } from './plan.ts';
import { offeredLink } from './remotes.ts';

/** Not "git add", which would start Git in each submodule, under a configuration that the agent can write. */
export async function stage({ session, worktree, own, uncommitted }: Workplace): Promise<void> {
  const { unwatched } = await readBlindSpots(await openFiles(session, checkoutOf(worktree)));
  const hidden = unwatched.filter((path) => uncommitted.includes(path));
  const update = (paths: string[], ...flags: string[]): Promise<unknown> =>
    mustSucceed('The files could not be staged.', own(['update-index', ...flags, '-z', '--stdin'], asInput(paths)));
  if (hidden.length > 0) for (const flag of ['--no-assume-unchanged', '--no-skip-worktree']) await update(hidden, flag);
  await update(uncommitted, '--add', '--remove', '--replace');
}

/** Commits all that is uncommitted, if anything is. */
export async function commitAll(place: Workplace, message: string): Promise<void> {
  const { own, refs, uncommitted } = place;
  if (uncommitted.length === 0) return;
  if (!message.trim()) throw new Error('Write a commit message.');
  await stage(place);
  // Through its filter, a file that looked changed may be as it was.
  if ((await refs.attempt(['diff-index', '--cached', '--quiet', 'HEAD', '--'])).code === 0) return;
  await mustSucceed(
    'Nothing was committed, because Git or a hook refused. The files are still in the worktree.',
    own(['commit', '--quiet', '--cleanup=whitespace', '--file=-'], message),
  );
}

export async function pushBranch({ worktree, own, refs, remotes, plan }: Workplace): Promise<Pushed> {
  const { branch, pushed } = worktree;
  const remote = remotes.push?.name ?? '';
  const ref = `refs/heads/${branch}`;
  const commit = (await refs.resolve(ref)) ?? '';
  // `--force-with-lease` replaces only Belay's own last push, and fails if someone else has pushed since.
  const force = plan.replaces && pushed ? [`--force-with-lease=${ref}:${pushed.commit}`] : [];
  // An agent can make tags, and the person has seen none.
  const only = ['--no-follow-tags', '--recurse-submodules=no'];
  const result = await own(['push', '--porcelain', ...only, ...force, '--', remote, `${ref}:${ref}`]);
  if (result.code === 0) return { remote, commit, link: offeredLink(stripControls(result.stderr)) ?? pushed?.link };
  const refusal = /^!\t.*\t\[(.*?)\]/m.exec(result.stdout.toString())?.[1];
  const cause =
    refusal === 'rejected'
      ? `${remote} has commits on ${branch} that the worktree lacks. Use Update to take them in, then push again.`
      : refusal
        ? `${remote} rejected the push.`
        : result.code === 1 && plan.hooks.some(({ event }) => event === 'pre-push')
          ? 'The pre-push hook refused the push.'
          : `${remote} could not be reached, or did not let you in. Check the network and your credentials.`;
  const words = wordsOf({ ...result, stdout: refusal ? Buffer.alloc(0) : result.stdout });
  throw new Error(
    `${cause} Nothing was pushed, and your work is committed on the branch.\n${words.replace(/^hint:.*\n?/gm, '')}`.trim(),
  );
}
