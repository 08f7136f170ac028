import { realpathSync, statSync } from 'node:fs';
import { isAbsolute, type PlatformPath, posix, win32 } from 'node:path';
import { messageOf } from '../../../shared/failure.ts';

/** The path functions that suit an absolute path. One on a target is POSIX even when Belay runs on Windows. */
export function pathStyle(path: string): PlatformPath {
  return /^([a-z]:|\\)/i.test(path) ? win32 : posix;
}

/** The folder itself first, the root of the disk last. */
export function lineage(folder: string): string[] {
  const parent = pathStyle(folder).dirname(folder);
  return parent === folder ? [folder] : [folder, ...lineage(parent)];
}

/** Whether `path` is `folder` or lies under it. Both must have their links resolved. */
export function isInside(path: string, folder: string): boolean {
  const { relative, sep, isAbsolute } = pathStyle(folder);
  const route = relative(folder, path);
  return route !== '..' && !route.startsWith(`..${sep}`) && !isAbsolute(route);
}

export function overlap(a: string, b: string): boolean {
  return isInside(a, b) || isInside(b, a);
}

/** The true path of an existing folder. `argument` names the input in the error. */
export function realFolder(path: string, argument: string): string {
  if (!isAbsolute(path))
    throw new Error(`${argument} must be an absolute path, but it is "${path}". Give the full path.`);
  let real: string;
  try {
    real = realpathSync.native(path);
  } catch (error) {
    const missing = (error as NodeJS.ErrnoException).code === 'ENOENT';
    throw new Error(
      missing
        ? `${argument} does not exist: ${path}. Create the folder or name another.`
        : `${argument} cannot be opened: ${messageOf(error)}`,
    );
  }
  if (!statSync(real).isDirectory()) throw new Error(`${argument} is a file, not a folder: ${path}. Name its folder.`);
  return real;
}
