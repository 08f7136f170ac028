import { globSync } from 'node:fs';
import { join, relative, sep } from 'node:path';
import picomatch from 'picomatch';
import type { WorktreePlace } from '../../shared/changes.ts';
import { isInside } from '../machines/paths/folders.ts';
import { realPath } from '../machines/paths/real-paths.ts';
import { copyOf } from '../projects/worktrees/folder.ts';
import { originalFolder } from './original-folder.ts';

const DAY_MS = 24 * 60 * 60 * 1000;

/** What the user does not want kept. */
export interface Policy {
  /** Absolute, with links resolved. */
  excludedFolders: string[];
  /** Each `glob` counts from its `base`, whose links are resolved. */
  excludedGlobs: { base: string; glob: string }[];
  /** Where a glob's folders have copies. Empty if there is no glob. */
  worktrees: WorktreePlace[];
  retentionDays: number;
}

type Exclusions = Omit<Policy, 'retentionDays'>;

/** `entries` are absolute. Each also counts as a plain path, since a folder's name may hold brackets. */
export function exclusionsOf(entries: string[], worktrees: WorktreePlace[]): Exclusions {
  const real = (path: string): string => realPath(path) ?? path;
  const excludedGlobs = entries.flatMap((entry) => {
    const names = entry.split(sep === '/' ? '/' : /[\\/]/);
    const first = names.findIndex((name) => /[*?[{]/.test(name));
    if (first < 0) return [];
    return { base: real(names.slice(0, first).join(sep) + sep), glob: names.slice(first).filter(Boolean).join('/') };
  });
  // A match may be a link to somewhere else. Looking for those under `**` could walk the whole disk.
  const linked = excludedGlobs
    .flatMap(({ base, glob }) =>
      glob.includes('**') ? [] : globSync(glob, { cwd: base }).map((name) => join(base, name)),
    )
    .filter((path) => real(path) !== path);
  const folders = [...entries, ...linked].map(real);
  const copies = folders.flatMap((folder) => worktrees.flatMap((each) => copyOf(folder, each) ?? []));
  return {
    excludedFolders: [...folders, ...copies],
    excludedGlobs,
    worktrees: excludedGlobs.length > 0 ? worktrees.map(({ path, project }) => ({ path, project })) : [],
  };
}

export function isExcluded(exclusions: Exclusions, cwd: string | null | undefined): boolean {
  if (!cwd) return false;
  const { excludedFolders, excludedGlobs, worktrees } = exclusions;
  if (excludedFolders.some((folder) => isInside(cwd, folder))) return true;
  const places = [cwd, ...worktrees.flatMap((worktree) => originalFolder(cwd, { worktree }) ?? [])];
  const options = { dot: true, nocase: process.platform !== 'linux' };
  return excludedGlobs.some(({ base, glob }) =>
    places.some((place) => {
      const route = relative(base, place).replaceAll(sep, '/');
      return route !== '' && isInside(place, base) && picomatch.isMatch(route, [glob, `${glob}/**`], options);
    }),
  );
}

/** Whatever was last active before this has expired. */
export function expiry({ retentionDays }: Policy): number {
  return retentionDays > 0 ? Date.now() - retentionDays * DAY_MS : Number.NEGATIVE_INFINITY;
}
