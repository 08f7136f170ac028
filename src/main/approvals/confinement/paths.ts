import type { FileChange } from '../../../shared/approval.ts';
import type { Files } from '../../machines/machine.ts';
import { isInside, pathStyle } from '../../machines/paths/folders.ts';
import { mayContain } from '../../machines/paths/real-paths.ts';
import { pathsOf } from '../rules/match-edit.ts';
import { hasProtectedName } from '../rules/protected-paths.ts';
import type { Boundary } from './boundary.ts';

// A CLI's own edit and read tools do not pass through the sandbox, so Belay holds them to the boundary itself.

/** Whether these edits stay inside the boundary. Unlike a command, an edit cannot make a new sensitive file either. */
export async function mayEdit(boundary: Boundary, files: Files, changes: FileChange[]): Promise<boolean> {
  const places = (await Promise.all(pathsOf(changes).map((path) => placesOn(files, path)))).flat();
  const verdicts = await Promise.all(
    places.map(
      async (place) => place !== null && isWritable(boundary, place) && (await files.kindOf(place)) !== 'folder',
    ),
  );
  return verdicts.length > 0 && verdicts.every(Boolean);
}

/** Whether a path lies in a credential folder or Belay's data, however it is read. */
export async function isHidden(boundary: Boundary, files: Files, path: string): Promise<boolean> {
  return (await placesOn(files, path)).some((place) => place === null || hides(boundary, place));
}

/** For a real path. */
export function hides({ hidden, visible, writable }: Boundary, path: string): boolean {
  const isOpenedBelow = (root: string): boolean =>
    [...visible, ...writable].some((open) => isInside(path, open) && isInside(open, root));
  return hidden.some((root) => mayContain(root, path) && !isOpenedBelow(root));
}

function isWritable(boundary: Boundary, path: string): boolean {
  const { writable, closed, git } = boundary;
  const roots = writable.filter((root) => isInside(path, root));
  const gitFolders = git ? [git.common, git.own] : [];
  if (roots.length === 0 || hides(boundary, path)) return false;
  const isClosed = (root: string): boolean => mayContain(root, path);
  if (gitFolders.some(isClosed)) return false;
  // A closed folder may hold the run's own, as the data folder holds a worktree.
  const deepest = roots.reduce((a, b) => (a.length >= b.length ? a : b));
  if (closed.some((root) => isClosed(root) && !isInside(deepest, root))) return false;
  return !hasProtectedName(path.slice(deepest.length));
}

/** Programs differ on whether `..` comes before links, and replacing a link acts on the link itself. */
async function placesOn(files: Files, path: string): Promise<(string | null)[]> {
  const { normalize, dirname, basename, join } = pathStyle(path);
  const places = [...new Set([path, normalize(path)])].flatMap((spelling) => [
    files.realPath(spelling),
    files.realPath(dirname(spelling)).then((parent) => parent && join(parent, basename(spelling))),
  ]);
  return Promise.all(places);
}
