import { ArrowUp } from 'lucide-react';
import { type ReactNode, type SyntheticEvent, useState } from 'react';
import type { RunSummary } from '../../shared/run.ts';
import { isResting, shownStatus } from '../../shared/run-status.ts';
import { isLeased } from '../../shared/target.ts';
import { STATUS_LABELS } from '../../shared/transcript/format.ts';
import { RunActivity } from '../agents/pane/run-activity.tsx';
import { RunWarnings } from '../agents/pane/run-warnings.tsx';
import { HandOffNotes } from '../hand-off/hand-off-notes.tsx';
import { call } from '../host/connection.ts';
import { useFetched } from '../host/use-fetched.ts';
import { CheckResult } from '../scripts/check-result.tsx';
import { QueuedNote } from '../scripts/workplace-bar.tsx';
import { useApprovals } from '../stores/approvals.ts';
import { draftKey } from '../stores/drafts.ts';
import { markSent, messageDrafts } from '../stores/message-drafts.ts';
import { useProviderLabel } from '../stores/providers.ts';
import { rememberRuns, useRuns } from '../stores/runs.ts';
import { RunTranscript } from '../transcript/run-transcript.tsx';
import { Button } from '../ui/button.tsx';
import { FormDialog } from '../ui/form-dialog.tsx';
import { counted, dotted } from '../ui/format.ts';
import { ErrorText, Risk } from '../ui/text.tsx';
import { useAction } from '../ui/use-action.ts';
import { Empty, Header } from './frame.tsx';
import { Cards } from './inbox-screen.tsx';
import { RunChanges } from './run-changes.tsx';
import { useDevice, useIsCurrent } from './store.ts';

function MessageForm({ run: { id, messages } }: { run: RunSummary }): ReactNode {
  const key = draftKey('run', id);
  const { text } = messageDrafts.use(key);
  const { busy, error, run } = useAction();
  const canSend = useIsCurrent() && !busy && text.trim() !== '';
  const queued = messages.filter(({ state }) => state === 'queued').length;
  const unsent = messages.filter(({ state }) => state === 'unsent').length;
  function send(event: SyntheticEvent): void {
    event.preventDefault();
    if (canSend) run(() => call('runs.send', { id, prompt: text }).then(() => markSent(key, text)));
  }
  return (
    <form className="flex shrink-0 flex-col gap-2 border-t bg-panel p-2" onSubmit={send}>
      {error && <ErrorText>{error}</ErrorText>}
      {queued > 0 && <p className="px-1 text-xs text-muted">{counted(queued, 'message')} queued</p>}
      {unsent > 0 && (
        <Risk>{counted(unsent, 'message')} never reached the agent, and can be sent again at the computer.</Risk>
      )}
      <div className="flex items-end gap-2">
        <textarea
          aria-label="Message"
          placeholder="Message"
          rows={1}
          className="field field-sizing-content max-h-40 resize-none"
          value={text}
          onChange={({ target }) => messageDrafts.edit(key, { text: target.value })}
        />
        <Button look="primary" type="submit" aria-label="Send" disabled={!canSend}>
          <ArrowUp size={20} />
        </Button>
      </div>
    </form>
  );
}

function Run({ run }: { run: RunSummary }): ReactNode {
  const [tab, setTab] = useState<'Transcript' | 'Changes'>('Transcript');
  const [isStopping, setStopping] = useState(false);
  const cards = useApprovals(({ pending }) => pending).filter(({ runId }) => runId === run.id);
  const mayWrite = useDevice(({ view }) => view?.cardsOnly === false);
  const provider = useProviderLabel(run.provider);
  const check = run.check && `check ${run.check.status}`;
  return (
    <>
      <Header back title={run.title} detail={dotted(STATUS_LABELS[shownStatus(run)], check, provider, `#${run.id}`)}>
        {!isResting(run.status) && (
          <Button look="quiet" onClick={() => setStopping(true)}>
            Stop
          </Button>
        )}
      </Header>
      <nav aria-label="Views" className="flex shrink-0 border-b bg-panel">
        {(['Transcript', 'Changes'] as const).map((each) => (
          <button
            key={each}
            type="button"
            aria-current={each === tab}
            className={`h-11 flex-1 border-b-2 ${each === tab ? 'border-ink font-medium' : 'border-transparent text-muted'}`}
            onClick={() => setTab(each)}
          >
            {each} {each === 'Changes' && (run.changes?.files || '')}
          </button>
        ))}
      </nav>
      {tab === 'Changes' ? (
        <RunChanges run={run} />
      ) : (
        <main className="flex min-h-0 flex-1 flex-col bg-panel">
          <RunTranscript runId={run.id} />
          <QueuedNote run={run} />
          <CheckResult run={run} />
          <HandOffNotes run={run} />
          <RunWarnings run={run} />
          <RunActivity run={run} />
          {cards.length > 0 && (
            <div data-in-run className="max-h-[70%] shrink-0 overflow-y-auto border-t bg-window p-2">
              <Cards approvals={cards} />
            </div>
          )}
        </main>
      )}
      {mayWrite && !isLeased(run) && <MessageForm run={run} />}
      {isStopping && (
        <FormDialog
          title="Stop this agent?"
          submitLabel="Stop it"
          isDestructive
          onSubmit={() => call('runs.stop', { id: run.id })}
          onClose={() => setStopping(false)}
        >
          <p>Its turn ends now. Its changes and its conversation are kept.</p>
        </FormDialog>
      )}
    </>
  );
}

export function RunScreen({ id }: { id: number }): ReactNode {
  const run = useRuns(({ byId }) => byId.get(id));
  // The list has only the latest runs. Fetching one also brings its check up to date.
  const { error } = useFetched({ id }, async (ref) => rememberRuns([await call('runs.get', ref)]));
  if (run) return <Run run={run} />;
  return (
    <>
      <Header back title={`Run ${id}`} />
      <Empty>{error}</Empty>
    </>
  );
}
