import { diffWordsWithSpace } from 'diff';
import { common, createLowlight } from 'lowlight';
import type { DiffLine } from '../../../shared/diff-lines.ts';
import { pairLines } from './model.ts';

/** A part of a line's text, and the class that it gets. */
export interface Span {
  start: number;
  end: number;
  className: string;
}

type Node = ReturnType<typeof lowlight.highlight>['children'][number];

const lowlight = createLowlight(common);
/** Lines are highlighted in blocks as they come into view, so that a long file costs no more than a short one. */
const BLOCK_LINES = 200;
const MAX_LINE_CHARS = 1000;
const MAX_WORD_EDITS = 60;
/** Where less of a line than this stays, marking its words would only be noise. */
const MIN_SHARED = 0.4;
const OTHER_ENDINGS: Record<string, string> = { vue: 'xml', svelte: 'xml', htm: 'xml', jsonl: 'json', jsonc: 'json' };

const syntax = new WeakMap<DiffLine, Span[]>();
const partners = new WeakMap<DiffLine[], Map<DiffLine, DiffLine>>();

function languageOf(path: string): string | undefined {
  const ending = path.toLowerCase().split(/[./]/).at(-1) ?? '';
  return [ending, OTHER_ENDINGS[ending]].find((name) => typeof name === 'string' && lowlight.registered(name));
}

function highlightSide(language: string, lines: DiffLine[]): void {
  const spans = lines.map((): Span[] => []);
  let [row, column] = [0, 0];
  function walk(node: Node, className: string): void {
    if (node.type === 'element')
      for (const child of node.children) walk(child, [node.properties.className].flat().join(' '));
    if (node.type !== 'text') return;
    for (const [at, { length }] of node.value.split('\n').entries()) {
      if (at > 0) [row, column] = [row + 1, 0];
      if (className && length > 0) spans[row]?.push({ start: column, end: column + length, className });
      column += length;
    }
  }
  const source = lines.map(({ text }) => (text.length > MAX_LINE_CHARS ? '' : text)).join('\n');
  for (const node of lowlight.highlight(language, source).children) walk(node, '');
  for (const [at, line] of lines.entries()) syntax.set(line, spans[at] ?? []);
}

/** Each side is read by itself, as only that is code. */
export function syntaxSpans(path: string, line: DiffLine, among: DiffLine[]): Span[] {
  const language = line.sign !== '\\' && !syntax.has(line) && languageOf(path);
  if (language) {
    const start = Math.floor(among.indexOf(line) / BLOCK_LINES) * BLOCK_LINES;
    const block = among.slice(start, start + BLOCK_LINES);
    for (const side of ['before', 'after'] as const)
      highlightSide(
        language,
        block.filter((each) => each[side]),
      );
  }
  return syntax.get(line) ?? [];
}

/** The words in which a line differs from the one that it replaced, or that replaced it. */
export function wordSpans(line: DiffLine, among: DiffLine[]): Span[] {
  if (line.sign !== '+' && line.sign !== '-') return [];
  const known =
    partners.get(among) ??
    new Map(
      pairLines(among).flatMap(([a, b]): [DiffLine, DiffLine][] =>
        a && b
          ? [
              [a, b],
              [b, a],
            ]
          : [],
      ),
    );
  partners.set(among, known);
  const other = known.get(line);
  const longer = Math.max(line.text.length, other?.text.length ?? 0);
  if (!other || longer > MAX_LINE_CHARS) return [];
  const [old, now] = line.sign === '-' ? [line, other] : [other, line];
  const parts = diffWordsWithSpace(old.text, now.text, { maxEditLength: MAX_WORD_EDITS }) ?? [];
  const className = line.sign === '-' ? 'bg-bad/20 text-ink!' : 'bg-good/20 text-ink!';
  const spans: Span[] = [];
  let [start, shared] = [0, 0];
  for (const { value, added, removed } of parts.filter((part) => !(line.sign === '-' ? part.added : part.removed))) {
    if (added || removed) spans.push({ start, end: start + value.length, className });
    else shared += value.length;
    start += value.length;
  }
  return shared / longer < MIN_SHARED ? [] : spans;
}

/** Cuts a text wherever a span starts or ends. */
export function cutInto(text: string, spans: Span[]): { text: string; className: string }[] {
  const cuts = [...new Set([0, ...spans.flatMap(({ start, end }) => [start, end])])]
    .filter((at) => at < text.length)
    .sort((a, b) => a - b);
  return cuts.map((from, at) => ({
    text: text.slice(from, cuts[at + 1]),
    className: spans.flatMap(({ start, end, className }) => (start <= from && from < end ? className : [])).join(' '),
  }));
}
