import { readFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import which from 'which';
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

/** Detection and launch both come through here. */
export async function findExecutable(command: string, env: Environment): Promise<Executable | null> {
  const path = await which(command, { path: env.PATH, pathExt: env.PATHEXT, nothrow: true });
  if (!path) return null;
  // npm's Windows launchers go through cmd.exe, which rewrites arguments, so start what they point to.
  const target = /\.cmd$/i.test(path) ? NPM_LAUNCHER_TARGET.exec(await readFile(path, 'utf8'))?.[1] : undefined;
  if (!target) return { path, file: path, args: [] };
  const file = join(dirname(path), ...target.split('\\'));
  if (/\.exe$/i.test(file)) return { path, file, args: [] };
  const node = await findExecutable('node', env);
  return { path, file: node?.file ?? join(dirname(path), 'node.exe'), args: [file] };
}
