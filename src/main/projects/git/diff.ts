import type { ChangedFile } from '../../../shared/changes.ts';
import type { Git } from './git.ts';

export const DIFF_TREE = ['diff-tree', '-r', '--no-ext-diff', '--no-textconv', '--ignore-submodules=dirty'];
const MAX_FILES = 2000;
const MAX_FILE_BYTES = 256 * 1024;
const MAX_TOTAL_BYTES = 4 * 1024 * 1024;
const KINDS: Record<string, ChangedFile['kind']> = { A: 'added', D: 'deleted', R: 'renamed' };
const FILE_HEADER = '\ndiff --git ';

export interface Difference {
  files: ChangedFile[];
  /** For each file, its hunks. */
  diffs: string[];
  unlisted: number;
}

interface Entry {
  file: ChangedFile;
  /** A file that became a link, or the reverse, is printed as a deletion and an addition. */
  sections: number;
}

export function pathsBetween(git: Git, before: string, after: string): Promise<string[]> {
  return git.fields([...DIFF_TREE, '--name-only', '-z', before, after]);
}

export async function diffTrees(
  git: Git,
  before: string,
  after: string,
  paths: string[] = [],
  { renames = true } = {},
): Promise<Difference> {
  const result: Difference = { files: [], diffs: [], unlisted: 0 };
  if (before === after) return result;
  const pairing = renames ? '--find-renames' : '--no-renames';
  const command = ['-c', 'core.bigFileThreshold=8m', ...DIFF_TREE, pairing, '-z', '--raw', '--numstat'];
  const output = await git.bytes([...command, '--patch', before, after, '--', ...paths]);
  // An empty field ends the list of files, and the patch follows.
  const split = output.indexOf('\0\0');
  const entries = parseEntries(output.toString('utf8', 0, split).split('\0'));
  const sections = sectionsOf(output.subarray(split + 2));
  let room = MAX_TOTAL_BYTES;
  for (const { file, sections: count } of entries.slice(0, MAX_FILES)) {
    const hunks = Buffer.concat([...sections.take(count)].map(hunksOf));
    const allowed = Math.min(MAX_FILE_BYTES, room);
    const cut = hunks.length > allowed;
    const kept = cut ? hunks.subarray(0, hunks.lastIndexOf('\n', allowed) + 1) : hunks;
    room = Math.max(0, room - kept.length);
    result.files.push({ ...file, cut });
    result.diffs.push(kept.toString());
  }
  return { ...result, unlisted: entries.length - result.files.length };
}

/** First comes a raw record for each file, and then the line counts of each in the same order. */
function parseEntries(fields: string[]): Entry[] {
  const entries: Entry[] = [];
  let at = 0;
  const next = (): string => fields[at++] ?? '';
  while (fields[at]?.startsWith(':')) {
    const [oldMode, newMode, , , status = ''] = next().slice(1).split(' ');
    const kind = KINDS[status.charAt(0)] ?? 'modified';
    const from = kind === 'renamed' ? next() : undefined;
    const mode = oldMode !== newMode && kind !== 'added' && kind !== 'deleted' ? `${oldMode} → ${newMode}` : undefined;
    const only = kind === 'added' ? newMode : kind === 'deleted' ? oldMode : undefined;
    const ownMode = only === '100644' ? undefined : only;
    const file = { path: next(), from, kind, mode, ownMode, binary: false, additions: 0, deletions: 0, cut: false };
    entries.push({ file, sections: status === 'T' ? 2 : 1 });
  }
  for (const { file } of entries) {
    const [additions, deletions] = next().split('\t');
    if (file.kind === 'renamed') at += 2;
    if (additions === '-') file.binary = true;
    else Object.assign(file, { additions: Number(additions), deletions: Number(deletions) });
  }
  return entries;
}

/** Each line of a file's content has a prefix, so none can pass for a header. */
function sectionsOf(patch: Buffer): IteratorObject<Buffer> {
  const sections: Buffer[] = [];
  for (let start = 0; start < patch.length; ) {
    const end = patch.indexOf(FILE_HEADER, start) + 1 || patch.length;
    sections.push(patch.subarray(start, end));
    start = end;
  }
  return sections.values();
}

function hunksOf(section: Buffer): Buffer {
  return section.subarray(section.indexOf('\n@@ ') + 1 || section.length);
}
