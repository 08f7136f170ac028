import type { KeyboardEvent, ReactNode } from 'react';
import { call } from '../host/connection.ts';
import { Button } from '../ui/button.tsx';
import { sendOnEnter } from '../ui/shortcut.ts';
import { ErrorText } from '../ui/text.tsx';
import { announce } from '../ui/toasts.tsx';
import { useAction } from '../ui/use-action.ts';
import { commentDrafts } from './comment-drafts.ts';
import { commentMessage, type DiffLine, nameLine } from './diff-lines.ts';

interface CommentBoxProps {
  runId: number;
  path: string;
  line: DiffLine;
  draftKey: string;
  /** False for a comment that was left open earlier, which must not draw the page to it. */
  justOpened: boolean;
}

export function CommentBox({ runId, path, line, draftKey, justOpened }: CommentBoxProps): ReactNode {
  const { text } = commentDrafts.use(draftKey);
  const onClose = (): void => commentDrafts.clear(draftKey);
  const { busy, error, run } = useAction();

  function send(): void {
    if (busy || text.trim() === '') return;
    run(async () => {
      await call('runs.send', { id: runId, prompt: commentMessage(path, line, text) });
      announce(`Your comment is the next message to #${runId}.`);
      onClose();
    });
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (event.key === 'Escape') onClose();
    else sendOnEnter(event, send);
  }

  return (
    <div className="space-y-1.5 border-y bg-well p-2 font-sans text-sm">
      <textarea
        // biome-ignore lint/a11y/noAutofocus: the person has just asked to write here
        autoFocus={justOpened}
        aria-label={`Your comment on ${nameLine(line)}`}
        placeholder="What should the agent change here?"
        className="field block field-sizing-content max-h-40 min-h-14 resize-none"
        value={text}
        onChange={({ target }) => commentDrafts.edit(draftKey, { text: target.value })}
        onKeyDown={onKeyDown}
      />
      {error && <ErrorText>Not sent. {error}</ErrorText>}
      <div className="flex justify-end gap-2">
        <Button onClick={onClose}>Cancel</Button>
        <Button look="primary" aria-disabled={busy || text.trim() === ''} onClick={send}>
          Send to the agent
        </Button>
      </div>
    </div>
  );
}
