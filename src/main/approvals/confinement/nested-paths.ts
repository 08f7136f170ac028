import type { Machine } from '../../machines/machine.ts';
import { pathStyle } from '../../machines/paths/folders.ts';
import { Git } from '../../projects/git/git.ts';
import { GitMemory } from '../../projects/git/memory.ts';
import { withGit } from '../../projects/git/session.ts';
import { findGitFolders } from './git-folders.ts';
import { sensitivePart } from './sensitive-part.ts';

/** The index of a large repository takes long to list, and seldom changes between two turns. */
const memory = new GitMemory();

const UNTRACKED = ['--others', '--exclude-standard'];

/** A file that makes other tools run code, or an inner repository. Its path is from the folder that was listed. */
interface Listed {
  path: string;
  isRepository: boolean;
}

interface Listing {
  found: Listed[];
  isWhole: boolean;
}

/**
 * The files below the top of a folder that make other tools run code, and the repositories there, whose own
 * configuration Git reads at a `git status` above them. Only what Git does not ignore, and nothing outside a repository.
 */
export async function nestedSensitivePaths(machine: Machine, folder: string): Promise<string[]> {
  const names = (await listAll(machine, folder)).flatMap(({ path, isRepository }) => {
    if (isRepository) return `${path}/.git`;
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

async function listAll(machine: Machine, folder: string): Promise<Listed[]> {
  const version = await indexVersion(machine, folder);
  if (version !== null) {
    const [untracked, tracked] = await Promise.all([
      list(machine, folder, ...UNTRACKED),
      listTracked(machine, folder, version),
    ]);
    // A file that is staged between the two listings may be in neither.
    if (version === (await indexVersion(machine, folder))) return [...untracked.found, ...tracked];
  }
  return (await list(machine, folder, '--stage', ...UNTRACKED)).found;
}

/** `null` where it cannot be told. A target's files are told apart too coarsely. */
async function indexVersion({ target, files }: Machine, folder: string): Promise<string | null> {
  const git = target ? null : await findGitFolders(files, folder);
  return git && files.stampOf(pathStyle(folder).join(git.own, 'index'));
}

export async function trackedSensitivePaths(machine: Machine, folder: string): Promise<Listed[]> {
  return listTracked(machine, folder, await indexVersion(machine, folder));
}

async function listTracked(machine: Machine, folder: string, version: string | null): Promise<Listed[]> {
  const ask = (): Promise<Listing> => list(machine, folder, '--stage');
  // The cause of a failure may pass while the index stays the same.
  return (await memory.recall(folder, version, ask, async ({ isWhole }) => isWhole)).found;
}

async function list(machine: Machine, folder: string, ...flags: string[]): Promise<Listing> {
  const { code, stdout } = await withGit(machine, (session) =>
    new Git(session, { cwd: folder }).attempt(['ls-files', '-z', ...flags]),
  );
  const found = [...String(stdout).matchAll(/(?:(\d{6}) \w+ \d\t)?([^\0]+)\0/g)].flatMap(([, mode, path = '']) => {
    const isRepository = mode === '160000' || path.endsWith('/');
    return isRepository || sensitivePart(path) ? { path: path.replace(/\/$/, ''), isRepository } : [];
  });
  return { found, isWhole: code === 0 };
}
