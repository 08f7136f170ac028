import type { Git } from './git.ts';

const LIST = ['ls-files', '--others', '--ignored', '--exclude-standard', '-z'];
const MAX_NAMED_IN_FOLDER = 20;
const MAX_NAMES = 2000;

/** The files that Git ignores. An ignored folder with many stands for them all, with a slash at its end. */
export async function listIgnored(git: Git): Promise<string[]> {
  const tops = await git.fields([...LIST, '--directory']);
  const folders = new Set(tops.filter((path) => path.endsWith('/')));
  if (folders.size === 0) return tops.slice(0, MAX_NAMES);
  function topOf(path: string): string {
    for (let end = path.indexOf('/'); end >= 0; end = path.indexOf('/', end + 1)) {
      if (folders.has(path.slice(0, end + 1))) return path.slice(0, end + 1);
    }
    return path;
  }
  const groups = [...Map.groupBy(await git.fields(LIST), topOf)];
  return groups.flatMap(([top, paths]) => (paths.length > MAX_NAMED_IN_FOLDER ? top : paths)).slice(0, MAX_NAMES);
}
