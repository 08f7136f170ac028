import type { Code, Nodes, Parents, Table } from 'mdast';
import remarkGfm from 'remark-gfm';
import remarkParse from 'remark-parse';
import { unified } from 'unified';
import { CELL_WIDTHS } from '../cell-widths.ts';
import { type Line, type Span, span, splitText, type Tone } from './line.ts';
import { isTangled } from './tangled.ts';

/** One tilde is far more often a home folder than a strike. */
const PARSER = unified().use(remarkParse).use(remarkGfm, { singleTilde: false });
/** Text without these, such as a flood of log lines, is spared the parser. */
const MARKUP = /[*_`[|]|~~|^ *(?:[#>]|[-+] |---)/m;
const FENCE = /^ *(`{3,}(?!.*`)|~{3,})/;
const ENCLOSING_TONES = { strong: 'strong', emphasis: 'emphasis', delete: 'struck' } as const;
/** Cells. A wider column would wrap in any pane, so padding it only adds rows. */
const WIDEST_COLUMN = 40;

function closes(line: string, fence: string): boolean {
  return /^(`+|~+)$/.test(line.trim()) && line.trim().startsWith(fence);
}

/** The fence of the code block that is still open at the end of `text`, given the one open at its start. */
export function fenceAfter(text: string, open: string | undefined): string | undefined {
  let fence = open;
  for (const line of text.split('\n')) {
    if (fence === undefined) fence = FENCE.exec(line)?.[1];
    else if (closes(line, fence)) fence = undefined;
  }
  return fence;
}

function rangeOf({ position }: Nodes): [number, number] {
  return [position?.start.offset ?? 0, position?.end.offset ?? 0];
}

function widthOf(spans: Span[]): number {
  const characters = spans.flatMap(({ text }) => [...text]);
  return characters.reduce((sum, each) => sum + CELL_WIDTHS.wcwidth(each.codePointAt(0) ?? 0), 0);
}

/**
 * Styles the source where it stands, rather than printing the parsed tree: an agent's line breaks and indents stay,
 * and an entity such as `&#27;` never becomes a control character.
 */
class Styler {
  readonly #source: string;
  /** What is shown for each code unit of the source. */
  readonly #shown: Span[][];

  constructor(source: string, tone: Tone) {
    this.#source = source;
    this.#shown = source.split('').map((unit) => [span(tone, unit)]);
    this.#style(PARSER.parse(source));
  }

  lines(): Line[] {
    const lines: Line[] = [[]];
    for (const { text, tone } of this.#shown.flat()) {
      const last = lines.at(-1)?.at(-1);
      if (text === '\n') lines.push([]);
      else if (last?.tone === tone) last.text += text;
      else lines.at(-1)?.push(span(tone, text));
    }
    return lines;
  }

  #colour(start: number, end: number, tone: Tone): void {
    for (const each of this.#shown.slice(start, end).flat()) each.tone = tone;
  }

