import { structuredPatch } from 'diff';
import type { FileChange } from '../../shared/approval.ts';

/** Diffing two unrelated large files is quadratic; past this many edits the whole file is shown as replaced. */
const MAX_EDIT_LENGTH = 2000;

/** `null` stands for a file that does not exist. */
export function describeChange(path: string, before: string | null, after: string | null): FileChange {
  const kind = before === null ? 'add' : after === null ? 'delete' : 'update';
  return { path, kind, diff: hunks(before ?? '', after ?? '') };
}

function hunks(before: string, after: string): string {
  const patch = structuredPatch('', '', before, after, '', '', { context: 3, maxEditLength: MAX_EDIT_LENGTH });
  if (patch) {
    return patch.hunks
      .flatMap((hunk) => [`@@ -${hunk.oldStart},${hunk.oldLines} +${hunk.newStart},${hunk.newLines} @@`, ...hunk.lines])
      .join('\n');
  }
  const [removed, added] = [marked('-', before), marked('+', after)];
  return [`@@ -1,${removed.length} +1,${added.length} @@`, ...removed, ...added].join('\n');
}

function marked(sign: string, text: string): string[] {
  if (text === '') return [];
  return text
    .replace(/\n$/, '')
    .split('\n')
    .map((line) => sign + line);
}
