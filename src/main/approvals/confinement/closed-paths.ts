import type { Files, Machine } from '../../machines/machine.ts';
import { pathStyle } from '../../machines/paths/folders.ts';
import { SENSITIVE_ENDINGS, SENSITIVE_PATHS } from '../../machines/paths/sensitive-paths.ts';
import type { Environment } from '../../machines/process/environment.ts';
import { repositoriesBelow } from '../../projects/git/checkout.ts';
import { Git } from '../../projects/git/git.ts';
import { GitMemory } from '../../projects/git/memory.ts';
import { type GitSession, withGit } from '../../projects/git/session.ts';
import { GIT_CONFIG_QUERY, pathsInGitAnswer, privateFolders } from '../rules/protected-paths.ts';
import type { GitFolders } from './git-folders.ts';

/** Each is a mount in every command's sandbox. Past this, the deepest stay open and a change to them is reported. */
const MAX_NESTED = 150;

/** The index of a large repository takes long to list, and seldom changes between two runs. */
const memory = new GitMemory();

const SENSITIVE = new Set(SENSITIVE_PATHS);
const SENSITIVE_PARENTS = new Set(SENSITIVE_PATHS.flatMap((path) => /^(.+)\//.exec(path)?.[1] ?? []));
/** Rules out nearly every path of a repository at a tenth of the cost. */
const ANY_SENSITIVE = new RegExp(
  `(?:(?:^|/)(?:${SENSITIVE_PATHS.map(RegExp.escape).join('|')})|${SENSITIVE_ENDINGS.map(RegExp.escape).join('|')})(?:/|$)`,
);

/** The shortest start of a path, written with `/`, that makes another tool run code. */
export function sensitivePart(path: string): string | undefined {
  const lowerCase = path.toLowerCase();
  if (!ANY_SENSITIVE.test(lowerCase)) return undefined;
  const names = lowerCase.split('/');
  const last = names.findIndex(
    (name, index) =>
      SENSITIVE.has(name) ||
      SENSITIVE.has(`${names[index - 1]}/${name}`) ||
      SENSITIVE_ENDINGS.some((ending) => name.endsWith(ending)),
  );
  return last < 0 ? undefined : path.split('/', last + 1).join('/');
}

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
function knownToGit(machine: Machine, { top, own }: GitFolders): Promise<string[]> {
  const { join } = pathStyle(top);
  async function ask(session: GitSession): Promise<string[]> {
    const git = new Git(session, { cwd: top });
    const version = (): Promise<string> => machine.files.stampOf(join(own, 'index'));
    const [index, config] = await Promise.all([
      session.recall(own, version, () => sensitiveInIndex(git)),
      git.attempt(GIT_CONFIG_QUERY),
    ]);
    // The cause may pass while the index stays the same.
    if (!index.isWhole) memory.clear();
    return [
      ...index.paths.map((path) => join(top, path)),
      ...pathsInGitAnswer(config.stdout.toString(), top, machine.home),
    ];
  }
  return withGit(machine, ask, memory);
}

async function sensitiveInIndex(git: Git): Promise<{ paths: string[]; isWhole: boolean }> {
  const { code, stdout } = await git.attempt(['ls-files', '-z', '--stage']);
  const nested = [...stdout.toString().matchAll(/(\d+) [^\t]*\t([^\0]*)\0/g)].flatMap(([, mode, path = '']) =>
    mode === '160000' ? `${path}/.git` : (sensitivePart(path) ?? []),
  );
  const shallowFirst = [...new Set(nested)].sort((a, b) => a.split('/').length - b.split('/').length);
  return { paths: shallowFirst.slice(0, MAX_NESTED), isWhole: code === 0 };
}
