import type { Git } from './git.ts';

const STAND_IN = {
  GIT_AUTHOR_NAME: 'Belay',
  GIT_AUTHOR_EMAIL: 'belay@localhost',
  GIT_COMMITTER_NAME: 'Belay',
  GIT_COMMITTER_EMAIL: 'belay@localhost',
};

/** Makes a commit that no branch points to yet: as the user, or as Belay where git has no identity. */
export async function commitTree(git: Git, tree: string, parents: string[], message: string): Promise<string> {
  const identity = await git.attempt(['-c', 'user.useConfigOnly=true', 'var', 'GIT_COMMITTER_IDENT']);
  const args = ['commit-tree', '--no-gpg-sign', ...parents.flatMap((parent) => ['-p', parent]), tree];
  return git.text(args, { input: `${message}\n`, env: identity.code === 0 ? {} : STAND_IN });
}
