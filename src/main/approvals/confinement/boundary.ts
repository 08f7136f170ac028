import { createHash } from 'node:crypto';
import { type Access, isSandboxed } from '../../../shared/access.ts';
import type { Machine, MachineScope } from '../../machines/machine.ts';
import { isInside, pathStyle } from '../../machines/paths/folders.ts';
import { underHome } from '../../machines/paths/home.ts';
import type { Environment } from '../../machines/process/environment.ts';
import { shellQuote } from '../../machines/process/shell-quote.ts';
import { cacheVariables, openCache } from './caches.ts';
import { closedPaths } from './closed-paths.ts';
import { credentialPaths } from './credentials.ts';
import { findGitFolders, type GitFolders } from './git-folders.ts';

/**
 * What a confined command may touch. Each provider translates it for its sandbox.
 * Paths are real and exist. Where they nest, the deepest one decides.
 */
export interface Boundary {
  /** The run's folders and its repository's Git folder, whether or not they may be written. */
  project: string[];
  /** Only `temporary`, unless the run works unasked in a sandbox. */
  writable: string[];
  /** Inside `writable`, yet only to be read. */
  closed: string[];
  /** Neither to be read nor written. */
  hidden: string[];
  /** Inside `hidden`, yet readable. What is `writable` is not repeated here. */
  visible: string[];
  /** Reached without a card. */
  hosts: string[];
  /** Set for a set-up, which reaches any host directly, also one of this computer. */
  isNetworkOpen?: boolean;
  /** Private to the run's process. */
  temporary: string;
  /** For confined commands: where temporary files and caches go. */
  env: Environment;
  /** A file that only a sandbox keeps a command from writing. */
  canary: string;
  git: GitFolders | null;
}

export interface BoundaryPlan {
  machine: Machine;
  scope: Pick<MachineScope, 'writeScratchFile'>;
  /** The run's folder first. */
  folders: [string, ...string[]];
  /** Runs in one project share their caches, also from its worktrees. */
  projectFolder: string;
  /** The variables that say where the user's tools keep their settings. */
  env: Environment;
  hosts: string[];
  /** The entries of its `PATH` that lie in the project, if the CLI itself goes without them. */
  projectPath?: string[];
}

/** Confined commands can read the scratch files that are written under this name, and no others. */
export const READABLE_SCRATCH = 'readable';

export async function describeBoundary(plan: BoundaryPlan, access: Access): Promise<Boundary> {
  const { machine, scope, folders, env, hosts } = plan;
  const { files, privateFolder, keptFolder, home } = machine;
  const { dirname, join } = pathStyle(folders[0]);
  const real = async (paths: string[]): Promise<string[]> => {
    const found = await Promise.all(paths.map(async (path) => (await files.kindOf(path)) && files.realPath(path)));
    return [...new Set(found.filter((path) => path !== null))];
  };
  const written = await scope.writeScratchFile(`${READABLE_SCRATCH}/canary`, '');
  const canary = (await files.realPath(written)) ?? written;
  const readable = dirname(canary);
  const temporary = join(dirname(readable), 'tmp');
  // A target may have a Belay of its own.
  const dataFolder = machine.target ? underHome(machine.env.BELAY_HOME || '~/.belay', home) : privateFolder;
  const [git, secret, launchers] = await Promise.all([
    findGitFolders(files, folders[0]),
    real([dataFolder, privateFolder, keptFolder, ...credentialPaths(home, env)]),
    real([join(dataFolder, 'bin')]),
    files.makeFolder(temporary),
  ]);
  const project = [...new Set([...folders, ...(git ? [git.common, git.own] : [])])];
  // A folder that a person opened to the run is not hidden from it.
  const hidden = secret.filter((path) => !project.includes(path));
  const writes = isSandboxed(access);
  const cacheName = createHash('sha256').update(plan.projectFolder).digest('hex').slice(0, 16);
  const cache = writes ? await openCache(machine, cacheName) : temporary;
  const writable = writes ? [...project, cache, temporary] : [temporary];
  const closed = writes ? await real(await closedPaths(machine, folders, git, env)) : [];
  const isUnder = (roots: string[], path: string): boolean => roots.some((root) => isInside(path, root));
  return {
    project,
    writable,
    closed: closed.filter((path) => isUnder(project, path) && !project.includes(path) && !hidden.includes(path)),
    hidden,
    visible: [...project, readable, ...launchers].filter((path) => isUnder(hidden, path) && !isUnder(writable, path)),
    hosts: writes ? hosts : [],
    temporary,
    env: { TMPDIR: temporary, ...cacheVariables(cache), ...(plan.projectPath?.length ? { PATH: env.PATH ?? '' } : {}) },
    canary,
    git,
  };
}

const CONFINED = 'belay-confined';

/** POSIX shell text that tries one write that must work and one that must fail. Give its output to `provesConfinement`. */
export function proofCommand({ canary, temporary }: Boundary): string {
  const writes = (path: string): string => `(: >>${shellQuote(path)}) 2>/dev/null`;
  return `${writes(`${temporary}/.proof`)} && ! ${writes(canary)} && echo ${CONFINED}`;
}

export function provesConfinement(output: string): boolean {
  return output.split(/\r?\n/).includes(CONFINED);
}
