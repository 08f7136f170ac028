import { posix } from 'node:path';
import { pathStyle } from '../../../machines/paths/folders.ts';
import type { Furnishing } from './furnishing.ts';
import { ignoredAmong } from './included.ts';

const SETTING = 'core.hookspath\n';

/**
 * Husky and its like keep their hooks in an ignored folder of each checkout, which a confined set-up cannot make.
 * Without it the person's commit would run none of them. Returns the files that it copied.
 */
export async function copyHookFolder({ project, worktree, copier }: Furnishing): Promise<string[]> {
  // The last is Belay's own, which switches hooks off.
  const named = project.config.filter((entry) => entry.startsWith(SETTING)).at(-2);
  const folder = posix.normalize(named?.slice(SETTING.length) ?? '.').replace(/\/$/, '');
  const isElsewhere = /^(?:\.\.?(?:\/|$)|[/~]|$)|[:\\]/.test(folder);
  if (isElsewhere || !(await copier.isFree(folder))) return [];
  const paths = await project.git.fields([
    'ls-files',
    '-z',
    '--others',
    '--ignored',
    '--exclude-standard',
    '--',
    folder,
  ]);
  await copier.copy(paths);
  // The folder may bring its own `.gitignore`, so only now can Git tell.
  if ((await ignoredAmong(worktree.git, paths)).length === paths.length) return paths;
  await project.git.session.machine.files.remove(pathStyle(worktree.root).join(worktree.root, folder));
  throw new Error(`The worktree's commit does not have Git ignore ${folder}.`);
}
