// An agent may have written a repository's configuration, so Belay never starts a program that it names.

import { readText } from '../../machines/machine.ts';
import { lineage, pathStyle } from '../../machines/paths/folders.ts';
import { Git } from './git.ts';
import type { GitSession } from './session.ts';

/** A folder of files, and the git folder that belongs to it. */
export interface Checkout {
  root: string;
  gitDir: string;
}

/** The settings that say how to read and write files, none of which names a program. */
const CARRIED_SETTING = new RegExp(
  `^core\\.(?:${[
    ...['autocrlf', 'eol', 'filemode', 'symlinks', 'ignorecase', 'precomposeunicode'],
    ...['excludesfile', 'attributesfile', 'trustctime', 'checkstat', 'sharedrepository'],
  ].join('|')})(?:\\n|$)`,
);
const CARRIED_FILES = ['info/exclude', 'info/attributes', 'shallow'];
const LIST_SETTINGS = ['config', '--list', '-z'];

/** The checkout that holds a folder. Outside any, it is `null` and no process is started. */
export async function findCheckout(session: GitSession, folder: string): Promise<Checkout | null> {
  const { join, resolve } = pathStyle(folder);
  const above = lineage(folder);
  const kinds = await Promise.all(above.map((each) => session.machine.files.kindOf(join(each, '.git'))));
  const roots = above.filter((_, index) => kinds[index]);
  if (roots.length === 0) return null;
  const git = new Git(session, { cwd: folder });
  const { code, stdout, stderr } = await git.attempt(['rev-parse', '--show-toplevel', '--absolute-git-dir']);
  if (/not a git repository/.test(stderr)) return null;
  if (code !== 0) throw new Error(`Git failed in ${folder}: ${stderr}`);
  const [root = '', gitDir = ''] = String(stdout)
    .split('\n')
    .map((path) => resolve(path));
  if (roots.includes(root)) return { root, gitDir };
  throw new Error(`The Git configuration of ${folder} points to ${root}. Unset core.worktree.`);
}

/** For branches and commits, under the repository's own configuration. Never for a command that reads or writes files. */
export async function openRefs(session: GitSession, { root, gitDir }: Checkout): Promise<Git> {
  const call = { cwd: root, env: { GIT_DIR: gitDir, GIT_WORK_TREE: root } };
  // Newer versions of git also take hooks from the configuration.
  const entries = await new Git(session, call).fields(LIST_SETTINGS);
  const hooks = entries.flatMap((entry) => /^(hook\.[^\n]*)\.command\n/.exec(entry)?.[1] ?? []);
  const odd = hooks.find((hook) => /[=\ufffd]/.test(hook));
  if (odd) throw new Error(`Belay cannot switch off "${odd}" in the Git configuration. Rename or remove it.`);
  const settings = hooks.map((hook) => `${hook}.enabled=false`);
  return new Git(session, call, settings);
}

interface FilesOptions {
  signal?: AbortSignal;
  /** Whether new objects go to the repository, and so outlast the session. */
  lasting?: boolean;
}

/**
 * For commands that read or write files. They run in a git folder of Belay's, which borrows the repository's index and
 * objects and has no configuration, so there is no filter or driver to start, whenever one was declared. It knows no
 * branch, and `HEAD` as of now: open it anew for each task.
 */
export async function openFiles(
  session: GitSession,
  { root, gitDir }: Checkout,
  { signal, lasting }: FilesOptions = {},
): Promise<Git> {
  const { join } = pathStyle(root);
  const real = new Git(session, { cwd: root, env: { GIT_DIR: gitDir, GIT_WORK_TREE: root }, signal });
  const [entries, facts] = await Promise.all([
    real.fields(LIST_SETTINGS),
    real.text([
      'rev-parse',
      '--path-format=absolute',
      '--git-common-dir',
      '--show-object-format',
      '--revs-only',
      'HEAD',
    ]),
  ]);
  const [common = '', format, head = 'ref: refs/heads/unborn'] = facts.split('\n');
  const carried = await Promise.all(
    CARRIED_FILES.map(async (name) => [name, await readText(session.machine.files, join(common, name))] as const),
  );
  const standIn = await session.makeFolder({
    HEAD: `${head}\n`,
    'refs/.empty': '',
    config: `[core]\nrepositoryformatversion = 1\n[extensions]\nobjectformat = ${format}\n`,
    ...Object.fromEntries(carried.filter(([, text]) => text)),
  });
  const objects = join(common, 'objects');
  const env = {
    GIT_DIR: standIn,
    GIT_WORK_TREE: root,
    GIT_INDEX_FILE: join(gitDir, 'index'),
    GIT_OBJECT_DIRECTORY: lasting ? objects : await session.objectsFolder(),
    // Quoted, or a colon in the path would split it.
    GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(objects),
    GIT_CONFIG_GLOBAL: '/dev/null',
    GIT_CONFIG_NOSYSTEM: '1',
  };
  const settings = entries.filter((entry) => CARRIED_SETTING.test(entry)).map((entry) => entry.replace('\n', '='));
  return new Git(session, { cwd: root, env, signal }, ['core.safecrlf=false', ...settings]);
}
