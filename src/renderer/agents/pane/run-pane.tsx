import { Forward, MessageSquareText, PanelRight, SquareTerminal, X } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { describeAccess } from '../../../shared/access.ts';
import { describeCaller } from '../../../shared/caller.ts';
import type { RunSummary } from '../../../shared/run.ts';
import { hasEnded, shownStatus } from '../../../shared/run-status.ts';
import { isLeased, LEASE_ENDED, onMachine } from '../../../shared/target.ts';
import { STATUS_LABELS } from '../../../shared/transcript/format.ts';
import { describeCost, totalTokens } from '../../../shared/usage.ts';
import { ChangeLevelDialog } from '../../access/run-level.tsx';
import { TrustDialog, useTrusted } from '../../access/trust.tsx';
import { ChangesBar } from '../../changes/changes-bar.tsx';
import { HandOffDialog } from '../../hand-off/hand-off-dialog.tsx';
import { HandOffNotes } from '../../hand-off/hand-off-notes.tsx';
import { QuotaDialog } from '../../hand-off/quota-dialog.tsx';
import { call } from '../../host/connection.ts';
import { PaneFrame } from '../../panes/pane-frame.tsx';
import { CheckResult } from '../../scripts/check-result.tsx';
import { QueuedNote, WorkplaceBar } from '../../scripts/workplace-bar.tsx';
import { useApprovals } from '../../stores/approvals.ts';
import { closeRun, runPaneKey, usePanes } from '../../stores/panes.ts';
import { useProviderLabel, useProviders } from '../../stores/providers.ts';
import { useRuns } from '../../stores/runs.ts';
import { openFork } from '../../stores/turn-dialogs.ts';
import { launchTerminal } from '../../terminals/actions.ts';
import { RunTranscript } from '../../transcript/run-transcript.tsx';
import { Button, IconButton } from '../../ui/button.tsx';
import { dotted, formatTokens } from '../../ui/format.ts';
import { useKept } from '../../ui/kept.ts';
import { Mark } from '../../ui/mark.tsx';
import { isOn, useScreenReaderMode } from '../../ui/screen-reader-mode.ts';
import { attempt } from '../../ui/toasts.tsx';
import { copyOutput } from '../../xterm/copy-output.ts';
import type { TerminalView } from '../../xterm/terminal-view.ts';
import { runActions } from '../list/run-actions.ts';
import { Beside, useAloneView } from './alone.tsx';
import { ApprovalBar } from './approval-bar.tsx';
import { DisplacedRefs } from './displaced-refs.tsx';
import { RunActivity } from './run-activity.tsx';
import { RunBox } from './run-box.tsx';
import { RunOutput } from './run-output.tsx';
import { RunWarnings } from './run-warnings.tsx';
import { SignedOutBar } from './signed-out-bar.tsx';
import { UnsentMessages } from './unsent-messages.tsx';
import { WaitingMessages } from './waiting-messages.tsx';

function describeRun(run: RunSummary, provider: string): string {
  const { options, starter, usage, budget } = run;
  const status = shownStatus(run);
  return dotted(
    status !== 'running' && status !== 'waiting' && STATUS_LABELS[status],
    provider,
    options.agent,
    options.model,
    describeAccess(options.access),
    starter.kind !== 'window' && `from ${describeCaller(starter)}`,
    describeCost(usage),
    totalTokens(usage) > 0 && formatTokens(totalTokens(usage)),
    budget && `budget ${formatTokens(budget.limit)}`,
  );
}

