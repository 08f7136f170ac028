import type { Files } from '../machines/machine.ts';
import { lineage, pathStyle } from '../machines/paths/folders.ts';

/** From the repository's root down to `cwd`, or `cwd` alone outside a repository. */
export async function foldersFromRepository(files: Files, cwd: string): Promise<string[]> {
  const folders = lineage(cwd);
  const marks = await Promise.all(folders.map((folder) => files.kindOf(pathStyle(cwd).join(folder, '.git'))));
  return folders.slice(0, Math.max(marks.findIndex(Boolean), 0) + 1).reverse();
}
