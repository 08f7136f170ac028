import { GitBranch, TriangleAlert } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { countFiles, nameFiles, type Review, type Worktree } from '../../shared/changes.ts';
import { isResting, type RunSummary } from '../../shared/run.ts';
import { call } from '../host/connection.ts';
import { useShortFolder } from '../stores/host.ts';
import { Button } from '../ui/button.tsx';
import { FormDialog } from '../ui/form-dialog.tsx';
import { Revealed } from '../ui/revealed.tsx';
import { ErrorText } from '../ui/text.tsx';
import { attempt } from '../ui/toasts.tsx';
import { useAction } from '../ui/use-action.ts';
import { applyReviewed, destinationOf, ignoredIn, isOtherBranch, keepReviewed } from './apply.ts';
import { IgnoredFiles, OtherBranch } from './consequences.tsx';
import { showChanges } from './store.ts';
import type { Reviewing } from './use-review.ts';

export function Overlaps({ overlaps = [] }: Partial<Review>): ReactNode {
  return overlaps.map(({ runId, paths }) => (
    <p key={runId} className="flex gap-2 rounded-md bg-ask-wash px-2.5 py-1.5 text-ask">
      <TriangleAlert size={15} className="mt-0.5 shrink-0" />
      <span className="min-w-0 wrap-anywhere">
        <button type="button" className="underline" onClick={() => showChanges(runId)}>
          The worktree of #{runId}
        </button>{' '}
        also changes <Revealed text={paths.slice(0, 5).join(', ')} />
        {paths.length > 5 && ` and ${paths.length - 5} more`}. The second to be applied may conflict.
      </span>
    </p>
  ));
}

export function Fate({ worktree: { state, branch, project } }: { worktree: Worktree }): ReactNode {
  const folder = useShortFolder(project);
  const text = {
    planned: 'Its worktree is made when its first turn starts.',
    open: null,
    applied: `Applied to ${folder}, as uncommitted changes.`,
    kept: `Kept on the branch ${branch}.`,
    discarded: 'Discarded. Only this record is left.',
  }[state];
  return (
    text && (
      <p role="status" className="rounded-md bg-raised px-2.5 py-1.5 wrap-anywhere">
        {text}
      </p>
    )
  );
}

export function WorktreeBar(props: { run: RunSummary; worktree: Worktree; reviewing: Reviewing }): ReactNode {
  const { run, worktree, reviewing } = props;
  const { id } = run;
  const { busy, error, run: perform, clear } = useAction();
  const [confirming, setConfirming] = useState<'apply' | 'keep' | 'discard' | null>(null);
  const ready = isResting(run.status) && !busy && reviewing.review !== undefined;
  const files = run.changes?.files ?? 0;
  const ignored = ignoredIn(reviewing);
  const applyLabel = `Apply to ${destinationOf(reviewing)}`;
  const apply = (): Promise<void> => applyReviewed(id, reviewing);
  const keep = (): Promise<void> => keepReviewed(id, reviewing);
  const asksFirst = { apply: ignored.length > 0 || isOtherBranch(worktree, reviewing), keep: ignored.length > 0 };
  const close = (): void => setConfirming(null);
  return (
    <div className="space-y-2">
      {worktree.state === 'open' && (
        <div className="flex flex-wrap items-center gap-2 rounded-lg border bg-panel px-2.5 py-2">
          <div className="min-w-64 flex-1 text-xs text-muted">
            <p className="flex items-center gap-1.5">
              <GitBranch size={13} className="shrink-0" />
              <span className="truncate font-mono text-ink">{worktree.branch}</span>
              <Button
                look="quiet"
                title={worktree.path}
                onClick={() => attempt(call('desktop.copy', { text: worktree.path }))}
              >
                Copy path
              </Button>
            </p>
            <p>
              {isResting(run.status)
                ? 'Each choice deletes the worktree.'
                : 'You can apply or keep this once the turn has ended.'}
            </p>
            {ignored.length > 0 && (
              <p className="line-clamp-2 wrap-anywhere">
                Ignored by Git, and so not applied: <Revealed text={nameFiles(ignored)} />
              </p>
            )}
          </div>
          <Button
            look="primary"
            disabled={!ready || files === 0}
            onClick={() => (asksFirst.apply ? setConfirming('apply') : perform(apply))}
          >
            <span className="max-w-64 truncate">{applyLabel}</span>
          </Button>
          <Button disabled={!ready} onClick={() => (asksFirst.keep ? setConfirming('keep') : perform(keep))}>
            Keep branch
          </Button>
          <Button disabled={busy} onClick={() => setConfirming('discard')}>
            Discard…
          </Button>
        </div>
      )}
      <Fate worktree={worktree} />
      {error && <ErrorText>{error}</ErrorText>}
      <Overlaps {...reviewing.review} />
      {confirming === 'apply' && (
        <FormDialog title={`${applyLabel}?`} submitLabel="Apply" onSubmit={() => apply().then(clear)} onClose={close}>
          <OtherBranch worktree={worktree} reviewing={reviewing} />
          <IgnoredFiles reviewing={reviewing} />
        </FormDialog>
      )}
      {confirming === 'keep' && (
        <FormDialog
          title="Keep the branch?"
          submitLabel="Keep branch"
          onSubmit={() => keep().then(clear)}
          onClose={close}
        >
          <IgnoredFiles reviewing={reviewing} />
        </FormDialog>
      )}
      {confirming === 'discard' && (
        <FormDialog
          title="Discard this worktree?"
          submitLabel="Discard"
          onSubmit={() => call('worktrees.discard', { id, confirmed: true }).then(clear)}
          onClose={close}
        >
          <p className="wrap-anywhere">
            This deletes the worktree of #{id}, with its changes to {countFiles(files)}, and the branch{' '}
            {worktree.branch}. Any agent that works there is stopped. It cannot be undone.
          </p>
          <IgnoredFiles reviewing={reviewing} />
        </FormDialog>
      )}
    </div>
  );
}
