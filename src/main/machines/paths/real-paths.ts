import { lstatSync, readlinkSync, realpathSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, normalize, parse, sep } from 'node:path';
import { isInside } from './folders.ts';

const MAX_LINKS = 40;
const SEPARATOR = sep === '/' ? '/' : /[\\/]/;

/**
 * Where the system would end up, spelled as on disk. Unlike `realpath` it also follows dangling links and takes names
 * that do not exist yet. `null` when that cannot be known.
 */
export function realPath(path: string): string | null {
  // Merely looking at a network path on Windows signs in to its server.
  if (!isAbsolute(path) || /^[\\/]{2}/.test(path)) return null;
  let current = parse(path).root;
  const pending = path.slice(current.length).split(SEPARATOR).reverse();
  let links = 0;
  try {
    for (let name = pending.pop(); name !== undefined; name = pending.pop()) {
      const next = join(current, name);
      const entry = lstatSync(next, { throwIfNoEntry: false });
      if (!entry?.isSymbolicLink()) {
        current = entry ? realpathSync.native(next) : next;
        continue;
      }
      // `/proc/self` leads somewhere else for the agent than for Belay.
      if (++links > MAX_LINKS || next.startsWith('/proc/')) return null;
      const target = readlinkSync(next);
      const { root } = parse(target);
      current = root || current;
      pending.push(...target.slice(root.length).split(SEPARATOR).reverse());
    }
    return current;
  } catch {
    return null;
  }
}

/**
 * Every place that a program given this path may touch. Some take `..` out before following links and some after,
 * and deleting or replacing a link acts on the link itself.
 */
export function placesOf(path: string): (string | null)[] {
  return [...new Set([path, normalize(path)])].flatMap((spelling) => {
    const parent = realPath(dirname(spelling));
    return [realPath(spelling), parent && join(parent, basename(spelling))];
  });
}

/** Whether a path leads into a folder however it is read. */
export function leadsInto(folder: string, path: string): boolean {
  const real = realPath(folder);
  return real !== null && [path, normalize(path)].map(realPath).every((place) => place && isInside(place, real));
}

/** The names of a path, with everything left out that some file system ignores. For refusing, never for allowing. */
export function looseNames(path: string): string[] {
  return path
    .normalize('NFKC')
    .toUpperCase()
    .toLowerCase()
    .replace(/\p{Default_Ignorable_Code_Point}/gu, '')
    .split(/[\\/]/)
    .map((name) => name.replace(/(?<=..):.*|(?<![. ])[. ]+(?::.*)?$/s, ''))
    .filter(Boolean);
}

export function mayContain(folder: string, path: string): boolean {
  const names = looseNames(path);
  return looseNames(folder).every((name, index) => name === names[index]);
}

/** Whether a path is in a folder by any way of reading it. */
export function mayLeadInto(folder: string, path: string): boolean {
  const places = [normalize(path), ...placesOf(path)];
  return [folder, realPath(folder)].some((each) => each && places.some((place) => place && mayContain(each, place)));
}
