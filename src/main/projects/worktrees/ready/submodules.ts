import { messageOf } from '../../../../shared/failure.ts';
import { pathStyle } from '../../../machines/paths/folders.ts';
import { type CheckoutFiles, findCheckout, openFiles, openRefs } from '../../git/checkout.ts';
import { Git } from '../../git/git.ts';
import { checkOutFiltered } from './filtered.ts';
import type { Furnishing } from './furnishing.ts';

export interface IndexEntries {
  files: string[];
  submodules: { path: string; commit: string }[];
}

export async function readIndex(git: Git): Promise<IndexEntries> {
  const entries: IndexEntries = { files: [], submodules: [] };
  for (const entry of await git.fields(['ls-files', '--stage', '-z'])) {
    const [, mode, commit = '', path = ''] = /^(\d+) (\w+) \d\t(.*)$/s.exec(entry) ?? [];
    if (mode === '160000') entries.submodules.push({ path, commit });
    else entries.files.push(path);
  }
  return entries;
}

/**
 * Checks out the submodules that the user's checkout has, at any depth, from its copies of them and so with no network.
 * Returns the commit of each, by its path from the top.
 */
export async function checkOutSubmodules(
  outer: CheckoutFiles,
  outerOriginal: CheckoutFiles,
  submodules: IndexEntries['submodules'],
  note: Furnishing['note'],
): Promise<Record<string, string>> {
  const { session } = outer.git;
  const { join, dirname } = pathStyle(outer.root);
  const commits: Record<string, string> = {};
  for (const { path, commit } of submodules) {
    const [source, root] = [join(outerOriginal.root, path), join(outer.root, path)];
    const gitDir = join(outer.gitDir, 'modules', path);
    try {
      const found = (await session.machine.files.kindOf(join(source, '.git'))) && (await findCheckout(session, source));
      if (!found || found.root !== source) {
        note('info', `The submodule ${path} is empty, as it is in your checkout.`);
        continue;
      }
      const original = await openFiles(session, found);
      await session.machine.files.makeFolder(dirname(gitDir));
      // It reads the original's objects and writes its own. A local clone would share them by hard links.
      const clone = ['clone', '--quiet', '--shared', '--no-checkout', '--template=', `--separate-git-dir=${gitDir}`];
      await new Git(session, { cwd: outer.root }).bytes([...clone, '--', original.commonDir, root], {
        env: { GIT_ALLOW_PROTOCOL: 'file' },
      });
      const refs = await openRefs(session, { root, gitDir });
      if (!(await refs.resolve(`${commit}^{commit}`))) throw new Error(`Your checkout lacks its commit ${commit}.`);
      await refs.bytes(['update-ref', '--no-deref', 'HEAD', commit]);
      const url = original.config.findLast((entry) => entry.startsWith('remote.origin.url\n'))?.split('\n')[1];
      await refs.bytes(
        url ? ['config', '--', 'remote.origin.url', url] : ['config', '--remove-section', 'remote.origin'],
      );
      const files = await openFiles(session, { root, gitDir }, { objects: 'repository' });
      await files.git.bytes(['read-tree', '--reset', '-u', 'HEAD']);
      const index = await readIndex(files.git);
      await checkOutFiltered(files, original, index.files, note);
      commits[path] = commit;
      for (const [inner, at] of Object.entries(await checkOutSubmodules(files, original, index.submodules, note))) {
        commits[`${path}/${inner}`] = at;
      }
    } catch (error) {
      await Promise.all([root, gitDir].map((folder) => session.machine.files.remove(folder)));
      await session.machine.files.makeFolder(root);
      note('warning', `The submodule ${path} could not be checked out. ${messageOf(error)}`);
    }
  }
  return commits;
}

/** Those of `inner` that are submodules as Belay checked them out, with no commit or stash of their own. */
export async function untouchedSubmodules(
  { git, root }: CheckoutFiles,
  inner: string[],
  commits: Record<string, string> = {},
): Promise<string[]> {
  const isUntouched = async (path: string): Promise<boolean> => {
    const checkout =
      Object.hasOwn(commits, path) && (await findCheckout(git.session, pathStyle(root).join(root, path)));
    if (!checkout) return false;
    const own = ['rev-list', '-1', '--all', 'HEAD', '--not', '--remotes', '--tags', commits[path] ?? ''];
    const refs = await openRefs(git.session, checkout);
    return (await refs.resolve('HEAD')) === commits[path] && (await refs.lineIfAny(own)) === '';
  };
  const verdicts = await Promise.all(inner.map(isUntouched));
  return inner.filter((_, at) => verdicts[at]);
}
