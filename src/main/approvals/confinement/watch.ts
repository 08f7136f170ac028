import { hash } from 'node:crypto';
import type { Files } from '../../machines/machine.ts';
import { pathStyle } from '../../machines/paths/folders.ts';
import { findRedirection } from '../../projects/git/redirection.ts';
import type { Boundary } from './boundary.ts';
import { sensitivePathsAtTop } from './closed-paths.ts';

const MAX_COMPARED_BYTES = 256 * 1024;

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

/** For each path, a text that changes with its content or, for a folder that is not closed, with a file directly in it. */
export async function versionsOf(files: Files, paths: string[], closed: string[]): Promise<Map<string, string>> {
  const versionOf = async (path: string): Promise<[string, string]> => {
    const isFolder = (await files.kindOf(path)) === 'folder';
    // Git changes its folder all the time, and so does the user's IDE.
    if (isFolder && (closed.includes(path) || pathStyle(path).basename(path) === '.git')) return [path, ''];
    const inside = isFolder ? await files.glob(path, '*') : [path];
    const contents = await Promise.all(inside.map((each) => files.read(each, MAX_COMPARED_BYTES)));
    // An empty file may be a placeholder.
    return [path, contents.flatMap((content) => (content?.length ? hash('sha1', content) : [])).join()];
  };
  return new Map(await Promise.all(paths.map(versionOf)));
}

export function describeSensitivePaths(how: 'New' | 'Changed', paths: string[], cwd: string): string {
  const names = paths.map((path) => pathStyle(cwd).relative(cwd, path)).join(', ');
  return `${how} in this turn: ${names}. Other tools run what such files hold, outside any sandbox, so read them first.`;
}
