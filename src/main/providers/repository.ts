import type { Files } from '../machines/machine.ts';
import { isInside, lineage, pathStyle } from '../machines/paths/folders.ts';

export interface ProjectPlace {
  cwd: string;
  home: string;
}

/** From the repository's root down to `cwd`, or `cwd` alone outside a repository. */
export async function foldersFromRepository(files: Files, cwd: string): Promise<string[]> {
  const folders = lineage(cwd);
  const marks = await Promise.all(folders.map((folder) => files.kindOf(pathStyle(cwd).join(folder, '.git'))));
  return folders.slice(0, Math.max(marks.findIndex(Boolean), 0) + 1).reverse();
}

/**
 * The same, for reading instructions, whose links must stay under the first. A repository of dotfiles is no project:
 * a link in any downloaded folder could then reach every file of the home.
 */
export async function foldersOfProject(files: Files, { cwd, home }: ProjectPlace): Promise<string[]> {
  const [folders, realHome] = await Promise.all([foldersFromRepository(files, cwd), files.realPath(home)]);
  return isInside(realHome ?? home, folders[0] ?? cwd) ? [cwd] : folders;
}
