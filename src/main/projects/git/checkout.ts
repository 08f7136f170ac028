// An agent may have written a repository's configuration, so Belay never starts a program that it names.

import { type Machine, readText } from '../../machines/machine.ts';
import { isInside, lineage, pathStyle } from '../../machines/paths/folders.ts';
import { type Checkout, callIn, type Facts, LIST_CONFIG, openForReading, readFacts } from './facts.ts';
import { Git } from './git.ts';
import type { GitSession } from './session.ts';

/** The settings that say how to read and write files, none of which names a program. */
const CARRIED_SETTING = new RegExp(
  `^core\\.(?:${[
    ...['autocrlf', 'eol', 'filemode', 'symlinks', 'ignorecase', 'precomposeunicode'],
    ...['excludesfile', 'attributesfile', 'trustctime', 'checkstat', 'sharedrepository'],
  ].join('|')})(?:\\n|$)`,
);
const CARRIED_FILES = ['info/exclude', 'info/attributes', 'shallow'];
const NO_CONVERSION = '* -text -ident !working-tree-encoding\n';
const NO_CONFIG = { GIT_CONFIG_GLOBAL: '/dev/null', GIT_CONFIG_NOSYSTEM: '1' };

/** The tops of checkouts, from `folder` itself upwards. No process is started. */
export async function checkoutsAbove({ files }: Machine, folder: string): Promise<string[]> {
  const above = lineage(folder);
  const { join } = pathStyle(folder);
  async function isTop(each: string): Promise<boolean> {
    const kind = await files.kindOf(join(each, '.git'));
    // While a command runs, Codex's sandbox has an empty one in each folder that it may write.
    return (kind === 'folder' ? await files.kindOf(join(each, '.git', 'HEAD')) : kind) !== null;
  }
  const tops = await Promise.all(above.map(isTop));
  return above.filter((_, index) => tops[index]);
}

/** The checkouts up to two levels under a folder, as in `~/code`. A home folder is not searched. No process is started. */
export async function repositoriesBelow({ files, home }: Machine, folder: string): Promise<string[]> {
  if (isInside(home, folder)) return [];
  const { join, basename } = pathStyle(folder);
  const search = async (parents: string[]): Promise<{ roots: string[]; others: string[] }> => {
    const paths = (await Promise.all(parents.map((parent) => files.glob(parent, '*')))).flat();
    const entries = paths.length > 0 ? await files.entriesAt(paths) : [];
    const folders = paths.filter((path, at) => entries[at]?.kind === 'folder' && basename(path) !== 'node_modules');
    const marks = folders.length > 0 ? await files.entriesAt(folders.map((path) => join(path, '.git'))) : [];
    return { roots: folders.filter((_, at) => marks[at]), others: folders.filter((_, at) => !marks[at]) };
  };
  const { roots, others } = await search([folder]);
  return [...roots, ...(await search(others)).roots];
}

/** The checkout that holds a folder. Outside any, it is `null` and no process is started. */
export async function findCheckout(session: GitSession, folder: string): Promise<Checkout | null> {
  const { join, resolve } = pathStyle(folder);
  const roots = await checkoutsAbove(session.machine, folder);
  if (roots.length === 0) return null;
  const { files } = session.machine;
  // The folder itself changes whenever Git takes a lock in it.
  async function stampAt(mark: string): Promise<string> {
    return files.stampOf((await files.kindOf(mark)) === 'folder' ? join(mark, 'config') : mark);
  }
  async function version(): Promise<string> {
    return String(await Promise.all(roots.map((root) => stampAt(join(root, '.git')))));
  }
  return session.recall(`checkout ${folder}`, version, async () => {
    const git = new Git(session, { cwd: folder });
    const { code, stdout, stderr } = await git.attempt(['rev-parse', '--show-toplevel', '--absolute-git-dir']);
    if (/not a git repository/.test(stderr)) return null;
    if (code !== 0) throw new Error(`Git failed in ${folder}: ${stderr}`);
    const [root = '', gitDir = ''] = String(stdout)
      .split('\n')
      .map((path) => resolve(path));
    if (roots.includes(root)) return { root, gitDir };
    throw new Error(`The Git configuration of ${folder} points to ${root}. Unset core.worktree.`);
  });
}

