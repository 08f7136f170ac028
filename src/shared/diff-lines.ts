import type { HunkRange } from './undo.ts';

export interface DiffLine {
  /** `+`, `-` or a space. `\` is git's remark on the line above. */
  sign: string;
  text: string;
  /** Its number before and after the change, where it has one. */
  before?: number;
  after?: number;
}

export interface Hunk extends HunkRange {
  /** The whole `@@` line. */
  header: string;
  lines: DiffLine[];
}

const HEADER = /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))?/;

/** For the hunks of one file. What comes before the first is passed over. */
export function parseHunks(diff: string): Hunk[] {
  const hunks: Hunk[] = [];
  let [before, after] = [0, 0];
  for (const line of diff.split('\n')) {
    const sign = line.charAt(0);
    const numbers = sign === '@' ? HEADER.exec(line) : null;
    if (numbers) {
      [before, after] = [Number(numbers[1]), Number(numbers[3])];
      hunks.push({
        header: line,
        before: { start: before, lines: Number(numbers[2] ?? 1) },
        after: { start: after, lines: Number(numbers[4] ?? 1) },
        lines: [],
      });
    } else if (line !== '') {
      hunks.at(-1)?.lines.push({
        sign,
        text: line.slice(1),
        before: sign === ' ' || sign === '-' ? before++ : undefined,
        after: sign === ' ' || sign === '+' ? after++ : undefined,
      });
    }
  }
  return hunks;
}

/** How many lines come before a range. An empty one is numbered by the line above it. */
export function linesAbove({ start, lines }: HunkRange['before']): number {
  return lines === 0 ? start : start - 1;
}
