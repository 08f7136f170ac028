import { type Files, readText } from '../../machines/machine.ts';
import { isInside, lineage, pathStyle } from '../../machines/paths/folders.ts';

export interface GitFolders {
  /** The top of the checkout. */
  top: string;
  /** Holds the objects, branches, hooks and configuration. */
  common: string;
  /** Holds this checkout's `HEAD` and index. It is `common`, except in a linked worktree. */
  own: string;
}

/**
 * An agent may have written a `.git` file, and would then be given whichever repository it names.
 * So one counts only if that repository points back at it, or is a submodule of one above.
 */
export async function findGitFolders(files: Files, cwd: string): Promise<GitFolders | null> {
  const { join, resolve, dirname } = pathStyle(cwd);
  const folders = lineage(cwd);
  const kinds = await Promise.all(folders.map((folder) => files.kindOf(join(folder, '.git'))));
  const depth = kinds.findIndex(Boolean);
  const top = folders[depth];
  if (top === undefined) return null;
  const mark = join(top, '.git');
  if ((await files.realPath(mark)) !== mark) return null;
  // Without a HEAD it is a stray, or another user's. None further up stands in, since an agent can delete a HEAD.
  if (kinds[depth] === 'folder') return (await files.kindOf(join(mark, 'HEAD'))) && { top, common: mark, own: mark };

  const pointedAt = async (file: string): Promise<string | null> => {
    const path = (await readText(files, file))?.replace(/^gitdir: /, '').trim();
    return path ? files.realPath(resolve(dirname(file), path)) : null;
  };
  const own = await pointedAt(mark);
  if (!own) return null;
  const common = dirname(dirname(own));
  const [back, named] = await Promise.all([pointedAt(join(own, 'gitdir')), pointedAt(join(own, 'commondir'))]);
  if (back === mark && named === common && dirname(own) === join(common, 'worktrees')) return { top, common, own };
  const isSubmodule = folders.slice(depth + 1).some((folder) => isInside(own, join(folder, '.git', 'modules')));
  return isSubmodule ? { top, common: own, own } : null;
}
