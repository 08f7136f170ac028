import { existsSync, lstatSync, readdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expandVariables, ofAllAgents } from '../../machines/paths/agent-files.ts';
import { isInside, lineage, pathStyle } from '../../machines/paths/folders.ts';
import { underHome } from '../../machines/paths/home.ts';
import { looseNames, mayContain, realPath } from '../../machines/paths/real-paths.ts';
import { SENSITIVE_ENDINGS, SENSITIVE_PATHS, SETTINGS_PATHS } from '../../machines/paths/sensitive-paths.ts';
import { askGit } from './ask-git.ts';
import type { RuleContext } from './context.ts';

const XDG_FOLDERS = {
  XDG_CONFIG_HOME: '.config',
  XDG_DATA_HOME: '.local/share',
  XDG_STATE_HOME: '.local/state',
  XDG_CACHE_HOME: '.cache',
};

export function hasProtectedName(path: string): boolean {
  const names = looseNames(path);
  const whole = `/${names.join('/')}/`;
  return (
    SENSITIVE_PATHS.some((each) => whole.includes(`/${each}/`)) ||
    SENSITIVE_ENDINGS.some((ending) => whole.endsWith(`${ending}/`)) ||
    // `GIT~1` is how Windows may abbreviate `.git`.
    names.some((name) => /^git~\d$/.test(name))
  );
}

/** The way to a run's worktree passes through the data folder, which says nothing about a file inside it. */
export function belowWorktree(path: string, { worktree }: RuleContext): string {
  return worktree && path.startsWith(worktree.path) && isInside(path, worktree.path)
    ? path.slice(worktree.path.length)
    : path;
}

type Surroundings = Pick<RuleContext, 'env' | 'home' | 'cwd' | 'dataFolder' | 'platform'>;

function systemFolders({ platform, env }: Surroundings): string[] {
  const names = ofAllAgents('systemFolders');
  const parents =
    platform === 'win32'
      ? [env.PROGRAMDATA ?? 'C:\\ProgramData', env.PROGRAMFILES ?? 'C:\\Program Files']
      : ['/etc', '/Library/Application Support'];
  return parents.flatMap((parent) => names.map((name) => join(parent, name)));
}

/** Belay's data folder, and where the CLIs keep their settings and credentials outside any project. */
export function privateFolders(context: Surroundings): string[] {
  const { env, home, cwd, dataFolder } = context;
  const xdg = Object.entries(XDG_FOLDERS).flatMap(([name, usual]) => [env[name], join(home, usual)]);
  return [
    dataFolder,
    ...SETTINGS_PATHS.map((name) => join(home, name)),
    ...expandVariables(['$GIT_DIR', '$GIT_CONFIG_GLOBAL', ...ofAllAgents('movedSettings')], env),
    ...xdg.flatMap((folder) => (folder ? ['git', ...ofAllAgents('xdgFolder')].map((name) => join(folder, name)) : [])),
    ...systemFolders(context),
  ].flatMap((path) => (path ? [resolve(cwd, underHome(path, home))] : []));
}

/** Whether any of these real paths is one that no edit rule covers. */
export function includesProtected(places: string[], context: RuleContext): boolean {
  if (places.some((place) => hasProtectedName(belowWorktree(place, context)))) return true;
  const own = context.worktree?.path;
  const isOnTheWay = (root: string, place: string): boolean =>
    own !== undefined && root !== own && isInside(own, root) && isInside(place, own);
  const folders = [...new Set([...places, context.cwd].flatMap(lineage))];
  const namedByGit = folders
    .filter((folder) => isPresent(join(folder, '.git')))
    .flatMap((repository) => pathsInGitConfig(repository, context));
  const roots = [
    ...privateFolders(context),
    ...[...new Set([...folders, context.home])].flatMap(sensitivePathsIn),
    ...folders.filter(isGitFolder),
    ...namedByGit,
  ];
  // Configuration is often a link into a folder of dotfiles, where it has another name.
  return [...roots, ...roots.flatMap(linksIn)]
    .map((root) => realPath(root) ?? root)
    .some((root) => places.some((place) => mayContain(root, place) && !isOnTheWay(root, place)));
}

/** Only those whose first name exists, since no other can be or pass through a link. */
function sensitivePathsIn(folder: string): string[] {
  return SENSITIVE_PATHS.filter((path) => isPresent(join(folder, path.replace(/\/.*/, '')))).map((path) =>
    join(folder, path),
  );
}

/** Asks for the hooks folder, the file monitor and the included files that Git's configuration names. */
export const GIT_CONFIG_QUERY: string[] = [
  ...['config', '--show-origin', '-z', '--get-regexp'],
  String.raw`^(core\.(hookspath|fsmonitor)|include(if\..*)?\.path)$`,
];

export function pathsInGitAnswer(answer: string, repository: string, home: string): string[] {
  const { dirname, resolve } = pathStyle(repository);
  return [...answer.matchAll(/(?:file:)?([^\0]*)\0([^\n\0]*)\n([^\0]+)\0/g)].map(
    ([, file = '', key = '', value = '']) => {
      const base = key.startsWith('include') ? dirname(resolve(repository, file)) : repository;
      return resolve(base, underHome(value, home));
    },
  );
}

function pathsInGitConfig(repository: string, context: RuleContext): string[] {
  const { stdout, signal } = askGit(repository, GIT_CONFIG_QUERY, context);
  // Without an answer, any file could be a hook.
  return signal ? [repository] : pathsInGitAnswer(stdout ?? '', repository, context.home);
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
