import { CornerDownLeft } from 'lucide-react';
import type { ReactNode } from 'react';
import { hasEnded, type RunSummary } from '../../../shared/run.ts';
import { call } from '../../host/connection.ts';
import { draftKey } from '../../stores/drafts.ts';
import { markSent, messageDrafts } from '../../stores/message-drafts.ts';
import { messageBoxId } from '../../stores/panes.ts';
import { useProviderLabel } from '../../stores/providers.ts';
import { IconButton } from '../../ui/button.tsx';
import { sendOnEnter } from '../../ui/shortcut.ts';
import { ErrorText } from '../../ui/text.tsx';
import { useAction } from '../../ui/use-action.ts';

export function MessageBox({ run }: { run: RunSummary }): ReactNode {
  const key = draftKey('run', run.id);
  const { text } = messageDrafts.use(key);
  const provider = useProviderLabel(run.provider);
  const { busy, error, run: perform } = useAction();

  function send(): void {
    if (busy || text.trim() === '') return;
    perform(async () => {
      await call('runs.send', { id: run.id, prompt: text });
      markSent(key, text);
    });
  }

  return (
    <div className="relative space-y-1.5 px-2 pb-2">
      {error && <ErrorText>Not sent. {error}</ErrorText>}
      <textarea
        id={messageBoxId(run.id)}
        aria-label={`Message ${provider}`}
        placeholder={hasEnded(run.status) ? `Message ${provider} to resume…` : `Message ${provider}…`}
        className="field mb-0 block field-sizing-content max-h-28 resize-none border-line pr-8"
        value={text}
        onChange={({ target }) => messageDrafts.edit(key, { text: target.value })}
        onKeyDown={(event) => sendOnEnter(event, send)}
      />
      {text.trim() !== '' && (
        <IconButton icon={CornerDownLeft} label="Send" className="absolute right-3 bottom-3" onClick={send} />
      )}
    </div>
  );
}
