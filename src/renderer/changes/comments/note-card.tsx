import { Pencil, X } from 'lucide-react';
import type { KeyboardEvent, ReactNode } from 'react';
import { clip } from '../../../shared/text.ts';
import { Button, IconButton } from '../../ui/button.tsx';
import { Markdown } from '../../ui/markdown.tsx';
import { Revealed } from '../../ui/revealed.tsx';
import { sendOnEnter } from '../../ui/shortcut.ts';
import { editComment, noteTexts, removeNotes, reviewKey, setTexts, useEditing } from './drafts.ts';
import { type Note, nameLine } from './notes.ts';

interface NoteProps {
  runId: number;
  note: Note;
}

/** Only once, or a box that scrolls back into the page would take the focus again. */
function focusIfJustOpened(box: HTMLTextAreaElement | null): void {
  if (!box || !useEditing.getState().wantsFocus) return;
  useEditing.setState({ wantsFocus: false });
  box.focus();
  box.setSelectionRange(box.value.length, box.value.length);
}

function CommentBox({ runId, note, text }: NoteProps & { text: string }): ReactNode {
  function finish(): void {
    editComment(undefined);
    if (text.trim() === '') removeNotes(runId, [note]);
  }
  const onKeyDown = (event: KeyboardEvent): void => (event.key === 'Escape' ? finish() : sendOnEnter(event, finish));
  return (
    <>
      <textarea
        ref={focusIfJustOpened}
        aria-label={`Your comment on ${nameLine(note.anchor)}`}
        placeholder="What should the agent change here?"
        className="field block field-sizing-content max-h-40 min-h-14 resize-none"
        value={text}
        onChange={({ target }) => setTexts(runId, [[note.id, target.value]])}
        onKeyDown={onKeyDown}
      />
      <div className="flex justify-end gap-2">
        <Button isDestructive onClick={() => removeNotes(runId, [note])}>
          Delete
        </Button>
        <Button look="primary" onClick={finish}>
          Keep the comment
        </Button>
      </div>
    </>
  );
}

/** `adrift` if it is not shown under its line. */
export function NoteCard({ runId, note, adrift }: NoteProps & { adrift: boolean }): ReactNode {
  const { id, path, anchor, finding } = note;
  const text = noteTexts.use(reviewKey(runId)).byId[id];
  const isEditing = useEditing((editing) => editing.id === id) || (!finding && !text);
  return (
    <div className="bg-panel p-2">
      <article
        aria-label={`${finding ? 'Finding' : 'Comment'} on ${path}, ${nameLine(anchor)}`}
        className={`max-w-3xl space-y-1.5 rounded-lg border p-2 ${text ? 'border-busy' : 'border-edge'}`}
      >
        <div className="flex min-h-6 items-center gap-2 text-xs">
          <span className="font-medium">{finding ? `${finding.by} #${finding.reviewerId}` : 'You'}</span>
          <span className="min-w-0 flex-1 text-muted wrap-anywhere">
            {adrift && <Revealed text={`${path}, ${nameLine(anchor)}, which the diff does not show now`} />}
          </span>
          {finding && (
            <label className="flex shrink-0 items-center gap-1 select-none">
              <input
                type="checkbox"
                className="accent-busy"
                checked={text !== undefined}
                onChange={({ target }) => setTexts(runId, [[id, target.checked ? finding.text : undefined]])}
              />
              Send to the author
            </label>
          )}
          {!finding && !isEditing && (
            <IconButton icon={Pencil} label="Edit the comment" onClick={() => editComment(id)} />
          )}
          {!isEditing && (
            <IconButton
              icon={X}
              label={finding ? 'Dismiss the finding' : 'Delete the comment'}
              onClick={() => removeNotes(runId, [note])}
            />
          )}
        </div>
        {adrift && anchor.text && (
          <p className="border-l-2 border-edge pl-2 font-mono text-xs text-muted wrap-anywhere">
            <Revealed text={clip(anchor.text.trim(), 300)} />
          </p>
        )}
        {finding && <Markdown text={finding.text} />}
        {isEditing && <CommentBox runId={runId} note={note} text={text ?? ''} />}
        {!finding && !isEditing && <p className="whitespace-pre-wrap wrap-anywhere">{text}</p>}
      </article>
    </div>
  );
}
