import { CornerDownLeft, Lock } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { ASK_FIRST, describeAccess, READ_ONLY } from '../../shared/access.ts';
import type { ConversationDetail } from '../../shared/history.ts';
import { call } from '../host/connection.ts';
import { useFetched } from '../host/use-fetched.ts';
import { BoxProblem, MessageBox } from '../message-box/message-box.tsx';
import { messagesOfConversation } from '../message-box/recall.ts';
import { runCommands } from '../message-box/run-commands.ts';
import { tuningOf } from '../message-box/run-tuning.ts';
import { TurnControls } from '../message-box/turn-controls.tsx';
import { type Tuning, type TurnSettings, tuningCommands } from '../message-box/turn-settings.ts';
import { useComposer } from '../message-box/use-composer.ts';
import { draftKey } from '../stores/drafts.ts';
import { showRun } from '../stores/panes.ts';
import { useProviderLabel, useProviders } from '../stores/providers.ts';
import { rememberRuns, useRuns } from '../stores/runs.ts';
import { Button } from '../ui/button.tsx';
import { sendOnEnter } from '../ui/shortcut.ts';
import { attempt } from '../ui/toasts.tsx';
import { isOpenElsewhere, useIsOpenElsewhere } from './open-elsewhere.ts';

type Resumable = Extract<ConversationDetail['resume'], { possible: true }>;

const NOT_A_RUN = 'This conversation took place outside Belay. Resume it first.';
const JUST_OPENED = 'Nothing was sent: this conversation has just been opened elsewhere. You can fork it.';

function ResumeBox({ conversation, resume }: { conversation: ConversationDetail; resume: Resumable }): ReactNode {
  const { id, provider, lastSeq } = conversation;
  const { conversationId, cwd } = resume;
  const forks = useIsOpenElsewhere(conversation);
  const runId = forks ? null : resume.runId;
  const label = useProviderLabel(provider);
  const info = useProviders(({ list }) => list.find((each) => each.id === provider));
  const [picked, setPicked] = useState(describeAccess(ASK_FIRST));
  const [settings, setSettings] = useState<TurnSettings>({ model: null, effort: null, plan: false });
  // The store holds only the latest runs.
  useFetched(runId, async (wanted) => wanted !== null && rememberRuns([await call('runs.get', { id: wanted })]));
  const run = useRuns(({ byId }) => byId.get(runId ?? 0));
  const tuning: Tuning = run
    ? tuningOf(run)
    : { to: { provider, cwd }, settings, change: async (change) => setSettings({ ...settings, ...change }) };
  const commands = [...tuningCommands(tuning), ...runCommands(provider, run?.id ?? NOT_A_RUN)];
  const composer = useComposer(draftKey('conversation', id), tuning.to, commands);

  const levels = info?.access.filter(({ refusal }) => refusal === null).map(({ access }) => access) ?? [];
  // A provider that cannot ask first never gets wider access unless the person picks it.
  const access = levels.find((level) => describeAccess(level) === picked) ?? READ_ONLY;
  const choices = new Set([access, ...levels].map(describeAccess));

  function send(): void {
    composer.submit(async (message) => {
      if (!forks && (await isOpenElsewhere(conversation))) throw new Error(JUST_OPENED);
      const start = forks ? 'runs.startFork' : 'runs.start';
      const options = { model: settings.model ?? undefined, effort: settings.effort ?? undefined, plan: settings.plan };
      const started = await (runId === null
        ? call(start, { provider, conversationId, cwd, ...message, ...options, ...access })
        : call('runs.send', { id: runId, ...message, prompt: message.prompt.trim() ? message.prompt : undefined }));
      attempt(showRun(started.id));
      return started.id;
    });
  }

  return (
    <div className="space-y-1.5 border-t p-2">
      {forks && (
        <p className="px-1 text-xs text-muted">
          Another {label} has this conversation open. Your reply starts a fork, and the original goes on untouched.
        </p>
      )}
      <BoxProblem composer={composer} onSend={send} />
      <MessageBox
        composer={composer}
        recall={() => messagesOfConversation(id, lastSeq)}
        aria-label={`Reply to ${label}`}
        placeholder={`Reply to ${label}…`}
        className="max-h-40"
        onKeyDown={(event) => sendOnEnter(event, send)}
      >
        <TurnControls tuning={tuning} />
        {runId === null && (
          <select
            aria-label="Access"
            className="field-sizing-content h-6 max-w-44 truncate rounded-md bg-panel px-1 text-muted hover:bg-raised"
            value={describeAccess(access)}
            onChange={({ target }) => setPicked(target.value)}
          >
            {[...choices].map((choice) => (
              <option key={choice}>{choice}</option>
            ))}
          </select>
        )}
        <Button
          look="quiet"
          className="ml-auto"
          aria-disabled={composer.busy}
          disabled={composer.isEmpty}
          onClick={send}
        >
          {forks ? 'Fork' : 'Resume'} <CornerDownLeft size={12} />
        </Button>
      </MessageBox>
    </div>
  );
}

export function ReplyBox({ conversation }: { conversation: ConversationDetail }): ReactNode {
  const { resume } = conversation;
  if (resume.possible) return <ResumeBox conversation={conversation} resume={resume} />;
  return (
    <p className="flex gap-2 border-t px-3 py-2.5 text-muted wrap-anywhere">
      <Lock size={13} className="h-lh shrink-0" />
      <span>
        <span className="font-medium text-ink">Not resumable.</span> {resume.reason}
      </span>
    </p>
  );
}
