import { existsSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Cli } from '../../process/cli.ts';

const MAX_TEXT_BYTES = 8 * 1024 * 1024;

export function configFolder(cli: Cli): string {
  return cli.env.CLAUDE_CONFIG_DIR || join(cli.home, '.claude');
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
