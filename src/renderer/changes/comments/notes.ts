import type { DiffLine } from '../../../shared/diff-lines.ts';
import type { RunSummary } from '../../../shared/run.ts';
import { isLeased } from '../../../shared/target.ts';
import { clip } from '../../../shared/text.ts';
import type { DiffFile } from '../diff/model.ts';

/** Enough of a line to find it again once the diff has moved on. */
export interface Anchor extends Pick<DiffLine, 'before' | 'after'> {
  /** Unknown for a finding on a line that was not in the diff. */
  text?: string;
  neighbours?: (string | undefined)[];
}

/** A person's comment or a reviewer's finding, with its place. */
export interface Note {
  id: string;
  path: string;
  /** The change set in which it was written. A finding has none. */
  turn?: number;
  anchor: Anchor;
  /** A comment's text is a draft of its own, so that typing does not lay out the diff again. */
  finding?: { text: string; by: string; reviewerId: number };
}

export function canComment(run: RunSummary): boolean {
  return !isLeased(run) && (!run.worktree || run.worktree.state === 'open');
}

function neighboursOf(at: number, lines: DiffLine[]): (string | undefined)[] {
  return [lines[at - 1]?.text, lines[at + 1]?.text];
}

export function anchorAt(line: DiffLine, among: DiffLine[]): Anchor {
  const { before, after, text } = line;
  return { before, after, text, neighbours: neighboursOf(among.indexOf(line), among) };
}

/** The line that says the same: of several, the one with the same neighbours, and then the nearest. */
export function locate(anchor: Anchor, lines: DiffLine[]): DiffLine | undefined {
  const side = anchor.after === undefined ? 'before' : 'after';
  if (anchor.text === undefined) return lines.find((line) => line[side] === anchor[side]);
  const candidates = lines.flatMap((line, at) => {
    if (line.text !== anchor.text || line[side] === undefined) return [];
    const shared = neighboursOf(at, lines).filter((text, which) => text === anchor.neighbours?.[which]).length;
    return { line, shared: anchor.neighbours ? shared : 0, distance: Math.abs(line[side] - (anchor[side] ?? 0)) };
  });
  return candidates.sort((a, b) => b.shared - a.shared || a.distance - b.distance)[0]?.line;
}

function lineOf({ anchor }: Note, { hunks }: DiffFile): DiffLine | undefined {
  return locate(
    anchor,
    hunks.flatMap(({ lines }) => lines),
  );
}

/** A finding belongs to the latest turn that shows its line. */
export function fileOf(note: Note, files: DiffFile[]): DiffFile | undefined {
  const { path, turn } = note;
  const own = files.filter(
    (file) => (file.path === path || file.from === path) && (turn ?? file.set.turn) === file.set.turn,
  );
  return own.findLast((file) => lineOf(note, file)) ?? own.at(-1);
}

export function nameLine({ before, after }: Anchor): string {
  return after === undefined ? `removed line ${before}` : `line ${after}`;
}

/** Each line is quoted, since its number may have moved by the time the agent reads this. */
export function notesMessage(notes: (Note & { text: string })[], files: DiffFile[]): string {
  const items = notes.map((note) => {
    const { anchor, finding, text } = note;
    const file = fileOf(note, files);
    const place = `${file?.path ?? note.path}, ${nameLine((file && lineOf(note, file)) ?? anchor)}`;
    const quote = anchor.text === undefined ? '' : `\n> ${clip(anchor.text.trimEnd(), 500)}`;
    return `${place}${finding ? ` (found by ${finding.by}, a reviewing agent)` : ''}:${quote}\n\n${text.trim()}`;
  });
  const heading = notes.length === 1 ? 'A review comment' : `${notes.length} review comments`;
  return [`${heading}. Paths are from the top of the repository.`, ...items].join('\n\n');
}
