import { existsSync, readFileSync, statSync } from 'node:fs';

const MAX_TEXT_BYTES = 8 * 1024 * 1024;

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
