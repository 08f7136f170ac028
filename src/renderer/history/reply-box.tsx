import { Lock } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { ASK_FIRST, describeAccess, READ_ONLY } from '../../shared/access.ts';
import type { ConversationDetail } from '../../shared/history.ts';
import { call } from '../host/connection.ts';
import { draftKey } from '../stores/drafts.ts';
import { markSent, messageDrafts } from '../stores/message-drafts.ts';
import { showRun } from '../stores/panes.ts';
import { useProviderLabel, useProviders } from '../stores/providers.ts';
import { Button } from '../ui/button.tsx';
import { sendOnEnter } from '../ui/shortcut.ts';
import { ErrorText } from '../ui/text.tsx';
import { attempt } from '../ui/toasts.tsx';
import { useAction } from '../ui/use-action.ts';

export function ReplyBox({ conversation: { id, provider, resume } }: { conversation: ConversationDetail }): ReactNode {
  const key = draftKey('conversation', id);
  const prompt = messageDrafts.use(key).text;
  const label = useProviderLabel(provider);
  const info = useProviders(({ list }) => list.find((each) => each.id === provider));
  const [picked, setPicked] = useState(describeAccess(ASK_FIRST));
  const { busy, error, run } = useAction();
  if (!resume.possible) {
    return (
      <p className="flex gap-2 border-t px-3 py-2.5 text-muted wrap-anywhere">
        <Lock size={13} className="h-lh shrink-0" />
        <span>
          <span className="font-medium text-ink">Not resumable.</span> {resume.reason}
        </span>
      </p>
    );
  }

  const { conversationId, cwd, runId } = resume;
  const levels = info?.access.filter(({ refusal }) => refusal === null).map(({ access }) => access) ?? [];
  // A provider that cannot ask first never gets wider access unless the person picks it.
  const access = levels.find((level) => describeAccess(level) === picked) ?? READ_ONLY;
  const choices = new Set([access, ...levels].map(describeAccess));

  function send(): void {
    if (busy || prompt.trim() === '') return;
    run(async () => {
      const started = await (runId === null
        ? call('runs.start', { provider, conversationId, cwd, prompt, ...access })
        : call('runs.send', { id: runId, prompt }));
      markSent(key, prompt, started.id);
      attempt(showRun(started.id));
    });
  }

  return (
    <div className="space-y-1.5 border-t p-2">
      {error && <ErrorText>Not sent. {error}</ErrorText>}
      <div className="flex items-end gap-2">
        <textarea
          aria-label={`Reply to ${label}`}
          placeholder={`Reply to ${label}…`}
          className="field block field-sizing-content max-h-40 flex-1 resize-none"
          value={prompt}
          onChange={({ target }) => messageDrafts.edit(key, { text: target.value })}
          onKeyDown={(event) => sendOnEnter(event, send)}
        />
        {runId === null && (
          <select
            aria-label="Access"
            className="field h-8.25 w-42 truncate px-1.5"
            value={describeAccess(access)}
            onChange={({ target }) => setPicked(target.value)}
          >
            {[...choices].map((choice) => (
              <option key={choice}>{choice}</option>
            ))}
          </select>
        )}
        <Button look="primary" className="h-8.25" aria-disabled={busy} disabled={prompt.trim() === ''} onClick={send}>
          Resume
        </Button>
      </div>
    </div>
  );
}
