import { ChevronDown } from 'lucide-react';
import { type ReactNode, useRef } from 'react';
import type { RunSummary } from '../../../shared/run.ts';
import { call } from '../../host/connection.ts';
import { Button } from '../../ui/button.tsx';
import { counted } from '../../ui/format.ts';
import { ErrorText } from '../../ui/text.tsx';
import { announce } from '../../ui/toasts.tsx';
import { useAction } from '../../ui/use-action.ts';
import type { DiffFile } from '../diff/model.ts';
import { noteTexts, removeNotes, reviewKey } from './drafts.ts';
import { canComment, type Note, notesMessage } from './notes.ts';

interface SendBarProps {
  run: RunSummary;
  notes: Note[];
  files: DiffFile[];
  onShow(note: Note): void;
}

/** Sends the comments and the chosen findings as one message. */
export function SendBar({ run, notes, files, onShow }: SendBarProps): ReactNode {
  const { id } = run;
  const { byId } = noteTexts.use(reviewKey(id));
  const { busy, error, run: act } = useAction();
  const shown = useRef(-1);
  if (notes.length === 0) return null;
  const ready = notes.map((note) => ({ ...note, text: byId[note.id] ?? '' })).filter(({ text }) => text.trim() !== '');
  const unchosen = notes.filter((note) => note.finding && byId[note.id] === undefined).length;
  const canSend = ready.length > 0 && !busy && canComment(run);

  async function send(): Promise<void> {
    await call('runs.send', { id, prompt: notesMessage(ready, files) });
    removeNotes(id, ready);
    announce(`Your review is the next message to #${id}.`);
  }
  function showNext(): void {
    shown.current = (shown.current + 1) % notes.length;
    const next = notes[shown.current];
    if (next) onShow(next);
  }
  return (
    <div className="shrink-0 space-y-1.5 border-t bg-panel p-2">
      {error && <ErrorText>Not sent. {error}</ErrorText>}
      <div className="flex flex-wrap items-center justify-end gap-2">
        <Button look="quiet" onClick={showNext}>
          <ChevronDown size={13} />
          Next comment
        </Button>
        <span className="flex-1 text-xs whitespace-nowrap text-muted">{unchosen > 0 && `${unchosen} not chosen`}</span>
        <Button look="primary" aria-disabled={!canSend} onClick={() => canSend && act(send)}>
          Send {ready.length === 0 ? 'comments' : counted(ready.length, 'comment')}
        </Button>
      </div>
    </div>
  );
}
