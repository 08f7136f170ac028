import { type ChangeSet, nameFiles } from '../../../shared/changes.ts';
import type { HunkRange } from '../../../shared/undo.ts';
import { call } from '../../host/connection.ts';
import { announce } from '../../ui/toasts.tsx';

/** It asks nothing first, since the change is on the screen and Redo puts it back. */
export async function revert(id: number, { turn, tree }: ChangeSet, path: string, hunk?: HunkRange): Promise<void> {
  const { conflicts, files } = await call('undo.revert', { id, turn, tree: tree ?? '', path, hunk });
  if (conflicts.length > 0)
    throw new Error(`Nothing was reverted. Later changes are in the way in ${nameFiles(conflicts)}.`);
  const what = hunk ? `That part of ${path}` : path;
  announce(files.length > 0 ? `${what} is reverted. Redo puts it back.` : `${what} was already reverted.`);
}
