import { Pencil, SendHorizontal, Trash2 } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Message } from '../../../shared/message.ts';
import type { RunSummary } from '../../../shared/run.ts';
import { isLeased } from '../../../shared/target.ts';
import { call } from '../../host/connection.ts';
import { returnToDraft } from '../../stores/message-drafts.ts';
import { messageBoxId } from '../../stores/panes.ts';
import { Button, IconButton } from '../../ui/button.tsx';
import { attempt } from '../../ui/toasts.tsx';
import { MessagePreview } from './waiting-messages.tsx';

/** The messages that a stop, a failure or a crash kept from the agent. */
export function UnsentMessages({ run }: { run: RunSummary }): ReactNode {
  const { id, messages } = run;
  // Paperclip's sandbox is gone by now, and the run with it.
  const maySend = !isLeased(run);
  const unsent = messages.filter(({ state }) => state === 'unsent');
  if (unsent.length === 0) return null;

  /** The button that was pressed is about to go, so the focus moves on to the pane's message box. */
  function act(action: Promise<unknown>): void {
    document.getElementById(messageBoxId(id))?.focus();
    attempt(action);
  }
  const resend = (ids: string[]): void => act(call('runs.send', { id, resend: ids }));
  const discard = (messageId: string): Promise<Message> => call('runs.discardMessage', { id, messageId });
  const addToDraft = (message: Message): void => returnToDraft(id, message);

  return (
    <section aria-label="Not sent" className="mb-2 shrink-0 bg-ask-wash py-1 pr-2 pl-2.5">
      <div className="flex min-h-6 items-center justify-between gap-2">
        <h3 className="truncate font-medium text-ask">Not sent to the agent</h3>
        {maySend && (
          <Button look="quiet" onClick={() => resend(unsent.map((message) => message.id))}>
            {unsent.length === 1 ? 'Send again' : 'Send all again'}
          </Button>
        )}
      </div>
      <ul className="max-h-20 overflow-y-auto">
        {unsent.map((message) => (
          <li key={message.id} className="flex items-center gap-0.5">
            <MessagePreview message={message} />
            {maySend && unsent.length > 1 && (
              <IconButton icon={SendHorizontal} label="Send this again" onClick={() => resend([message.id])} />
            )}
            {maySend && (
              <IconButton icon={Pencil} label="Edit" onClick={() => act(discard(message.id).then(addToDraft))} />
            )}
            <IconButton icon={Trash2} label="Discard" onClick={() => act(discard(message.id))} />
          </li>
        ))}
      </ul>
    </section>
  );
}
