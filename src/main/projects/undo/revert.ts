import type { ChangedFile } from '../../../shared/changes.ts';
import { linesAbove } from '../../../shared/diff-lines.ts';
import type { HunkRange } from '../../../shared/undo.ts';
import { type Change, listTree, MODES, readBlobs, writeBlob } from '../git/blobs.ts';
import { type CheckoutFiles, openFiles } from '../git/checkout.ts';
import type { Git } from '../git/git.ts';
import { toRaw } from '../git/status.ts';
import type { Disk } from './disk.ts';
import { readFromDisk } from './merge.ts';

/** The changes that give a file of a worktree the form in which Git checked it out from `base`. */
export async function backToBase(files: CheckoutFiles, disk: Disk, base: string, file: ChangedFile): Promise<Change[]> {
  const paths = file.from ? [file.path, file.from] : [file.path];
  const now = await listTree(files.git, await readFromDisk(files, disk, paths.map(toRaw)));
  const converting = (await openFiles(files.git.session, files, { ...files.options, verbatim: false })).git;
  const inBase = await listTree(files.git, base, paths);
  return Promise.all(
    paths.map(async (path): Promise<Change> => {
      const name = toRaw(path);
      const [from = null, stored] = [now.get(name), inBase.get(name)];
      const isNew = path === file.path && (file.kind === 'added' || file.kind === 'renamed');
      if (!stored && !isNew) {
        throw new Error(`${path} belongs to a submodule. Undo the turn that changed it instead.`);
      }
      if (!stored || stored.mode === MODES.link) return { name, from, to: stored ?? null };
      const content = await converting.bytes(['cat-file', '--filters', `--path=${path}`, stored.id]);
      return { name, from, to: { mode: stored.mode, id: await writeBlob(files.git, content) } };
    }),
  );
}

/** Narrows the changes that take a whole file back to one hunk of its diff. A rename or a new mode stays. */
export async function narrowToHunk(git: Git, changes: Change[], path: string, hunk: HunkRange): Promise<Change[]> {
  const newer = changes.find(({ name }) => name === toRaw(path))?.from;
  const older = changes.find(({ to }) => to)?.to;
  // The one hunk of a new or deleted file, or of a link, is the whole of it.
  if (!newer || !older || newer.mode === MODES.link || older.mode === MODES.link) return changes;
  const [newLines = [], oldLines = []] = (await readBlobs(git, [newer.id, older.id])).map(
    (blob) => blob.toString('latin1').match(/[^\n]*\n|[^\n]+/g) ?? [],
  );
  const [from, to] = [linesAbove(hunk.before), linesAbove(hunk.after)];
  if (from < 0 || to < 0 || from + hunk.before.lines > oldLines.length || to + hunk.after.lines > newLines.length) {
    throw new Error(`${path} has no such hunk.`);
  }
  const restored = oldLines.slice(from, from + hunk.before.lines);
  const text = [newLines.slice(0, to), restored, newLines.slice(to + hunk.after.lines)].flat().join('');
  const id = await writeBlob(git, Buffer.from(text, 'latin1'));
  return [{ name: toRaw(path), from: newer, to: { mode: newer.mode, id } }];
}
