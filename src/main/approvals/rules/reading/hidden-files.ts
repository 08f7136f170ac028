import { type Dirent, readdirSync } from 'node:fs';
import { join, normalize } from 'node:path';
import picomatch from 'picomatch';
import { lineage, overlap } from '../../../machines/paths/folders.ts';
import { realPath } from '../../../machines/paths/real-paths.ts';
import { askGit } from '../ask-git.ts';
import type { RuleContext } from '../context.ts';

/** The host waits for this search, so a larger folder counts as holding a hidden file. */
const MAX_ENTRIES_SEARCHED = 5000;

/** Files that some deny rule keeps from agents. A pattern is absolute, has `/` between names, and covers what is under it. */
export class HiddenFiles {
  readonly #bases: string[];
  readonly #matches: (path: string) => boolean;

  constructor(patterns: string[]) {
    // A rule may name a file through a link, as `/tmp` is on macOS.
    const scanned = patterns.map((pattern) => picomatch.scan(pattern, { unescape: true }));
    this.#bases = scanned.flatMap(({ base }) => [base, realPath(base) ?? base]);
    const resolved = scanned.map(({ base, glob }) =>
      [literally(realPath(base) ?? base), glob].filter(Boolean).join('/'),
    );
    this.#matches = picomatch([...patterns, ...resolved], {
      dot: true,
      nocase: true,
      windows: process.platform === 'win32',
    });
  }

  get isEmpty(): boolean {
    return this.#bases.length === 0;
  }

  includes(path: string): boolean {
    if (this.isEmpty) return false;
    return [normalize(path), realPath(path) ?? path].flatMap(lineage).some((each) => this.#matches(each));
  }

  mayLieUnder(path: string): boolean {
    const top = realPath(path) ?? path;
    const pending = [top];
    let searched = 0;
    for (let folder = pending.pop(); folder !== undefined; folder = pending.pop()) {
      if (!this.#bases.some((base) => overlap(base, folder))) continue;
      for (const entry of entriesIn(folder)) {
        const each = join(folder, entry.name);
        if (++searched > MAX_ENTRIES_SEARCHED || this.#matches(each)) return true;
        if (entry.isDirectory()) pending.push(each);
      }
    }
    return false;
  }

  mayBeTracked(context: RuleContext): boolean {
    const { cwd } = context;
    if (this.isEmpty) return false;
    const { status, stdout } = askGit(cwd, ['-c', 'core.fsmonitor=', 'ls-files', '-z', '--with-tree=HEAD'], context);
    if (status !== 0) return true;
    const paths = new Set(stdout.split('\0').flatMap((path) => (path ? lineage(join(cwd, path)) : [])));
    return [...paths].some((path) => this.#matches(path));
  }
}

/** A path as a pattern that matches it alone. */
export function literally(path: string): string {
  const slashed = process.platform === 'win32' ? path.replaceAll('\\', '/') : path;
  return slashed.replace(/[\\*?[\]{}()!+@|]/g, '\\$&');
}

function entriesIn(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}
