import { ArrowDown, ArrowUp, Paperclip, Pencil, Trash2, Zap } from 'lucide-react';
import { type ReactNode, useEffect, useEffectEvent } from 'react';
import { sourceOf } from '../../../shared/attachment-source.ts';
import { attachmentsOf, textOf, type UndeliveredMessage } from '../../../shared/message.ts';
import type { RunSummary } from '../../../shared/run.ts';
import { call } from '../../host/connection.ts';
import { isWorking } from '../../message-box/run-tuning.ts';
import { defineDrafts, draftKey } from '../../stores/drafts.ts';
import { addToRunDraft } from '../../stores/message-drafts.ts';
import { messageBoxId } from '../../stores/panes.ts';
import { Button, IconButton } from '../../ui/button.tsx';
import { Mark } from '../../ui/mark.tsx';
import { sendOnEnter } from '../../ui/shortcut.ts';
import { ErrorText } from '../../ui/text.tsx';
import { attempt, complain } from '../../ui/toasts.tsx';
import { useAction } from '../../ui/use-action.ts';
import { useSteering } from './run-box.tsx';

const STAGES = { sending: 'Sending…', steering: 'Sent, not yet received' };

/** The waiting message of a run that is being rewritten. */
const rewrites = defineDrafts('rewrite', { messageId: '', original: '', text: '' });

export function MessagePreview({ message: { preview, attachments = [] } }: { message: UndeliveredMessage }): ReactNode {
  return (
    <span className="flex min-w-0 flex-1 items-center gap-1" title={[preview, ...attachments].join('\n')}>
      <span className="truncate">{preview}</span>
      {attachments.length > 0 && (
        <Paperclip size={12} role="img" aria-label={`With ${attachments.join(', ')}`} className="shrink-0 text-muted" />
      )}
    </span>
  );
}

export function WaitingMessages({ run }: { run: RunSummary }): ReactNode {
  const { id } = run;
  const key = draftKey('run', id);
  const rewrite = rewrites.use(key);
  const saving = useAction();
  const steering = useSteering(run.provider);
  const waiting = run.messages.filter(({ state }) => state === 'queued');
  const changeable = waiting.filter(({ stage }) => !stage);

  const isTooLate =
    rewrite.messageId !== '' && !saving.busy && !changeable.some((each) => each.id === rewrite.messageId);
  const rescue = useEffectEvent(() => {
    if (rewrite.text !== rewrite.original) {
      addToRunDraft(id, rewrite.text);
      complain('That message left the queue before your edit was saved. The edit is in the message box.');
    }
    saving.clear();
    rewrites.clear(key);
  });
  useEffect(() => {
    if (isTooLate) rescue();
  }, [isTooLate]);
  if (waiting.length === 0) return null;

  const toBox = (): void => document.getElementById(messageBoxId(id))?.focus();
  /** For a button that is about to go. */
  function act(action: Promise<unknown>): void {
    toBox();
    attempt(action);
  }

  async function beginRewrite(messageId: string): Promise<void> {
    const text = textOf(await call('runs.readMessage', { id, messageId }));
    rewrites.edit(key, { messageId, original: text, text });
  }

  function endRewrite(): void {
    saving.clear();
    rewrites.clear(key);
    toBox();
  }

  function save(): void {
    const { messageId, text } = rewrite;
    const prompt = text.trim() === '' ? undefined : text;
    saving.run(async () => {
      const attachments = attachmentsOf(await call('runs.readMessage', { id, messageId })).map(sourceOf);
      await call('runs.editMessage', { id, messageId, prompt, attachments });
      endRewrite();
    });
  }

  function controls(messageId: string): ReactNode {
    const place = changeable.findIndex((each) => each.id === messageId);
    const [isFirst, isLast] = [place === 0, place === changeable.length - 1];
    const moveBefore = (other: number): void =>
      attempt(call('runs.moveMessage', { id, messageId, before: changeable[other]?.id ?? null }));
    return (
      <>
        {changeable.length > 1 && (
          <>
            <IconButton
              icon={ArrowUp}
              label="Move up"
              aria-disabled={isFirst}
              onClick={() => isFirst || moveBefore(place - 1)}
            />
            <IconButton
              icon={ArrowDown}
              label="Move down"
              aria-disabled={isLast}
              onClick={() => isLast || moveBefore(place + 2)}
            />
          </>
        )}
        {isWorking(run) && (
          <IconButton icon={Zap} label={steering.label} onClick={() => act(call('runs.sendNow', { id, messageId }))} />
        )}
        <IconButton
          icon={Pencil}
          label="Edit"
          disabled={rewrite.messageId !== ''}
          onClick={() => attempt(beginRewrite(messageId))}
        />
        <IconButton icon={Trash2} label="Remove" onClick={() => act(call('runs.discardMessage', { id, messageId }))} />
      </>
    );
  }

  const editor = (
    <div className="min-w-0 flex-1 space-y-1 py-1">
      <textarea
        // biome-ignore lint/a11y/noAutofocus: it appears only on the person's own click
        autoFocus
        aria-label="Waiting message"
        className="field block field-sizing-content resize-none"
        value={rewrite.text}
        onFocus={({ target }) => target.setSelectionRange(target.value.length, target.value.length)}
        onChange={({ target }) => rewrites.edit(key, { text: target.value })}
        onKeyDown={(event) => (event.key === 'Escape' ? endRewrite() : sendOnEnter(event, save))}
      />
      {saving.error && <ErrorText>{saving.error}</ErrorText>}
      <div className="flex justify-end gap-1 text-xs">
        <Button look="quiet" onClick={endRewrite}>
          Cancel
        </Button>
        <Button look="quiet" onClick={save}>
          Save
        </Button>
      </div>
    </div>
  );

  return (
    <ol
      aria-label="Waiting messages"
      className="mx-2 mb-1.5 max-h-32 shrink-0 overflow-y-auto rounded-md bg-well pr-0.5 pl-2"
    >
      {waiting.map((message) => (
        <li key={message.id} className="flex min-h-6.5 items-center gap-0.5">
          {message.id === rewrite.messageId ? (
            editor
          ) : (
            <>
              <span className="mr-1 flex">
                <Mark state={message.stage ? 'running' : 'queued'} />
              </span>
              <MessagePreview message={message} />
              {message.stage ? (
                <span role="status" className="shrink-0 px-1.5 text-xs text-muted">
                  {STAGES[message.stage]}
                </span>
              ) : (
                controls(message.id)
              )}
            </>
          )}
        </li>
      ))}
    </ol>
  );
}
