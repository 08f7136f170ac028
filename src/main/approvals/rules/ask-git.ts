import { type SpawnSyncReturns, spawnSync } from 'node:child_process';
import { delimiter, isAbsolute } from 'node:path';
import { isInside } from '../../machines/paths/folders.ts';
import { mayLeadInto } from '../../machines/paths/real-paths.ts';
import type { RuleContext } from './context.ts';

const TIMEOUT_MS = 2000;

/** A short query, for which the host waits. The agent may have put a `git` in a folder such as `.venv/bin`. */
export function askGit(repository: string, args: string[], context: RuleContext): SpawnSyncReturns<string> {
  const { env, home, cwd, addDirs = [], worktree } = context;
  const written = [cwd, ...addDirs, worktree?.project ?? cwd].filter((folder) => !isInside(home, folder));
  const isSafe = (entry: string): boolean => isAbsolute(entry) && !written.some((root) => mayLeadInto(root, entry));
  const PATH = env.PATH?.split(delimiter).filter(isSafe).join(delimiter) || undefined;
  return spawnSync('git', ['-C', repository, ...args], {
    // Windows looks for a program in the working folder first.
    cwd: home,
    env: { ...env, PATH, HOME: home },
    encoding: 'utf8',
    timeout: TIMEOUT_MS,
    windowsHide: true,
  });
}
