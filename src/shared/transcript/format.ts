import type { FileChange } from '../approval.ts';
import type { ShownStatus } from '../run-status.ts';

export const STATUS_LABELS: Record<ShownStatus, string> = {
  queued: 'Queued',
  running: 'Working',
  waiting: 'Needs approval',
  idle: 'Idle',
  done: 'Done',
  succeeded: 'Succeeded',
  blocked: 'Blocked',
  failed: 'Failed',
  timed_out: 'Timed out',
  cancelled: 'Stopped',
  interrupted: 'Interrupted',
};

export function formatDuration(ms: number): string {
  if (ms < 10_000) return `${(Math.max(0, ms) / 1000).toFixed(1)}s`;
  if (ms < 60_000) return `${Math.floor(ms / 1000)}s`;
  if (ms < 3_600_000) return `${Math.floor(ms / 60_000)}m`;
  return ms < 86_400_000 ? `${Math.floor(ms / 3_600_000)}h` : `${Math.floor(ms / 86_400_000)}d`;
}

/** The rest of `path` if it lies in `folder`. A path with `..` in it may lead anywhere, so it is never shortened. */
export function pathInside(path: string, folder: string): string | undefined {
  const rest = path.slice(folder.length);
  const inside = path.startsWith(folder) && /^[\\/]./.test(rest) && !rest.split(/[\\/]/).includes('..');
  return inside ? rest.slice(1) : undefined;
}

/** The folder as `~/…` where it lies in the home. */
export function shortFolder(folder: string, home: string): string {
  return folder === home || pathInside(folder, home) ? `~${folder.slice(home.length)}` : folder;
}

export function relativePath(path: string, folder: string): string {
  return pathInside(path, folder) ?? path;
}

/** Shortens the paths in a summary such as `edit /shop/a.ts, /shop/b.ts`. */
export function withoutFolder(summary: string, folder: string): string {
  return summary.replaceAll(` ${folder}/`, ' ').replaceAll(` ${folder}\\`, ' ');
}

export function diffLines(change: FileChange): string[] {
  return change.diff === '' ? [] : change.diff.replace(/\n$/, '').split('\n');
}

export function countChanges(changes: FileChange[]): { added: number; removed: number } {
  const lines = changes.flatMap(diffLines);
  const count = (sign: string): number => lines.filter((line) => line.startsWith(sign)).length;
  return { added: count('+'), removed: count('-') };
}
