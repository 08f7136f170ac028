import type { Files } from '../../machines/machine.ts';
import { pathStyle } from '../../machines/paths/folders.ts';

/**
 * With a `commondir` file, Git takes its hooks and configuration from the folder that the file names.
 * A repository's main Git folder never has one. Returns its path if this one does, also as a link that leads nowhere.
 */
export async function findRedirection(files: Files, commonDir: string): Promise<string | null> {
  const path = pathStyle(commonDir).join(commonDir, 'commondir');
  return (await files.kindOf(path)) === null && (await files.realPath(path)) === path ? null : path;
}
