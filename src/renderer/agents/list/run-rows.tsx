import { type ComponentType, memo, type ReactNode } from 'react';
import type { RunSummary, SubAgent } from '../../../shared/run.ts';
import { hasEnded, isResting, type RunStatus, shownStatus } from '../../../shared/run-status.ts';
import { onMachine } from '../../../shared/target.ts';
import { subAgentStatus } from '../../../shared/team.ts';
import { formatDuration, STATUS_LABELS, withoutFolder } from '../../../shared/transcript/format.ts';
import { describeChanges, describeOverlaps, needsReview } from '../../changes/wording.ts';
import { IS_PHONE } from '../../host/connection.ts';
import { Row } from '../../panes/pane-row.tsx';
import { summarizeCheck, useFreshCheck } from '../../scripts/check-result.tsx';
import { useApprovals } from '../../stores/approvals.ts';
import { runPaneKey, selectPane, usePanes } from '../../stores/panes.ts';
import { useProviderLabel } from '../../stores/providers.ts';
import { dotted, folderName } from '../../ui/format.ts';
import { Mark } from '../../ui/mark.tsx';
import { Age } from '../../ui/time.tsx';
import { wentWell } from '../attention/need.ts';
import { pickByClick, usePicks } from './picks.ts';
import { projectOf, type RunNode } from './run-tree.ts';

function describe(run: RunSummary, provider: string): string {
  const { status, progress, error } = run;
  const label = STATUS_LABELS[shownStatus(run)];
  if (status === 'queued' && progress.action) return `${label}: ${progress.action}`;
  if (isResting(status))
    return error && status !== 'cancelled' ? `${label}: ${error.message}` : dotted(label, provider);
  return dotted(provider, (status === 'running' ? progress.action : null) ?? label.toLowerCase());
}

function reviewOf(run: RunSummary): string {
  return dotted(
    run.error?.kind !== 'check' && summarizeCheck(run),
    describeOverlaps(run),
    (needsReview(run) || Boolean(run.changes?.undone)) && describeChanges(run),
  );
}

/** The changes to review come first for a run that went well, and the state for any other. */
function detailOf(run: RunSummary, provider: string): string {
  const state = withoutFolder(describe(run, provider), run.cwd);
  return wentWell(run) ? dotted(reviewOf(run), state) : dotted(state, reviewOf(run));
}

interface RowOptions {
  /** For a row that stands outside its project. */
  namesProject?: boolean;
  /** Goes around the row, to give it actions. */
  Frame?: ComponentType<{ run: RunSummary; children: ReactNode }>;
}

const RunRow = memo(function RunRow({ run, namesProject, Frame }: RowOptions & { run: RunSummary }): ReactNode {
  const paneKey = runPaneKey(run.id);
  const current = usePanes(({ selected }) => selected === paneKey);
  const picked = usePicks(({ ids }) => ids.includes(run.id));
  const provider = useProviderLabel(run.provider) + (namesProject ? '' : onMachine(run));
  useFreshCheck(run);
  const row = (
    <Row
      onSelect={(event) => pickByClick(run.id, event) || selectPane(paneKey)}
      current={current}
      picked={picked}
      unread={run.unread}
      isBrief={!IS_PHONE && !namesProject && wentWell(run) && reviewOf(run) === ''}
      mark={<Mark state={shownStatus(run)} />}
      title={run.title}
      time={<Age since={run.endedAt ?? run.createdAt} />}
      detail={dotted(
        namesProject && folderName(projectOf(run).cwd) + onMachine(run),
        run.archived && 'archived',
        detailOf(run, provider),
      )}
    />
  );
  return Frame ? <Frame run={run}>{row}</Frame> : row;
});

const NESTED = 'ml-3.25 border-l pl-0.5 empty:hidden';

function SubAgents({ run, parentId }: { run: RunSummary; parentId: string | null }): ReactNode {
  const pending = useApprovals((state) => state.pending);
  const statusOf = (agent: SubAgent): RunStatus => subAgentStatus(run.id, agent, pending);
  const detail = (agent: SubAgent): string =>
    statusOf(agent) === 'running'
      ? (agent.action ?? `step ${agent.steps}`)
      : STATUS_LABELS[statusOf(agent)].toLowerCase();
  return run.subAgents
    .filter((agent) => agent.parentId === parentId)
    .map((agent) => (
      <li key={agent.id}>
        <Row
          onSelect={() => selectPane(runPaneKey(run.id))}
          mark={<Mark state={statusOf(agent)} />}
          title={agent.name}
          time={agent.endedAt ? formatDuration(agent.endedAt - agent.startedAt) : <Age since={agent.startedAt} />}
          detail={dotted('Sub-agent', withoutFolder(detail(agent), run.cwd))}
        />
        <ul className={NESTED}>
          <SubAgents run={run} parentId={agent.id} />
        </ul>
      </li>
    ));
}

export function RunRows({ nodes, namesProject, Frame }: RowOptions & { nodes: RunNode[] }): ReactNode {
  return nodes.map(({ run, children }) => (
    <li key={run.id}>
      <RunRow run={run} namesProject={namesProject} Frame={Frame} />
      <ul className={NESTED}>
        {!hasEnded(run.status) && <SubAgents run={run} parentId={null} />}
        <RunRows nodes={children} Frame={Frame} />
      </ul>
    </li>
  ));
}
