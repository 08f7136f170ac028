import { MessageSquarePlus } from 'lucide-react';
import { Fragment, memo, type ReactNode } from 'react';
import type { DiffLine } from '../../../shared/diff-lines.ts';
import { clip } from '../../../shared/text.ts';
import { Revealed } from '../../ui/revealed.tsx';
import '../../ui/syntax.css';
import { addComment } from '../comments/drafts.ts';
import { anchorAt, nameLine } from '../comments/notes.ts';
import { cutInto, type Span, syntaxSpans, wordSpans } from './highlight.ts';
import type { Row } from './rows.ts';

const MAX_LINE_CHARS = 5000;
const MAX_MARKS = 50;
const TINTS: Record<string, string> = { '+': 'bg-good/8', '-': 'bg-bad/8', '\\': 'text-muted' };

interface LineRowProps {
  runId: number;
  row: Extract<Row, { kind: 'line' }>;
  canComment: boolean;
  /** What is being looked for, and the line that is shown for it. */
  sought: RegExp | undefined;
  found: DiffLine | undefined;
}

function Code({ line, row, sought, found }: LineRowProps & { line: DiffLine }): ReactNode {
  const text = clip(line.text, MAX_LINE_CHARS).replace(/\r$/, '␍');
  const className = line === found ? 'bg-ask! text-window!' : 'bg-selection! text-ink!';
  const marks = [...(sought ? text.matchAll(sought).take(MAX_MARKS) : [])].map(
    ({ index, 0: match }): Span => ({ start: index, end: index + match.length, className }),
  );
  const spans = [...syntaxSpans(row.file.path, line, row.among), ...wordSpans(line, row.among), ...marks];
  return cutInto(text, spans).map((piece, at) => (
    <span key={at} className={piece.className}>
      <Revealed text={piece.text} />
    </span>
  ));
}

function Cell({ numbers, ...props }: LineRowProps & { line: DiffLine; numbers: (number | undefined)[] }): ReactNode {
  const { runId, row, line, canComment } = props;
  const gutter = 'flex shrink-0 items-start pr-1.5 text-right text-muted select-none';
  const content = (
    <>
      <MessageSquarePlus
        size={13}
        className="invisible mt-0.5 ml-1 text-busy group-focus:visible group-hover:visible"
      />
      {numbers.map((number, at) => (
        <span key={at} className="w-9">
          {number}
        </span>
      ))}
    </>
  );
  const comment = (): void => addComment(runId, row.file, anchorAt(line, row.among));
  return (
    <div className={`flex min-w-0 flex-1 ${TINTS[line.sign] ?? ''}`}>
      {canComment && line.sign !== '\\' ? (
        <button
          type="button"
          aria-label={`Comment on ${nameLine(line)}`}
          className={`group ${gutter}`}
          onClick={comment}
        >
          {content}
        </button>
      ) : (
        <span className={gutter}>{content}</span>
      )}
      <span className="w-4 shrink-0 text-center select-none">{line.sign}</span>
      <span className="min-w-0 flex-1 pr-2 whitespace-pre-wrap tab-4 wrap-anywhere">
        <Code {...props} />
      </span>
    </div>
  );
}

export const LineRow = memo(function LineRow(props: LineRowProps): ReactNode {
  const { cells } = props.row;
  const numbersOf = ({ before, after }: DiffLine, side: number): (number | undefined)[] =>
    cells.length === 1 ? [before, after] : [side === 0 ? before : after];
  return (
    <div className="flex min-h-4.5 divide-x bg-panel font-mono text-xs/4.5">
      {cells.map((line, side) => (
        <Fragment key={side}>
          {line ? <Cell {...props} line={line} numbers={numbersOf(line, side)} /> : <div className="flex-1 bg-well" />}
        </Fragment>
      ))}
    </div>
  );
});
