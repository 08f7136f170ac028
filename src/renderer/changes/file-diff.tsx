import { MessageSquarePlus } from 'lucide-react';
import { type ReactNode, useMemo, useState } from 'react';
import type { ChangedFile, ChangeSet } from '../../shared/changes.ts';
import type { RunSummary } from '../../shared/run.ts';
import { clip } from '../../shared/text.ts';
import { call } from '../host/connection.ts';
import { useFetched } from '../host/use-fetched.ts';
import { Button } from '../ui/button.tsx';
import { useKept } from '../ui/kept.ts';
import { Revealed } from '../ui/revealed.tsx';
import { ErrorText } from '../ui/text.tsx';
import { CommentBox } from './comment-box.tsx';
import { commentDrafts, commentKey } from './comment-drafts.ts';
import { type DiffLine, nameLine, parseDiff } from './diff-lines.ts';

const PAGE_LINES = 500;
const MAX_LINE_CHARS = 5000;
const GUTTER = 'grid w-22 shrink-0 grid-cols-[16px_1fr_1fr] items-start pr-1.5 text-right text-muted select-none';
const TINTS: Record<string, string> = {
  '+': 'bg-good/10',
  '-': 'bg-bad/10',
  '@': 'bg-well text-muted',
  '\\': 'text-muted',
};

function Line({ line, onComment }: { line: DiffLine; onComment?(): void }): ReactNode {
  const { sign, text, before, after } = line;
  const numbers = (
    <>
      <MessageSquarePlus
        size={13}
        className="invisible mt-0.5 ml-1 text-busy group-focus:visible group-hover:visible"
      />
      <span>{before}</span>
      <span>{after}</span>
    </>
  );
  return (
    <div className={`flex ${TINTS[sign] ?? ''}`}>
      {onComment && (before ?? after) ? (
        <button
          type="button"
          aria-label={`Comment on ${nameLine(line)}`}
          className={`group ${GUTTER}`}
          onClick={onComment}
        >
          {numbers}
        </button>
      ) : (
        <span className={GUTTER}>{numbers}</span>
      )}
      <span className="w-4 shrink-0 text-center select-none">{sign === '@' ? '' : sign}</span>
      <span className="min-w-0 flex-1 pr-2 whitespace-pre-wrap tab-4 wrap-anywhere">
        <Revealed text={clip(text, MAX_LINE_CHARS).replace(/\r$/, '␍')} />
      </span>
    </div>
  );
}

export function FileDiff({ run, set, file }: { run: RunSummary; set: ChangeSet; file: ChangedFile }): ReactNode {
  const { path } = file;
  const { value: diff, error } = useFetched({ id: run.id, turn: set.turn, path }, (ref) => call('changes.diff', ref), {
    version: set.tree,
  });
  const lines = useMemo(() => parseDiff(diff ?? ''), [diff]);
  const key = commentKey(run.id, set.turn, path);
  const [count, setCount] = useKept(`diff lines ${key}`, PAGE_LINES);
  const comment = commentDrafts.use(key).place;
  const [justOpened, setJustOpened] = useState(false);
  function openComment(at: number, line: DiffLine): void {
    setJustOpened(true);
    commentDrafts.edit(key, { place: { at, line } });
  }
  const canComment = !run.worktree || run.worktree.state === 'open';
  const rows = lines
    .slice(0, count)
    .map((line, at) => <Line key={at} line={line} onComment={canComment ? () => openComment(at, line) : undefined} />);
  if (comment) {
    const box = (
      <CommentBox key="comment" runId={run.id} path={path} line={comment.line} draftKey={key} justOpened={justOpened} />
    );
    rows.splice(comment.at + 1, 0, box);
  }
  return (
    <div className="border-t">
      {error && <ErrorText>{error}</ErrorText>}
      <div className="font-mono text-xs/4.5">{rows}</div>
      {lines.length > count && (
        <Button look="quiet" className="w-full" onClick={() => setCount(count + PAGE_LINES)}>
          Show more of the other {lines.length - count} lines
        </Button>
      )}
      {file.cut && lines.length <= count && (
        <p className="bg-ask-wash px-2.5 py-1.5 text-ask">
          This diff is too large to show in full. Open the file to see the rest.
        </p>
      )}
    </div>
  );
}
