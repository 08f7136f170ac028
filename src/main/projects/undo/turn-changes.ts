import { isAbsolute, relative, resolve, sep } from 'node:path';
import { nameFiles } from '../../../shared/changes.ts';
import type { RunEvent } from '../../../shared/event.ts';
import type { Checkpoint } from '../checkpoints/checkpoint-store.ts';
import { type Change, changesBetween } from '../git/blobs.ts';
import type { CheckoutFiles } from '../git/checkout.ts';
import { storedFormsAmong } from '../git/filters.ts';
import { LARGE_FILE_BYTES } from '../git/snapshot.ts';
import { toText } from '../git/status.ts';

export interface Turn {
  turn: number;
  before: Checkpoint;
  after: Checkpoint;
}

/** The changes that take a turn back, and sentences on what they leave as it is. */
export interface Reversal {
  changes: Change[];
  cannotRestore: string[];
}

/** Whether a path is one of these, or lies in a folder among them. */
function among(places: string[]): (path: string) => boolean {
  const all = new Set(places.map((place) => place.replace(/\/$/, '')));
  return (path) => all.has(path) || [...path.matchAll(/\//g)].some(({ index }) => all.has(path.slice(0, index)));
}

function sentence(what: string, paths: string[]): string[] {
  return paths.length > 0 ? [`${what}: ${nameFiles(paths)}.`] : [];
}

export function changedLargeFiles({ before, after }: Turn): string[] {
  const [was, is] = [before, after].map(({ large }) => new Map(large.map(({ path, stamp }) => [path, stamp])));
  const paths = new Set([...before.large, ...after.large].map(({ path }) => path));
  return [...paths].filter((path) => was?.get(path) !== is?.get(path));
}

/** A file is taken back only if both checkpoints truly show it. One that they merely lack may be a person's. */
export async function reverseTurn(files: CheckoutFiles, turn: Turn): Promise<Reversal> {
  const { before, after } = turn;
  const all = await changesBetween(files.git, after.tree, before.tree, after.paths);
  const uncovered = after.noLongerIgnored ?? [];
  const repositories = after.inner.filter((path) => !before.inner.includes(path));
  const stored = await storedFormsAmong(files, all);
  const wasIgnored = among(uncovered);
  const isUnknown = among([...[...before.large, ...after.large].map(({ path }) => path), ...repositories, ...stored]);
  const changes = all.filter(({ name, to }) => !isUnknown(toText(name)) && (to !== null || !wasIgnored(toText(name))));
  const moved = `The commits and branch changes of turn ${turn.turn} stay. Their files are undone as uncommitted changes.`;
  return {
    changes,
    cannotRestore: [
      ...sentence(`Over ${LARGE_FILE_BYTES / 2 ** 20} MB, and so in no checkpoint`, changedLargeFiles(turn)),
      ...sentence('Ignored by Git before the turn, and so in no checkpoint', uncovered),
      ...sentence('Kept only as a Git filter stores them', stored),
      ...sentence('Repositories that the turn added stay', repositories),
      ...(before.head === after.head ? [] : [moved]),
      ...before.problems,
      ...after.problems,
    ],
  };
}

/** The files that edit tools changed: from the top of the checkout, or absolute if they lie outside it. */
export function namedByEditTools(events: RunEvent[], cwd: string, root: string): Set<string> {
  const failed = new Set(
    events.flatMap((event) => (event.type === 'tool-result' && event.status !== 'ok' ? event.id : [])),
  );
  const paths = events.flatMap((event) =>
    event.type === 'diff' && !failed.has(event.id)
      ? event.changes.flatMap(({ path, movedTo }) => [path, movedTo ?? path])
      : [],
  );
  return new Set(
    paths.map((path) => {
      const inside = relative(root, resolve(cwd, path));
      return inside.split(sep)[0] === '..' || isAbsolute(inside) ? path : inside.replaceAll(sep, '/');
    }),
  );
}

/** Says which of the files that edit tools named neither checkpoint has. */
export async function editsOutOfReach({ git }: CheckoutFiles, turn: Turn, named: Set<string>): Promise<string[]> {
  const outside = [...named].filter((path) => isAbsolute(path));
  const inside = [...named].filter((path) => !isAbsolute(path) && !changedLargeFiles(turn).includes(path));
  const input = inside.map((path) => `./${path}\0`).join('');
  // `git check-ignore` refuses literal pathspecs, and exits with 1 if no path is ignored.
  const env = { GIT_LITERAL_PATHSPECS: '0' };
  const answer = input && (await git.attempt(['check-ignore', '-z', '--stdin'], { input, env })).stdout.toString();
  const ignored = answer.split('\0').flatMap((path) => path.slice(2) || []);
  return [...sentence('Edited, but ignored by Git', ignored), ...sentence('Edited outside the repository', outside)];
}