/** For branches and commits, under the repository's own configuration. Never for a command that reads or writes files. */
export async function openRefs(session: GitSession, checkout: Checkout): Promise<Git> {
  // Newer versions of git also take hooks from the configuration.
  const entries = await openForReading(session, checkout).fields(LIST_CONFIG);
  const hooks = entries.flatMap((entry) => /^(hook\.[^\n]*)\.command\n/.exec(entry)?.[1] ?? []);
  const odd = hooks.find((hook) => /[=\ufffd]/.test(hook));
  if (odd) throw new Error(`Belay cannot switch off "${odd}" in the Git configuration. Rename or remove it.`);
  const settings = hooks.map((hook) => `${hook}.enabled=false`);
  return new Git(session, callIn(checkout), settings);
}

export interface FilesOptions {
  signal?: AbortSignal;
  /** Where new objects go: a folder, or the repository itself. By default they end with the session. */
  objects?: { folder: string } | 'repository';
  /** Whether files are read byte for byte, and not as Git would commit them. */
  verbatim?: boolean;
}

/** A checkout that is open for reading and writing its files. */
export interface CheckoutFiles extends Checkout, Facts {
  git: Git;
  /** The repository's own objects. */
  objectsFolder: string;
  options: FilesOptions;
}

/**
 * For commands that read or write files. They run in a git folder of Belay's, which borrows the repository's index and
 * objects and has no configuration, so there is no filter or driver to start, whenever one was declared. It knows no
 * branch, and `HEAD` as of now: open it anew for each task.
 */
export async function openFiles(
  session: GitSession,
  checkout: Checkout,
  options: FilesOptions = {},
): Promise<CheckoutFiles> {
  const { root, gitDir } = checkout;
  const { signal, objects } = options;
  const { join } = pathStyle(root);
  const facts = await readFacts(session, checkout, signal);
  const { commonDir, config } = facts;
  const carried = await Promise.all(
    CARRIED_FILES.map(async (name) => [name, await readText(session.machine.files, join(commonDir, name))] as const),
  );
  const texts = Object.fromEntries(carried.filter(([, text]) => text));
  if (options.verbatim) texts['info/attributes'] = `${texts['info/attributes'] ?? ''}\n${NO_CONVERSION}`;
  const objectsFolder = join(commonDir, 'objects');
  const env = {
    GIT_DIR: await makeGitDir(session, facts, texts),
    GIT_WORK_TREE: root,
    GIT_INDEX_FILE: join(gitDir, 'index'),
    GIT_OBJECT_DIRECTORY:
      objects === 'repository' ? objectsFolder : (objects?.folder ?? (await session.objectsFolder())),
    ...NO_CONFIG,
  };
  const settings = [
    'core.safecrlf=false',
    ...config.filter((entry) => CARRIED_SETTING.test(entry)).map((entry) => entry.replace('\n', '=')),
    // A file that needs a merge driver may be spoilt by a merge as plain text, so it conflicts instead.
    ...config.flatMap((entry) => /^merge\.[\w.-]+\.driver(?=\n)/.exec(entry)?.[0].concat('=false') ?? []),
  ];
  const git = new Git(session, { cwd: root, env, signal }, settings).borrowing([objectsFolder]);
  return { root, gitDir, ...facts, git, objectsFolder, options };
}

/** For a folder of objects that belongs to no repository. `tree` is any one in it, which tells the kind of hash. */
export async function openObjects(
  session: GitSession,
  folder: string,
  tree: string,
  signal?: AbortSignal,
): Promise<Git> {
  const gitDir = await makeGitDir(session, { head: null, format: tree.length === 64 ? 'sha256' : 'sha1' });
  return new Git(session, {
    cwd: folder,
    env: { GIT_DIR: gitDir, GIT_OBJECT_DIRECTORY: folder, ...NO_CONFIG },
    signal,
  });
}

function makeGitDir(session: GitSession, { head, format }: Pick<Facts, 'head' | 'format'>, more = {}): Promise<string> {
  return session.makeFolder({
    HEAD: `${head ?? 'ref: refs/heads/unborn'}\n`,
    'refs/.empty': '',
    config: `[core]\nrepositoryformatversion = 1\n[extensions]\nobjectformat = ${format}\n`,
    ...more,
  });
}
