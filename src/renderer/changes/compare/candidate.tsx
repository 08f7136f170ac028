import type { ReactNode } from 'react';
import { countFiles } from '../../../shared/changes.ts';
import type { RunSummary } from '../../../shared/run.ts';
import { shownStatus } from '../../../shared/run-status.ts';
import { formatDuration, STATUS_LABELS } from '../../../shared/transcript/format.ts';
import { describeCost, totalTokens } from '../../../shared/usage.ts';
import { call } from '../../host/connection.ts';
import { useFetched } from '../../host/use-fetched.ts';
import { Card } from '../../inbox/card.tsx';
import { CheckResult } from '../../scripts/check-result.tsx';
import { useApprovals } from '../../stores/approvals.ts';
import { showRun } from '../../stores/panes.ts';
import { useProviderLabel } from '../../stores/providers.ts';
import { Button } from '../../ui/button.tsx';
import { dotted, formatTokens } from '../../ui/format.ts';
import { Mark } from '../../ui/mark.tsx';
import { Markdown } from '../../ui/markdown.tsx';
import { ErrorText } from '../../ui/text.tsx';
import { Age } from '../../ui/time.tsx';
import { attempt } from '../../ui/toasts.tsx';
import { DiffView } from '../diff/diff-view.tsx';
import { LineCounts } from '../line-counts.tsx';
import { useReview } from '../use-review.ts';
import { Overlaps } from '../worktree-bar.tsx';
import { KeepOne } from './keep-one.tsx';

function Figure({ label, children }: { label: string; children: ReactNode }): ReactNode {
  return (
    <div>
      <dt className="text-xs text-muted">{label}</dt>
      <dd>{children}</dd>
    </div>
  );
}

function Answer({ run: { id, status, endedAt, error, denied } }: { run: RunSummary }): ReactNode {
  const fetched = useFetched({ id }, (ref) => call('runs.get', ref), { version: [status, endedAt] });
  const problem = error?.message ?? fetched.error;
  return (
    <>
      {problem && <ErrorText>{problem}</ErrorText>}
      {denied.length > 0 && <p className="text-bad wrap-anywhere">Denied: {denied.join('; ')}</p>}
      {endedAt !== null && fetched.value?.answer && <Markdown text={fetched.value.answer} />}
    </>
  );
}

interface CandidateProps {
  run: RunSummary;
  rivals: RunSummary[];
  /** Its rank by the check, from 1. */
  place: number | undefined;
}

export function Candidate({ run, rivals, place }: CandidateProps): ReactNode {
  const { id, status, changes, createdAt, endedAt } = run;
  const provider = useProviderLabel(run.provider);
  const reviewing = useReview(run);
  const approval = useApprovals(({ pending }) => pending.find(({ runId }) => runId === id));
  return (
    <section aria-label={`${provider}, run ${id}`} className="flex min-h-0 flex-col overflow-hidden rounded-lg border">
      <div className="space-y-2 border-b bg-panel px-3 py-2">
        <div className="flex items-center gap-1.5">
          <Mark state={shownStatus(run)} />
          <h3 className="shrink-0 font-semibold">{provider}</h3>
          {place && (
            <span className="shrink-0 rounded border border-good px-1.5 text-xs text-good">Ranked {place}</span>
          )}
          <span className="flex-1 truncate text-muted">
            {dotted(
              `#${id}`,
              STATUS_LABELS[shownStatus(run)],
              run.options.model,
              status !== 'waiting' && run.progress.action,
            )}
          </span>
          <Button look="quiet" onClick={() => attempt(showRun(id))}>
            Show the run
          </Button>
        </div>
        <dl className="grid grid-cols-[1fr_1.3fr_1.7fr] gap-2">
          <Figure label="Time">{endedAt ? formatDuration(endedAt - createdAt) : <Age since={createdAt} />}</Figure>
          <Figure label="Used">{dotted(formatTokens(totalTokens(run.usage)), describeCost(run.usage))}</Figure>
          <Figure label="Changed">
            {countFiles(changes?.files ?? 0)} {changes && <LineCounts {...changes} />}
          </Figure>
        </dl>
        <div className="-mx-3.5 -mb-1.5 empty:hidden">
          <CheckResult run={run} />
        </div>
      </div>
      <div className="max-h-1/2 shrink-0 space-y-3 overflow-y-auto border-b p-3 empty:hidden">
        {approval && <Card key={approval.id} approval={approval} />}
        <Answer run={run} />
        <Overlaps {...reviewing.review} />
      </div>
      <DiffView run={run} reviewing={reviewing} />
      <KeepOne run={run} rivals={rivals} reviewing={reviewing} />
    </section>
  );
}
