import { existsSync, lstatSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, sep } from 'node:path';
import type { Cli } from '../../process/cli.ts';

const MAX_TEXT_BYTES = 8 * 1024 * 1024;

export function configFolder(cli: Cli): string {
  return cli.env.CLAUDE_CONFIG_DIR || join(cli.home, '.claude');
}

export function contains(folder: string, path: string): boolean {
  const route = relative(folder, path);
  return route.split(sep)[0] !== '..' && !isAbsolute(route);
}

/** Where a write to `path` would land, whether or not it exists. `null` behind a link that leads nowhere. */
export function destination(path: string): string | null {
  try {
    if (lstatSync(path, { throwIfNoEntry: false }) || dirname(path) === path) return realpathSync.native(path);
    const parent = destination(dirname(path));
    return parent && join(parent, basename(path));
  } catch {
    return null;
  }
}

/** `null` if there is no such file, and `undefined` for one that is huge, unreadable or no plain file. */
export function readText(path: string): string | null | undefined {
  if (!existsSync(path)) return null;
  try {
    const stats = statSync(path);
    return stats.isFile() && stats.size <= MAX_TEXT_BYTES ? readFileSync(path, 'utf8') : undefined;
  } catch {
    return undefined;
  }
}
