import type { ChangedFile, ChangeSet } from '../../../shared/changes.ts';
import { type DiffLine, type Hunk, linesAbove, parseHunks } from '../../../shared/diff-lines.ts';

/** One file of one change set. */
export interface DiffFile extends ChangedFile {
  key: string;
  set: ChangeSet;
  hunks: Hunk[];
  /** Changes with its diff. */
  stamp: string;
}

/** The unchanged lines between hunks that the person has asked for. */
export interface Context {
  stamp: string;
  /** The whole file after the change. */
  lines: string[];
  /** For the gap above each hunk, and the one below the last: how many lines show at each of its ends. */
  shown: Record<number, number>;
}

/** Lines that follow each other in the file, or a place where some are left out. */
export type Stretch =
  | { kind: 'lines'; lines: DiffLine[] }
  /** `hidden` is `null` at the end of a file that has not been read. */
  | { kind: 'gap'; gap: number; hidden: number | null; hunk?: Hunk };

const GIT_CONTEXT_LINES = 3;

function fileKey(turn: number, path: string): string {
  return `${turn} ${path}`;
}

function checksum(text: string): string {
  let sum = 0;
  for (let at = 0; at < text.length; at++) sum = (Math.imul(sum, 31) + text.charCodeAt(at)) | 0;
  return `${text.length} ${sum}`;
}

/** `known` are the files as last made. One whose diff is the same keeps its hunks, and with them its highlighting. */
export function toDiffFile(set: ChangeSet, file: ChangedFile, diff: string, known: Map<string, DiffFile>): DiffFile {
  const key = fileKey(set.turn, file.path);
  // Where the diff does not tell all, any change to the set may have changed the file.
  const stamp = checksum(`${file.mode}${diff}${file.binary || file.cut ? set.tree : ''}`);
  const earlier = known.get(key);
  return { ...file, key, set, stamp, hunks: earlier?.stamp === stamp ? earlier.hunks : parseHunks(diff) };
}

export function stretchesOf({ hunks, kind, cut, stamp }: DiffFile, given: Context | undefined): Stretch[] {
  const context = given?.stamp === stamp ? given : undefined;
  const stretches: Stretch[] = [];
  let [passed, shift] = [0, 0];
  function addGap(gap: number, end: number | null, hunk?: Hunk): void {
    const size = end === null ? 0 : Math.max(0, end - passed);
    const asked = context?.shown[gap] ?? 0;
    const below = gap === 0 ? 0 : Math.min(asked, size);
    const above = hunk ? Math.min(asked, size - below) : 0;
    const unchanged = (from: number, count: number): Stretch => ({
      kind: 'lines',
      lines: (context?.lines.slice(from, from + count) ?? []).map((text, at) => ({
        ...{ sign: ' ', text },
        ...{ before: from + at + 1 + shift, after: from + at + 1 },
      })),
    });
    const hidden = end === null ? null : size - below - above;
    if (below > 0) stretches.push(unchanged(passed, below));
    if (hunk || hidden !== 0) stretches.push({ kind: 'gap', gap, hidden, hunk });
    if (above > 0) stretches.push(unchanged(passed + size - above, above));
  }
  for (const [at, hunk] of hunks.entries()) {
    addGap(at, linesAbove(hunk.after), hunk);
    stretches.push({ kind: 'lines', lines: hunk.lines });
    passed = linesAbove(hunk.after) + hunk.after.lines;
    shift = linesAbove(hunk.before) + hunk.before.lines - passed;
  }
  const tail = hunks.at(-1)?.lines.slice(-GIT_CONTEXT_LINES) ?? [];
  const mayGoOn = tail.length === GIT_CONTEXT_LINES && tail.every(({ sign }) => sign === ' ');
  if (mayGoOn && !cut && kind !== 'deleted') addGap(hunks.length, context ? context.lines.length : null);
  return stretches;
}

/** A line beside the one that took its place. An unchanged line is on both sides. */
export type Pair = [before: DiffLine | undefined, after: DiffLine | undefined];

export function pairLines(lines: DiffLine[]): Pair[] {
  const pairs: Pair[] = [];
  /** The first removed line that has no partner yet. */
  let waiting = 0;
  for (const line of lines) {
    const partner = pairs[waiting];
    if (line.sign === '-') pairs.push([line, undefined]);
    else if (line.sign === '\\') continue;
    else if (line.sign === '+' && partner) {
      partner[1] = line;
      waiting++;
    } else waiting = pairs.push([line.sign === '+' ? undefined : line, line]);
  }
  const remarks = lines.flatMap((line, at): Pair[] => {
    const above = lines[at - 1]?.sign;
    return line.sign === '\\' ? [[above === '+' ? undefined : line, above === '-' ? undefined : line]] : [];
  });
  return [...pairs, ...remarks];
}
