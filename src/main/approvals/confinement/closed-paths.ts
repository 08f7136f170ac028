import type { Files, Machine } from '../../machines/machine.ts';
import { pathStyle } from '../../machines/paths/folders.ts';
import { SENSITIVE_PATHS } from '../../machines/paths/sensitive-paths.ts';
import type { Environment } from '../../machines/process/environment.ts';
import { repositoriesBelow } from '../../projects/git/checkout.ts';
import { Git } from '../../projects/git/git.ts';
import { withGit } from '../../projects/git/session.ts';
import { GIT_CONFIG_QUERY, pathsInGitAnswer, privateFolders } from '../rules/protected-paths.ts';
import type { GitFolders } from './git-folders.ts';
import { trackedSensitivePaths } from './nested-paths.ts';
import { sensitivePart } from './sensitive-part.ts';

/** Each is a mount in every command's sandbox. Past this, the deepest stay open and a change to them is reported. */
const MAX_NESTED = 150;

const SENSITIVE_PARENTS = new Set(SENSITIVE_PATHS.flatMap((path) => /^(.+)\//.exec(path)?.[1] ?? []));

/** Those at the top of a folder, whether or not Git knows them. `.git` itself is not among them. */
export async function sensitivePathsAtTop(files: Files, folder: string): Promise<string[]> {
  const { relative, sep } = pathStyle(folder);
  const nameOf = (path: string): string => relative(folder, path).replaceAll(sep, '/');
  const entries = async (parent: string): Promise<string[]> =>
    (await Promise.all([files.glob(parent, '*'), files.glob(parent, '.*')])).flat();
  const top = (await entries(folder)).filter((path) => !/^(?:\.git|\.\.|)$/.test(nameOf(path)));
  const below = await Promise.all(top.filter((path) => SENSITIVE_PARENTS.has(nameOf(path))).map(entries));
  return [...top, ...below.flat()].filter((path) => sensitivePart(nameOf(path)) !== undefined);
}

/** What must stay as it is, though the run may write all around it. Some may not exist. */
export async function closedPaths(
  machine: Machine,
  folders: [string, ...string[]],
  git: GitFolders | null,
  env: Environment,
): Promise<string[]> {
  const { files, home, privateFolder, platform } = machine;
  const found = await Promise.all([
    ...folders.map((folder) => sensitivePathsAtTop(files, folder)),
    ...folders.map((folder) => ofInnerRepositories(machine, folder)),
    git ? insideGitFolders(files, git) : [],
    git ? knownToGit(machine, git) : [],
  ]);
  return [
    ...found.flat(),
    // The other folders' repositories are not opened for commits.
    ...folders.map((folder) => pathStyle(folder).join(folder, '.git')),
    ...privateFolders({ env, home, cwd: folders[0], dataFolder: privateFolder, platform }),
  ];
}

/** They are not opened for commits either. */
async function ofInnerRepositories(machine: Machine, folder: string): Promise<string[]> {
  const roots = await repositoriesBelow(machine, folder);
  const atTops = await Promise.all(roots.map((root) => sensitivePathsAtTop(machine.files, root)));
  return [...roots.map((root) => pathStyle(root).join(root, '.git')), ...atTops.flat()].slice(0, MAX_NESTED);
}

async function insideGitFolders(files: Files, { common, own }: GitFolders): Promise<string[]> {
  const under = (folder: string, names: string): string[] =>
    names.split(' ').map((name) => pathStyle(folder).join(folder, name));
  // A path that does not exist cannot be closed, and an agent would make it.
  await files.makeFolder(pathStyle(common).join(common, 'hooks'));
  const shared = under(common, 'hooks config config.worktree info modules objects/info');
  if (own === common) return [...shared, ...under(common, 'worktrees')];
  const siblings = (await files.glob(common, 'worktrees/*')).filter((path) => path !== own);
  return [
    ...shared,
    ...siblings,
    ...under(common, 'HEAD index'),
    ...under(own, 'commondir gitdir config.worktree modules git-crypt'),
  ];
}

/** Tracked paths at any depth, the submodules' links to their repositories, and what Git's configuration names. */
async function knownToGit(machine: Machine, { top }: GitFolders): Promise<string[]> {
  const [tracked, config] = await Promise.all([
    trackedSensitivePaths(machine, top),
    withGit(machine, (session) => new Git(session, { cwd: top }).attempt(GIT_CONFIG_QUERY)),
  ]);
  const parts = new Set(
    tracked.map(({ path, isRepository }) => (isRepository ? `${path}/.git` : (sensitivePart(path) ?? path))),
  );
  const shallowFirst = [...parts].sort((a, b) => a.split('/').length - b.split('/').length);
  return [
    ...shallowFirst.slice(0, MAX_NESTED).map((path) => pathStyle(top).join(top, path)),
    ...pathsInGitAnswer(config.stdout.toString(), top, machine.home),
  ];
}