export function RunPane({ id }: { id: number }): ReactNode {
  const run = useRuns(({ byId }) => byId.get(id));
  const approval = useApprovals(({ pending }) => pending.find(({ runId }) => runId === id));
  const provider = useProviderLabel(run?.provider ?? '');
  const hasTerminal = useProviders(({ list }) => list.some((each) => each.id === run?.provider && each.hasTerminal));
  const [view, setView] = useState<TerminalView>();
  const [detailed, setDetailed] = useKept(`run ${id} detailed`, false);
  const [chosenInGrid, setInGridAsTranscript] = useKept<boolean | null>(`run ${id} as transcript`, null);
  const hasScreenReader = useScreenReaderMode(isOn);
  const inGridAsTranscript = chosenInGrid ?? hasScreenReader;
  const isAlone = usePanes(({ zoomed }) => zoomed);
  // Where two panes would not fit side by side, neither does this.
  const [gridColumns] = useKept('grid columns', 1);
  const hasSide = isAlone && gridColumns > 1;
  const alone = useAloneView();
  const asTranscript = isAlone ? alone.asTranscript : inGridAsTranscript;
  const setAsTranscript = isAlone
    ? (next: boolean) => useAloneView.setState({ asTranscript: next })
    : setInGridAsTranscript;
  const [finds, setFinds] = useState(0);
  const [trusting, setTrusting] = useState(false);
  const [changingLevel, setChangingLevel] = useState(false);
  const [handingOff, setHandingOff] = useState(false);
  const [choosingOnQuota, setChoosingOnQuota] = useState(false);
  const trusted = useTrusted(run ?? { cwd: '' });
  if (!run) return null;

  const { conversationId } = run;
  const live = !hasEnded(run.status);
  const isPaperclips = isLeased(run);
  const isGone = isPaperclips && !live;
  const finish = (): void => attempt(call('runs.send', { id, finish: true }));
  const close = (): void => attempt(closeRun(id));
  return (
    <PaneFrame
      paneKey={runPaneKey(id)}
      mark={<Mark state={shownStatus(run)} label={STATUS_LABELS[shownStatus(run)]} />}
      title={run.title}
      number={id}
      subtitle={describeRun(run, provider + onMachine(run))}
      unread={run.unread}
      asking={approval !== undefined}
      view={asTranscript ? undefined : view}
      onFind={asTranscript ? () => setFinds(finds + 1) : undefined}
      actions={
        <>
          {live ? (
            <Button look="quiet" onClick={run.status === 'idle' ? finish : () => attempt(call('runs.stop', { id }))}>
              {run.status === 'idle' ? 'Finish' : 'Stop'}
            </Button>
          ) : (
            <IconButton icon={X} label="Close" onClick={close} />
          )}
          <IconButton
            icon={asTranscript ? SquareTerminal : MessageSquareText}
            label={asTranscript ? 'Show as terminal' : 'Show as transcript'}
            onClick={() => setAsTranscript(!asTranscript)}
          />
          {hasSide && (
            <IconButton
              icon={PanelRight}
              label="Changes and terminal"
              aria-pressed={alone.withSide}
              onClick={() => useAloneView.setState({ withSide: !alone.withSide })}
            />
          )}
          {!isPaperclips && (
            <IconButton icon={Forward} label="Hand off to another provider" onClick={() => setHandingOff(true)} />
          )}
        </>
      }
      menu={[
        !asTranscript && view !== undefined && { label: 'Copy output', onSelect: () => copyOutput(view.terminal) },
        conversationId !== null && {
          label: 'Copy conversation id',
          onSelect: () => attempt(call('desktop.copy', { text: conversationId })),
        },
        !asTranscript && {
          label: `${detailed ? 'Hide' : 'Show'} tool output and diffs`,
          onSelect: () => setDetailed(!detailed),
        },
        !isPaperclips && { label: 'Fork…', onSelect: () => openFork({ id }) },
        !isGone && { label: 'Change access…', onSelect: () => setChangingLevel(true) },
        !isGone && { label: 'When the quota is spent…', onSelect: () => setChoosingOnQuota(true) },
        !trusted && !isPaperclips && { label: 'Trust this folder…', onSelect: () => setTrusting(true) },
        hasTerminal &&
          !isPaperclips &&
          conversationId !== null && {
            label: 'Take over in terminal',
            onSelect: () => attempt(launchTerminal({ kind: 'takeOver', runId: id })),
          },
        live && run.status !== 'idle' && { label: 'Finish after this turn', onSelect: finish },
        { label: live ? 'Stop and close' : 'Close', isDestructive: live, onSelect: close },
        ...runActions([run]),
      ]}
    >
      <Beside run={run} shown={hasSide && alone.withSide}>
        <div className="flex min-h-13 flex-1 flex-col">
          {asTranscript ? (
            <RunTranscript runId={id} finding={{ request: finds, onClose: () => setFinds(0) }} />
          ) : (
            <RunOutput runId={id} cwd={run.cwd} isLocal={!run.target} detailed={detailed} onOpen={setView} />
          )}
        </div>
        <QueuedNote run={run} />
        {approval && <ApprovalBar key={approval.id} approval={approval} />}
        {/* In a small pane these scroll, from their end, so that the output and the box keep their room. */}
        <div className="flex min-h-0 flex-col-reverse overflow-y-auto">
          <div>
            <CheckResult run={run} />
            <ChangesBar run={run} />
            <WorkplaceBar run={run} />
            <HandOffNotes run={run} onHandOff={isPaperclips ? undefined : () => setHandingOff(true)} />
            {!isPaperclips && <SignedOutBar run={run} />}
            <DisplacedRefs run={run} />
            <RunWarnings run={run} />
            <RunActivity run={run} />
            <UnsentMessages run={run} />
            <WaitingMessages run={run} />
          </div>
        </div>
        {isGone ? (
          <p className="shrink-0 px-2.5 pb-2 text-muted">{LEASE_ENDED}</p>
        ) : (
          <RunBox run={run} approval={approval} />
        )}
      </Beside>
      {changingLevel && <ChangeLevelDialog run={run} onClose={() => setChangingLevel(false)} />}
      {choosingOnQuota && <QuotaDialog run={run} onClose={() => setChoosingOnQuota(false)} />}
      {trusting && <TrustDialog place={run} onClose={() => setTrusting(false)} />}
      {handingOff && (
        <HandOffDialog
          from={run}
          handOff={(choice) => call('runs.handOff', { id, ...choice })}
          onClose={() => setHandingOff(false)}
        />
      )}
    </PaneFrame>
  );
}
