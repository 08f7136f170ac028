import { memo, type ReactNode } from 'react';
import { hasEnded, type RunStatus, type RunSummary, type SubAgent } from '../../shared/run.ts';
import { onMachine } from '../../shared/target.ts';
import { subAgentStatus } from '../../shared/team.ts';
import { formatDuration, STATUS_LABELS, withoutFolder } from '../../shared/transcript/format.ts';
import { describeChanges, describeOverlaps, needsReview } from '../changes/wording.ts';
import { Row } from '../panes/pane-row.tsx';
import { summarizeCheck, useFreshCheck } from '../scripts/check-result.tsx';
import { useApprovals } from '../stores/approvals.ts';
import { runPaneKey, selectPane, usePanes } from '../stores/panes.ts';
import { useProviderLabel } from '../stores/providers.ts';
import { dotted } from '../ui/format.ts';
import { Mark } from '../ui/mark.tsx';
import { Age, Moment } from '../ui/time.tsx';
import type { RunNode } from './run-tree.ts';

function describe({ status, progress, error }: RunSummary, provider: string): string {
  const label = STATUS_LABELS[status];
  if (status === 'queued' && progress.action) return `${label}: ${progress.action}`;
  if (hasEnded(status)) return error && status !== 'cancelled' ? `${label}: ${error.message}` : dotted(label, provider);
  return dotted(provider, (status === 'running' ? progress.action : null) ?? label.toLowerCase());
}

/** The changes to review come first for a run that went well, and the state for any other. */
function detailOf(run: RunSummary, provider: string): string {
  const state = withoutFolder(describe(run, provider), run.cwd);
  const review = dotted(
    run.error?.kind !== 'check' && summarizeCheck(run),
    describeOverlaps(run),
    needsReview(run) && describeChanges(run),
  );
  return run.status === 'succeeded' || run.status === 'idle' ? dotted(review, state) : dotted(state, review);
}

const RunRow = memo(function RunRow({ run }: { run: RunSummary }): ReactNode {
  const paneKey = runPaneKey(run.id);
  const current = usePanes(({ selected }) => selected === paneKey);
  const provider = useProviderLabel(run.provider) + onMachine(run);
  useFreshCheck(run);
  return (
    <Row
      onSelect={() => selectPane(paneKey)}
      current={current}
      mark={<Mark state={run.status} />}
      title={run.title}
      time={hasEnded(run.status) ? <Moment at={run.endedAt ?? run.createdAt} /> : <Age since={run.createdAt} />}
      detail={detailOf(run, provider)}
    />
  );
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

export function RunRows({ nodes }: { nodes: RunNode[] }): ReactNode {
  return nodes.map(({ run, children }) => (
    <li key={run.id}>
      <RunRow run={run} />
      <ul className={NESTED}>
        {!hasEnded(run.status) && <SubAgents run={run} parentId={null} />}
        <RunRows nodes={children} />
      </ul>
    </li>
  ));
}
