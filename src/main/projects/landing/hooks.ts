import type { Worktree } from '../../../shared/changes.ts';
import type { Act, Hook } from '../../../shared/landing.ts';
import { isInside, pathStyle } from '../../machines/paths/folders.ts';
import type { GitSession } from '../git/session.ts';
import type { OwnGit } from './own-git.ts';

const ON_COMMIT = ['pre-commit', 'prepare-commit-msg', 'commit-msg', 'post-commit', 'post-index-change', 'pre-auto-gc'];
const ON_UPDATE = [...ON_COMMIT, 'pre-merge-commit', 'post-merge', 'pre-rebase', 'post-checkout', 'post-rewrite'];
const EVENTS: Record<Act, string[]> = {
  commit: [],
  push: ['pre-push'],
  'pull-request': ['pre-push'],
  update: ON_UPDATE,
  'finish-update': ON_UPDATE,
};

export type Config = [name: string, value: string][];

export async function readConfig(git: OwnGit): Promise<Config> {
  const entries = (await git(['config', '--list', '-z'])).stdout.toString().split('\0').filter(Boolean);
  return entries.map((entry) => {
    const [name = '', ...value] = entry.split('\n');
    return [name, value.join('\n')];
  });
}

export function settingOf(config: Config, wanted: string): string | undefined {
  return config.findLast(([name]) => name === wanted)?.[1];
}

/** The hooks that an act may start, and a stamp that changes with their files. */
export async function findHooks(
  { machine }: GitSession,
  git: OwnGit,
  config: Config,
  worktree: Worktree,
  act: Act,
  commits: boolean,
): Promise<{ hooks: Hook[]; stamps: string[] }> {
  const { files, platform, env } = machine;
  const { join, resolve } = pathStyle(worktree.path);
  const events = [...new Set([...(commits ? ON_COMMIT : []), ...EVENTS[act], 'reference-transaction'])];
  const folder = resolve(worktree.path, String((await git(['rev-parse', '--git-path', 'hooks'])).stdout).trimEnd());
  const hooks: Hook[] = [];
  const stamps: string[] = [];
  for (const event of events) {
    const source = join(folder, event);
    // Git for Windows needs no mode to run one, and also tries the name with `.exe`.
    const runs =
      platform === 'win32'
        ? (await files.kindOf(source)) || (await files.kindOf(`${source}.exe`))
        : await machine.findExecutable(source, env);
    if (runs) {
      hooks.push({ event, source, isInWorktree: isInside((await files.realPath(source)) ?? source, worktree.path) });
      stamps.push(await files.stampOf(source));
    }
    // Newer versions of Git also take hooks from the configuration.
    for (const [name, value] of config) {
      const hook = value === event && /^(hook\..+)\.event$/.exec(name)?.[1];
      const command = hook && settingOf(config, `${hook}.command`);
      if (command) hooks.push({ event, source: command, isInWorktree: false });
    }
  }
  return { hooks, stamps };
}
