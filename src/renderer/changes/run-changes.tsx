import type { ReactNode } from 'react';
import { countFiles, projectFolder } from '../../shared/changes.ts';
import type { RunSummary } from '../../shared/run.ts';
import { shownStatus } from '../../shared/run-status.ts';
import { describePlace } from '../../shared/target.ts';
import { STATUS_LABELS } from '../../shared/transcript/format.ts';
import { Card } from '../inbox/card.tsx';
import { useApprovals } from '../stores/approvals.ts';
import { useShortFolder } from '../stores/host.ts';
import { showRun } from '../stores/panes.ts';
import { useProviderLabel } from '../stores/providers.ts';
import { Button } from '../ui/button.tsx';
import { dotted } from '../ui/format.ts';
import { Mark } from '../ui/mark.tsx';
import { attempt } from '../ui/toasts.tsx';
import { CheckBar } from './check-bar.tsx';
import { DiffView } from './diff/diff-view.tsx';
import { LineCounts } from './line-counts.tsx';
import { ReviewWith } from './review/review-with.tsx';
import { UndoMenu } from './undo/undo-menu.tsx';
import { useUndoState } from './undo/use-undo-state.ts';
import { useReview } from './use-review.ts';
import { WorktreeBar } from './worktree-bar.tsx';

export function RunChanges({ run }: { run: RunSummary }): ReactNode {
  const { id, changes, worktree } = run;
  const reviewing = useReview(run);
  const approval = useApprovals(({ pending }) => pending.find(({ runId }) => runId === id));
  const undoState = useUndoState(run);
  const provider = useProviderLabel(run.provider);
  const folder = useShortFolder(describePlace({ ...run, cwd: projectFolder(run) }));
  return (
    <section aria-label={`Changes of run ${id}`} className="flex min-w-0 flex-1 flex-col">
      <div className="max-h-1/2 shrink-0 space-y-2 overflow-y-auto border-b px-4 py-3">
        <div>
          <div className="flex flex-wrap items-center gap-x-1.5">
            <Mark state={shownStatus(run)} />
            <h2 className="max-w-4/5 truncate text-[15px] font-semibold">{run.title}</h2>
            <span className="flex-1 text-muted">#{id}</span>
            <ReviewWith run={run} />
            <UndoMenu run={run} state={undoState} />
            <Button look="quiet" onClick={() => attempt(showRun(id))}>
              Show the run
            </Button>
          </div>
          <p className="text-xs text-muted wrap-anywhere">
            {dotted(STATUS_LABELS[shownStatus(run)], provider, folder, changes && countFiles(changes.files))}{' '}
            {changes && <LineCounts {...changes} />}
          </p>
        </div>
        {run.error && run.error.kind !== 'check' && (
          <p className="line-clamp-2 text-xs text-bad wrap-anywhere">{run.error.message}</p>
        )}
        {approval && <Card key={approval.id} approval={approval} />}
        <CheckBar run={run} />
        {worktree && <WorktreeBar run={run} worktree={worktree} reviewing={reviewing} />}
      </div>
      <DiffView run={run} reviewing={reviewing} />
    </section>
  );
}