  #replace(start: number, end: number, ...spans: Span[]): void {
    this.#shown.fill([], start, end);
    if (start < end) this.#shown[start] = spans;
  }

  /** Shows only what is between a node's marks. Returns where that ends, or nothing if the node is empty. */
  #unwrap(node: Parents, tone: Tone): number | undefined {
    const [start, end] = rangeOf(node);
    const [first, last] = [node.children.at(0), node.children.at(-1)];
    if (!first || !last) return undefined;
    this.#colour(start, end, tone);
    this.#replace(start, rangeOf(first)[0]);
    this.#replace(rangeOf(last)[1], end);
    return rangeOf(last)[1];
  }

  #style(node: Nodes): void {
    const [start, end] = rangeOf(node);
    const text = this.#source.slice(start, end);
    switch (node.type) {
      case 'strong':
      case 'emphasis':
      case 'delete':
        this.#unwrap(node, ENCLOSING_TONES[node.type]);
        break;
      case 'heading':
        if (text.startsWith('#')) this.#unwrap(node, 'strong');
        break;
      case 'link': {
        // The address stays in sight, since the words may say anything.
        const wordsEnd = text.startsWith('[') ? this.#unwrap(node, 'link') : undefined;
        if (wordsEnd)
          this.#replace(
            wordsEnd,
            end,
            span('muted', ` ${this.#source.slice(wordsEnd + 1, end)}`.replaceAll('\n', ' ')),
          );
        break;
      }
      case 'inlineCode': {
        const ticks = text.search(/[^`]/);
        this.#colour(start, end, 'code');
        this.#replace(start, start + ticks);
        this.#replace(end - ticks, end);
        break;
      }
      case 'code':
        this.#styleCode(node);
        break;
      case 'listItem': {
        const box = node.checked === null ? undefined : /^\S+ +\[.\]/.exec(text)?.[0];
        if (box) this.#replace(start, start + box.length, span('muted', node.checked ? '☑' : '☐'));
        else if (/^[-*+] /.test(text)) this.#replace(start, start + 1, span('muted', '•'));
        break;
      }
      case 'blockquote':
        for (const { index, 0: marks } of text.matchAll(/^[ >]*>/gm))
          this.#replace(start + index, start + index + marks.length, span('muted', marks.replaceAll('>', '│')));
        break;
      case 'thematicBreak':
        this.#replace(start, end, span('muted', '─'.repeat(24)));
        break;
      case 'table':
        for (const cell of node.children[0]?.children ?? []) this.#colour(...rangeOf(cell), 'strong');
        break;
    }
    if ('children' in node) for (const child of node.children) this.#style(child);
    if (node.type === 'table') this.#layOut(node);
  }

  #styleCode(node: Code): void {
    const [start, end] = rangeOf(node);
    const [first = '', ...rest] = this.#source.slice(start, end).split('\n');
    const fence = FENCE.exec(first)?.[1];
    if (!fence) return;
    this.#colour(start, end, 'code');
    const lineStart =
      start - (/(?<=^|\n) *$/.exec(this.#source.slice(Math.max(0, start - 80), start))?.[0].length ?? 0);
    this.#replace(lineStart, Math.min(end, start + first.length + 1));
    const last = rest.at(-1);
    if (last !== undefined && closes(last, fence)) this.#replace(end - last.length - 1, end);
  }

  #layOut(table: Table): void {
    const rows = table.children.map((row) =>
      row.children.map(({ children }) => children.flatMap((child) => this.#shown.slice(...rangeOf(child)).flat())),
    );
    const widths = (rows[0] ?? []).map((_, column) =>
      Math.min(WIDEST_COLUMN, Math.max(...rows.map((row) => widthOf(row[column] ?? [])))),
    );
    const drawn = rows.flatMap((row, index) => [
      ...(index > 0 ? [span('plain', '\n')] : []),
      ...row.flatMap((cell, column) => {
        const padding = ' '.repeat(Math.max(0, (widths[column] ?? 0) - widthOf(cell)));
        return column === row.length - 1 ? cell : [...cell, span('muted', `${padding} │ `)];
      }),
    ]);
    const [start, end] = rangeOf(table);
    this.#replace(start, end);
    this.#shown[start] = drawn;
  }
}

function styledLines(lines: string[], tone: Tone): Line[] {
  const source = lines.join('\n');
  const plain = (): Line[] => lines.map((line) => [span(tone, line)]);
  if (!MARKUP.test(source) || isTangled(source)) return plain();
  try {
    return new Styler(source, tone).lines();
  } catch (error) {
    // Deeply nested emphasis overflows the parser's stack.
    if (error instanceof RangeError) return plain();
    throw error;
  }
}

/** Cuts where a blank line and then an unindented one, outside any code block, show that a new block begins. */
function blocksOf(lines: string[]): string[][] {
  const blocks: string[][] = [[]];
  let fence: string | undefined;
  for (const [index, line] of lines.entries()) {
    if (fence === undefined && lines[index - 1] === '' && /^\S/.test(line)) blocks.push([]);
    blocks.at(-1)?.push(line);
    fence = fenceAfter(line, fence);
  }
  return blocks;
}

/** A text that streams is drawn again at each word, and only its last block is new each time. */
const finishedBlocks = new Map<string, Line[]>();
const MOST_FINISHED = 200;

function styledBlocks(lines: string[], tone: Tone): Line[] {
  return blocksOf(lines).flatMap((block, index, { length }) => {
    if (index === length - 1) return styledLines(block, tone);
    const key = [tone, ...block].join('\n');
    const styled = finishedBlocks.get(key) ?? styledLines(block, tone);
    if (finishedBlocks.size >= MOST_FINISHED) finishedBlocks.clear();
    finishedBlocks.set(key, styled);
    return styled;
  });
}

/** Markdown as a pane's lines. `fence` is that of a code block which began before this text. */
export function markdownLines(text: string, tone: Tone, fence?: string): Line[] {
  const lines = splitText(text);
  if (fence === undefined) return styledBlocks(lines, tone);
  const closing = lines.findIndex((line) => closes(line, fence));
  const code = (closing < 0 ? lines : lines.slice(0, closing)).map((line) => [span('code', line)]);
  return closing < 0 ? code : [...code, ...styledBlocks(lines.slice(closing + 1), tone)];
}
