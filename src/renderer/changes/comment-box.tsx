import { type KeyboardEvent, type ReactNode, useState } from 'react';
import { messageOf } from '../../shared/failure.ts';
import { call } from '../host/connection.ts';
import { Button } from '../ui/button.tsx';
import { ErrorText } from '../ui/text.tsx';
import { announce } from '../ui/toasts.tsx';
import { commentMessage, type DiffLine, nameLine } from './diff-lines.ts';

interface CommentBoxProps {
  runId: number;
  path: string;
  line: DiffLine;
  onClose(): void;
}

export function CommentBox({ runId, path, line, onClose }: CommentBoxProps): ReactNode {
  const [text, setText] = useState('');
  const [sending, setSending] = useState(false);
  const [error, setError] = useState<string>();

  async function send(): Promise<void> {
    if (sending || text.trim() === '') return;
    setSending(true);
    try {
      await call('runs.send', { id: runId, prompt: commentMessage(path, line, text) });
      announce(`Your comment is the next message to #${runId}.`);
      onClose();
    } catch (failure) {
      setError(messageOf(failure));
      setSending(false);
    }
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (event.key === 'Escape') onClose();
    if (event.key !== 'Enter' || event.shiftKey || event.nativeEvent.isComposing) return;
    event.preventDefault();
    void send();
  }

  return (
    <div className="space-y-1.5 border-y bg-well p-2 font-sans text-sm">
      <textarea
        // biome-ignore lint/a11y/noAutofocus: the person has just asked to write here
        autoFocus
        aria-label={`Your comment on ${nameLine(line)}`}
        placeholder="What should the agent change here?"
        className="field block field-sizing-content max-h-40 min-h-14 resize-none"
        value={text}
        onChange={({ target }) => setText(target.value)}
        onKeyDown={onKeyDown}
      />
      {error && <ErrorText>Not sent. {error}</ErrorText>}
      <div className="flex justify-end gap-2">
        <Button onClick={onClose}>Cancel</Button>
        <Button look="primary" aria-disabled={sending || text.trim() === ''} onClick={send}>
          Send to the agent
        </Button>
      </div>
    </div>
  );
}
