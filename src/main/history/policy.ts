import { isInside } from '../machines/paths/folders.ts';

const DAY_MS = 24 * 60 * 60 * 1000;

/** What the user does not want kept. */
export interface Policy {
  /** Absolute, with links resolved. */
  excludedFolders: string[];
  retentionDays: number;
}

export function isExcluded({ excludedFolders }: Policy, cwd: string | null | undefined): boolean {
  return Boolean(cwd) && excludedFolders.some((folder) => isInside(cwd ?? '', folder));
}

/** Whatever was last active before this has expired. */
export function expiry({ retentionDays }: Policy): number {
  return retentionDays > 0 ? Date.now() - retentionDays * DAY_MS : Number.NEGATIVE_INFINITY;
}
