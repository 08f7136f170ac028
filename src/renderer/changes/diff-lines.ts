import { clip } from '../../shared/text.ts';

export interface DiffLine {
  /** `@` starts a hunk, and `\` is git's remark on the line above. */
  sign: string;
  text: string;
  /** Its number before and after the change, where it has one. */
  before?: number;
  after?: number;
}

export function parseDiff(diff: string): DiffLine[] {
  let [before, after] = [0, 0];
  return diff
    .split('\n')
    .filter((line) => line !== '')
    .map((line) => {
      const hunk = /^@@ -(\d+)\S* \+(\d+)/.exec(line);
      if (hunk) [before, after] = [Number(hunk[1]), Number(hunk[2])];
      const sign = line.charAt(0);
      return {
        sign,
        text: hunk ? line : line.slice(1),
        before: sign === ' ' || sign === '-' ? before++ : undefined,
        after: sign === ' ' || sign === '+' ? after++ : undefined,
      };
    });
}

export function nameLine({ before, after }: DiffLine): string {
  return after === undefined ? `removed line ${before}` : `line ${after}`;
}

/** The line is quoted, since its number may have moved by the time the agent reads this. */
export function commentMessage(path: string, line: DiffLine, comment: string): string {
  const place = `${path} (from the top of the repository), ${nameLine(line)}`;
  return `A review comment on ${place}:\n> ${clip(line.text.trimEnd(), 500)}\n\n${comment}`;
}
