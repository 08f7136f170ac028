import { type Machine, readText } from '../../machines/machine.ts';
import { pathStyle } from '../../machines/paths/folders.ts';
import { Git } from './git.ts';
import type { GitCall, GitSession } from './session.ts';

/** A folder of files, and the git folder that belongs to it. */
export interface Checkout {
  root: string;
  gitDir: string;
}

export interface Facts {
  /** The git folder that the repository's worktrees share. */
  commonDir: string;
  /** `sha1` or `sha256`. */
  format: string;
  /** Both are `null` before the first commit. */
  head: string | null;
  headTree: string | null;
  /** Each is a name, a line feed and a value. */
  config: string[];
}

export const LIST_CONFIG = ['config', '--list', '-z'];
const ASK = ['rev-parse', '--path-format=absolute', '--git-common-dir', '--show-object-format', '--revs-only'];

export function callIn({ root, gitDir }: Checkout): GitCall {
  return { cwd: root, env: { GIT_DIR: gitDir, GIT_WORK_TREE: root } };
}

/** Under the repository's own configuration, so only for commands that read refs, commits or that configuration. */
export function openForReading(session: GitSession, checkout: Checkout, signal?: AbortSignal): Git {
  return new Git(session, { ...callIn(checkout), signal });
}

export function readFacts(session: GitSession, checkout: Checkout, signal?: AbortSignal): Promise<Facts> {
  const git = openForReading(session, checkout, signal);
  async function ask(): Promise<Facts> {
    const [config, lines] = await Promise.all([git.fields(LIST_CONFIG), git.text([...ASK, 'HEAD', 'HEAD^{tree}'])]);
    const [commonDir = '', format = '', head = null, headTree = null] = lines.split('\n');
    return { commonDir, format, head, headTree, config };
  }
  return session.recall(`facts ${checkout.gitDir}`, () => versionOf(session.machine, checkout), ask);
}

/** Changes with `HEAD` and with the usual configuration files. `null` where the files alone do not tell. */
async function versionOf({ files, home, env }: Machine, { gitDir }: Checkout): Promise<string | null> {
  const { join, resolve } = pathStyle(gitDir);
  const [head, pointer] = await Promise.all(['HEAD', 'commondir'].map((name) => readText(files, join(gitDir, name))));
  const common = resolve(gitDir, pointer?.trim() ?? '.');
  const branch = /^ref: (.*)/.exec(head ?? '')?.[1];
  const tip = branch && (await readText(files, join(common, branch)));
  // A repository that keeps its refs in a table has this name in HEAD, whatever is checked out.
  if (!head || branch === 'refs/heads/.invalid' || tip?.startsWith('ref:')) return null;
  const watched = [
    ...[join(common, 'packed-refs'), join(common, 'config'), join(gitDir, 'config.worktree')],
    env.GIT_CONFIG_GLOBAL ?? join(home, '.gitconfig'),
    join(env.XDG_CONFIG_HOME ?? join(home, '.config'), 'git', 'config'),
  ];
  return JSON.stringify([head, common, tip, await Promise.all(watched.map((path) => files.stampOf(path)))]);
}
