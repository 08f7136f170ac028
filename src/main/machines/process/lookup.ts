import { readFile } from 'node:fs/promises';
import { basename, delimiter, dirname, isAbsolute, join } from 'node:path';
import which from 'which';
import { FailureError } from '../../../shared/failure.ts';
import type { Environment } from './environment.ts';

/** A program and the arguments that come before ours. */
export interface Executable {
  /** What was found, for showing. */
  path: string;
  file: string;
  args: string[];
  /** Set if it was found on another `PATH`, where its interpreter may be too. */
  searchPath?: string;
}

const NPM_LAUNCHER_TARGET = /"%~?dp0%?\\([^"]+)"\s+%\*/;

type SearchVariables = Record<string, string | undefined>;

/** Given a bare name, `which` and Windows itself look in the working folder first, which may be a project. */
export function findOnPath(
  command: string,
  { PATH = process.env.PATH ?? '', PATHEXT }: SearchVariables,
): string | null {
  const folders = PATH.split(delimiter).map((folder) => folder.replace(/^"(.*)"$/, '$1'));
  const places =
    basename(command) === command ? folders.filter(isAbsolute).map((folder) => join(folder, command)) : [command];
  for (const place of places) {
    const path = which.sync(place, { pathExt: PATHEXT, nothrow: true });
    if (path) return path;
  }
  return null;
}

/** Detection and launch both come through here. */
export async function findExecutable(command: string, env: Environment): Promise<Executable | null> {
  const path = findOnPath(command, env);
  if (!path) return null;
  // npm's Windows launchers go through cmd.exe, which rewrites arguments, so start what they point to.
  const target = /\.cmd$/i.test(path) ? NPM_LAUNCHER_TARGET.exec(await readFile(path, 'utf8'))?.[1] : undefined;
  if (!target) return { path, file: path, args: [] };
  const file = join(dirname(path), ...target.split('\\'));
  if (/\.exe$/i.test(file)) return { path, file, args: [] };
  const node = findOnPath(join(dirname(path), 'node.exe'), env) ?? findOnPath('node', env);
  if (!node)
    throw new FailureError('unsupported', `${path} needs Node.js, and "node" is not on PATH. Install Node.js.`);
  return { path, file: node, args: [file] };
}
