// `leadsInto` and `mayLeadInto` for the disk of any machine. A path must have no `..` in it.
import type { Files } from '../machine.ts';
import { isInside, pathStyle } from './folders.ts';
import { mayContain } from './real-paths.ts';

export async function leadsIntoAny(files: Files, folders: string[], path: string): Promise<boolean> {
  const [place, ...real] = await Promise.all([path, ...folders].map((each) => files.realPath(each)));
  return real.some((folder) => place && folder && isInside(place, folder));
}

/** For refusing, never for allowing. To replace a link acts on the link itself, so its own place counts too. */
export async function mayLeadIntoFolder(files: Files, folder: string, path: string): Promise<boolean> {
  const { dirname, basename, join } = pathStyle(path);
  const [real, place, parent] = await Promise.all([folder, path, dirname(path)].map((each) => files.realPath(each)));
  const places = [path, place, parent && join(parent, basename(path))];
  return [folder, real].some((root) => root && places.some((each) => each && mayContain(root, each)));
}
