import type { Files } from '../../machines/machine.ts';
import { pathStyle } from '../../machines/paths/folders.ts';
import { findRedirection } from '../../projects/git/redirection.ts';
import type { Boundary } from './boundary.ts';
import { sensitivePathsAtTop } from './closed-paths.ts';

// No sandbox can close a path that does not exist yet, so these look afterwards for what an agent has made.

/** Removes a planted `commondir` file, and says what happened. */
export async function removeRedirection(files: Files, { git }: Boundary): Promise<string | null> {
  const path = git && (await findRedirection(files, git.common));
  if (!path) return null;
  await files.remove(path);
  return `The agent made ${path}, which would have let it run code outside the sandbox through Git. Belay removed it and stopped the run. Read the run's commands before you go on.`;
}

/** What lies at the top of these folders and makes other tools run code. */
export async function sensitivePathsIn(files: Files, folders: string[]): Promise<string[]> {
  const paths = (await Promise.all(folders.map((folder) => sensitivePathsAtTop(files, folder)))).flat();
  // The CLIs' sandboxes leave placeholders: empty files, and folders that hold only those or hidden ones.
  const isEmptyFile = async (path: string): Promise<boolean> => (await files.read(path, 1))?.length === 0;
  const isEmpty = async (path: string): Promise<boolean> => {
    const start = await files.read(path, 1);
    if (start) return start.length === 0;
    return (await Promise.all((await files.glob(path, '*')).map(isEmptyFile))).every(Boolean);
  };
  const empty = await Promise.all(paths.map(isEmpty));
  return paths.filter((_, index) => !empty[index]);
}

export function describeNewSensitivePaths(paths: string[], cwd: string): string {
  const names = paths.map((path) => pathStyle(cwd).relative(cwd, path)).join(', ');
  return `New in this turn: ${names}. Other tools run what such files hold, outside any sandbox, so read them first.`;
}
