// Commit, Push and Update are the person's acts. Unlike all else that Belay does with Git, they run with the person's
// variables and configuration, and so with their hooks, filters, signing and credentials.
import type { Worktree } from '../../../shared/changes.ts';
import { stripControls } from '../../../shared/text.ts';
import { type Machine, readText } from '../../machines/machine.ts';
import { pathStyle } from '../../machines/paths/folders.ts';
import { childEnvironment, type Environment } from '../../machines/process/environment.ts';
import { findRedirection } from '../git/redirection.ts';
import type { GitResult, GitSession } from '../git/session.ts';

/** Git sets these for its hooks. If one of those started Belay, they point at the wrong repository. */
const PLACING = ['GIT_DIR', 'GIT_WORK_TREE', 'GIT_INDEX_FILE', 'GIT_COMMON_DIR', 'GIT_OBJECT_DIRECTORY', 'GIT_PREFIX'];
/** Git copies these to a new worktree of a sparse checkout. */
const SPARSE_SETTINGS = /^\s*(?:\[(?:core|index)\]|sparse\w*\s*=\s*\w+)?\s*$/i;

export type OwnGit = (args: string[], input?: Buffer | string) => Promise<GitResult>;

export function ownEnvironment({ env }: Machine): Environment {
  return childEnvironment(env, ['*'], PLACING);
}

export async function openOwnGit(session: GitSession, worktree: Worktree, signal: AbortSignal): Promise<OwnGit> {
  await checkNotRedirected(session.machine, worktree);
  // There is no terminal to ask on, and no editor to wait for.
  const quiet = { GIT_TERMINAL_PROMPT: '0', GIT_EDITOR: ':', GIT_MERGE_AUTOEDIT: 'no' };
  const env = { ...ownEnvironment(session.machine), ...quiet, GIT_DIR: worktree.gitDir ?? '' };
  // A submodule's configuration and hooks are open to the agent.
  const settings = ['-c', 'submodule.recurse=false', '-c', 'diff.ignoreSubmodules=dirty'];
  return (args, input) => session.run([...settings, ...args], { cwd: worktree.path, env, input, signal });
}

/** Throws if Git, in this worktree, would take its hooks or configuration from where the agent can write. */
async function checkNotRedirected({ files }: Machine, { path, gitDir = '' }: Worktree): Promise<void> {
  const { join, resolve } = pathStyle(path);
  const common = resolve(gitDir, '..', '..');
  async function leadsTo(folder: string, name: string, wanted: string): Promise<boolean> {
    const named = (await readText(files, join(folder, name)))?.replace(/^gitdir: /, '').replace(/[\r\n]+$/, '');
    // Not `resolve` alone, which would drop a `link/..` that Git follows.
    const isPlain = named !== undefined && !/(?:^|[\\/])(?!\.\.[\\/])[^\\/]+[\\/]\.\.(?:[\\/]|$)/.test(named);
    return isPlain && (await files.realPath(resolve(folder, named))) === (await files.realPath(wanted));
  }
  const [own, users] = await Promise.all([gitDir, common].map((top) => readText(files, join(top, 'config.worktree'))));
  const isUsers = own === null || own === users || own?.split('\n').every((line) => SPARSE_SETTINGS.test(line));
  const planted = (await findRedirection(files, common)) ?? (isUsers ? null : join(gitDir, 'config.worktree'));
  const danger = "so Git could run an agent's code outside the sandbox. Nothing was done.";
  if (planted) throw new Error(`${planted} was not made by Belay, ${danger} Read it, delete it, and try again.`);
  for (const [folder, name, wanted] of [
    [gitDir, 'commondir', common],
    [path, '.git', gitDir],
  ] as const) {
    if (await leadsTo(folder, name, wanted)) continue;
    throw new Error(`${join(folder, name)} no longer points to ${wanted}, ${danger} Put that right, and try again.`);
  }
}

/** All that Git and its hooks printed, for a person. */
export function wordsOf({ stdout, stderr, code }: GitResult): string {
  const text = stripControls(`${stdout.toString().slice(-2000).trim()}\n${stderr}`).trim();
  return text || `Git ended with exit code ${code}.`;
}

export async function mustSucceed(failure: string, work: Promise<GitResult>): Promise<GitResult> {
  const result = await work;
  if (result.code !== 0) throw new Error(`${failure}\n${wordsOf(result)}`);
  return result;
}
