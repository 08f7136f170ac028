import type { Machine } from '../../machines/machine.ts';
import { pathStyle } from '../../machines/paths/folders.ts';
import { Git } from '../../projects/git/git.ts';
import { withGit } from '../../projects/git/session.ts';
import { sensitivePart } from './closed-paths.ts';

const LIST = ['ls-files', '-z', '--stage', '--others', '--exclude-standard'];

/**
 * The files below the top of a folder that make other tools run code, and the repositories there, whose own
 * configuration Git reads at a `git status` above them. Only what Git does not ignore, and nothing outside a repository.
 */
export async function nestedSensitivePaths(machine: Machine, folder: string): Promise<string[]> {
  const { stdout } = await withGit(machine, (session) => new Git(session, { cwd: folder }).attempt(LIST));
  const names = [...String(stdout).matchAll(/(?:(\d{6}) \w+ \d\t)?([^\0]+)\0/g)].flatMap(([, mode, path = '']) => {
    if (mode === '160000' || path.endsWith('/')) return `${path.replace(/\/$/, '')}/.git`;
    if (!sensitivePart(path)) return [];
    const isAtTop = [1, 2].some((depth) => {
      const start = path.split('/', depth);
      return sensitivePart(start.join('/')) && !(depth === 2 && sensitivePart(start[1] ?? ''));
    });
    return isAtTop ? [] : path;
  });
  const paths = [...new Set(names)].map((name) => pathStyle(folder).join(folder, name));
  // An empty file runs nothing, and the CLIs' sandboxes leave such as placeholders.
  const entries = await machine.files.entriesAt(paths);
  return paths.filter((path, index) => path.endsWith('.git') || entries[index]?.size);
}
