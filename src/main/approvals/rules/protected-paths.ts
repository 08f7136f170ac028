import { existsSync, lstatSync, readdirSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { isInside } from '../../machines/paths/folders.ts';
import { underHome } from '../../machines/paths/home.ts';
import { looseNames, mayContain, realPath } from '../../machines/paths/real-paths.ts';
import type { RuleContext } from './context.ts';

/** Whoever writes one of these can run commands unasked or widen an agent's access. */
const NAMES = [
  ...['.git', '.gitconfig', '.belay', '.mcp.json', '.agents', '.agent', '.codex', '.claude', '.claude.json'],
  ...['.gemini', '.antigravity', '.opencode', 'opencode.json', 'opencode.jsonc'],
];

const PATH_VARIABLES = [
  ...['CODEX_HOME', 'CLAUDE_CONFIG_DIR', 'OPENCODE_CONFIG', 'OPENCODE_CONFIG_DIR', 'GIT_DIR', 'GIT_CONFIG_GLOBAL'],
  ...['GEMINI_CLI_SYSTEM_SETTINGS_PATH', 'GEMINI_CLI_SYSTEM_DEFAULTS_PATH', 'GEMINI_CLI_TRUSTED_FOLDERS_PATH'],
];

const XDG_FOLDERS = {
  XDG_CONFIG_HOME: '.config',
  XDG_DATA_HOME: '.local/share',
  XDG_STATE_HOME: '.local/state',
  XDG_CACHE_HOME: '.cache',
};

export function hasProtectedName(path: string): boolean {
  // `GIT~1` is how Windows may abbreviate `.git`.
  return looseNames(path).some((name) => NAMES.includes(name) || /^git~\d$/.test(name));
}

/** The way to a run's worktree passes through the data folder, which says nothing about a file inside it. */
export function belowWorktree(path: string, { worktree }: RuleContext): string {
  return worktree && path.startsWith(worktree.path) && isInside(path, worktree.path)
    ? path.slice(worktree.path.length)
    : path;
}

function systemFolders({ platform, env }: RuleContext): string[] {
  const names = ['codex', 'claude-code', 'ClaudeCode', 'gemini-cli', 'GeminiCli', 'opencode'];
  const parents =
    platform === 'win32'
      ? [env.ProgramData ?? 'C:\\ProgramData', env.ProgramFiles ?? 'C:\\Program Files']
      : ['/etc', '/Library/Application Support'];
  return parents.flatMap((parent) => names.map((name) => join(parent, name)));
}

/** Belay's data folder, and where the CLIs keep their settings and credentials outside any project. */
export function privateFolders(context: RuleContext): string[] {
  const { env, home, cwd, dataFolder } = context;
  const xdg = Object.entries(XDG_FOLDERS).flatMap(([name, usual]) => [env[name], join(home, usual)]);
  return [
    dataFolder,
    ...NAMES.map((name) => join(home, name)),
    ...PATH_VARIABLES.map((name) => env[name]),
    env.GEMINI_CLI_HOME && join(env.GEMINI_CLI_HOME, '.gemini'),
    ...xdg.flatMap((folder) => (folder ? [join(folder, 'opencode'), join(folder, 'git')] : [])),
    ...systemFolders(context),
  ].flatMap((path) => (path ? [resolve(cwd, underHome(path, home))] : []));
}

/** Whether any of these real paths is one that no edit rule covers. */
export function includesProtected(places: string[], context: RuleContext): boolean {
  if (places.some((place) => hasProtectedName(belowWorktree(place, context)))) return true;
  const own = context.worktree?.path;
  const isOnTheWay = (root: string, place: string): boolean =>
    own !== undefined && root !== own && isInside(own, root) && isInside(place, own);
  const folders = [...new Set([...places, context.cwd].flatMap(ancestors))];
  const inProjects = folders.flatMap((folder) => NAMES.map((name) => join(folder, name))).filter(isPresent);
  const roots = [...privateFolders(context), ...inProjects, ...folders.filter(isGitFolder)];
  // Configuration is often a link into a folder of dotfiles, where it has another name.
  return [...roots, ...roots.flatMap(linksIn)]
    .map((root) => realPath(root) ?? root)
    .some((root) => places.some((place) => mayContain(root, place) && !isOnTheWay(root, place)));
}

function ancestors(path: string): string[] {
  const parent = dirname(path);
  return parent === path ? [path] : [path, ...ancestors(parent)];
}

/** A bare repository, or one that a `.git` file points to. */
function isGitFolder(folder: string): boolean {
  return ['HEAD', 'objects', 'refs'].every((name) => existsSync(join(folder, name)));
}

function isPresent(path: string): boolean {
  try {
    return lstatSync(path, { throwIfNoEntry: false }) !== undefined;
  } catch {
    return false;
  }
}

function linksIn(folder: string): string[] {
  try {
    const entries = readdirSync(folder, { withFileTypes: true });
    return entries.filter((entry) => entry.isSymbolicLink()).map((entry) => join(folder, entry.name));
  } catch {
    return [];
  }
}
