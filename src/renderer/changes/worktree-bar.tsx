import { GitBranch, TriangleAlert } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { nameFiles, type Review, type Worktree } from '../../shared/changes.ts';
import { type Act, ARCHIVE_DAYS } from '../../shared/landing.ts';
import type { RunSummary } from '../../shared/run.ts';
import { isResting } from '../../shared/run-status.ts';
import { call } from '../host/connection.ts';
import { useFetched } from '../host/use-fetched.ts';
import { openInEditor } from '../stores/editor.ts';
import { useShortFolder } from '../stores/host.ts';
import { Button } from '../ui/button.tsx';
import { counted, dotted } from '../ui/format.ts';
import { Revealed } from '../ui/revealed.tsx';
import { ErrorText } from '../ui/text.tsx';
import { attempt } from '../ui/toasts.tsx';
import { useAction } from '../ui/use-action.ts';
import { applyReviewed, destinationOf, ignoredIn, isOtherBranch, keepReviewed } from './apply.ts';
import { ActDialog } from './landing/act-dialog.tsx';
import { ApplyDialog, DiscardDialog, KeepDialog } from './landing/closing-dialogs.tsx';
import { DiskUsage } from './landing/disk-usage.tsx';
import { OpenUpdateBar } from './landing/open-update-bar.tsx';
import { PullRequestBar } from './landing/pull-request-bar.tsx';
import { showChanges } from './store.ts';
import type { Reviewing } from './use-review.ts';

const ARCHIVE_HINT = `Both archive the worktree, which frees its space and can be undone for ${ARCHIVE_DAYS} days.`;
const DAY = new Intl.DateTimeFormat(undefined, { month: 'long', day: 'numeric' });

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

export function Fate({ worktree }: { worktree: Worktree }): ReactNode {
  const { state, branch, project, applied, archive, hasBranch } = worktree;
  const folder = useShortFolder(project);
  const text = {
    planned: 'Its worktree is made when its first turn starts.',
    open: applied?.isCurrent && `Applied to ${folder}. The worktree stays, and the next Apply brings what is new.`,
    applied: `Applied to ${folder}${hasBranch ? `, and kept on the branch ${branch}` : ''}.`,
    kept: `Kept on the branch ${branch}.`,
    discarded: archive ? 'Discarded.' : 'Discarded. Only this record is left.',
  }[state];
  return (
    text && (
      <p role="status" className="flex-1 rounded-md bg-raised px-2.5 py-1.5 wrap-anywhere">
        {text}
        {archive && ` The worktree can be restored until ${DAY.format(archive.until)}.`}
      </p>
    )
  );
}

interface BarProps {
  run: RunSummary;
  worktree: Worktree;
  reviewing: Reviewing;
}

function OpenWorktree({ run, worktree, reviewing }: BarProps): ReactNode {
  const { id } = run;
  const { busy, error, run: perform, clear } = useAction();
  const [dialog, setDialog] = useState<Act | 'apply' | 'keep' | 'discard' | null>(null);
  const atRest = isResting(run.status);
  const version = [atRest, atRest && reviewing.review, worktree];
  const { value: status, reload } = useFetched({ id }, (ref) => call('landing.status', ref), {
    version,
    onReturn: true,
  });
  const { takenBack = [], behind = 0, uncommitted = 0, update = null, head } = status ?? {};
  const ready = atRest && !busy && reviewing.review !== undefined && !update;
  const { applied, pushed, pullRequest } = worktree;
  const ignored = ignoredIn(reviewing);
  const hasWork = Boolean(run.changes?.files);
  const isPushed = uncommitted === 0 && pushed !== undefined && pushed.commit === head;
  const hasNews = applied ? !applied.isCurrent || takenBack.length > 0 : hasWork;
  function open(next: typeof dialog): void {
    clear();
    setDialog(next);
  }
  function close(): void {
    setDialog(null);
    reload();
    reviewing.reload();
  }
  function apply(): void {
    if (takenBack.length > 0 || isOtherBranch(worktree, reviewing)) open('apply');
    else perform(() => applyReviewed(id, reviewing).finally(reload));
  }
  function keep(): void {
    if (ignored.length > 0) open('keep');
    else perform(() => keepReviewed(id, reviewing));
  }
  const closing = { run, worktree, reviewing, onClose: close };
  return (
    <>
      <div className="space-y-1.5 rounded-lg border bg-panel px-2.5 py-2">
        <div className="flex flex-wrap items-center gap-x-1.5 text-xs text-muted">
          <GitBranch size={13} className="shrink-0" />
          <span className="max-w-[85%] truncate font-mono text-ink">{worktree.branch}</span>
          <span className="flex-1 whitespace-nowrap">
            {atRest
              ? dotted(
                  !update &&
                    behind > 0 &&
                    `${counted(behind, 'commit')} behind ${worktree.baseBranch ?? 'your checkout'}`,
                  !update && uncommitted > 0 && `${counted(uncommitted, 'file')} uncommitted`,
                  status && pushed && (isPushed ? 'pushed' : 'more to push'),
                )
              : 'This can land once the turn has ended.'}
          </span>
          <DiskUsage id={id} version={atRest} />
          <Button
            look="quiet"
            title={worktree.path}
            onClick={() => attempt(call('desktop.copy', { text: worktree.path }))}
          >
            Copy path
          </Button>
          {!worktree.target && (
            <Button look="quiet" onClick={() => openInEditor({ path: worktree.path })}>
              Open in editor
            </Button>
          )}
        </div>
        <div className="flex flex-wrap items-center gap-2">
          <Button
            look={run.check?.status === 'failed' ? 'plain' : 'primary'}
            disabled={!ready || !hasNews}
            onClick={apply}
          >
            <span className="max-w-64 truncate">Apply to {destinationOf(reviewing)}</span>
          </Button>
          <Button disabled={!ready} onClick={() => open('update')}>
            Update…
          </Button>
          <Button disabled={!ready || uncommitted === 0} onClick={() => open('commit')}>
            Commit…
          </Button>
          <Button disabled={!ready || isPushed || !(hasWork || pushed)} onClick={() => open('push')}>
            Push…
          </Button>
          {pullRequest?.state !== 'open' && (
            <Button disabled={!ready || !hasWork} onClick={() => open('pull-request')}>
              Open pull request…
            </Button>
          )}
          <div className="ml-auto flex gap-1" title={ARCHIVE_HINT}>
            <Button look="quiet" disabled={!ready} onClick={keep}>
              Keep branch
            </Button>
            <Button look="quiet" isDestructive disabled={busy} onClick={() => open('discard')}>
              Discard…
            </Button>
          </div>
        </div>
        {ignored.length > 0 && (
          <p className="line-clamp-2 text-xs text-muted wrap-anywhere">
            Ignored by Git, and so not applied: <Revealed text={nameFiles(ignored)} />
          </p>
        )}
      </div>
      {update && (
        <OpenUpdateBar
          id={id}
          update={update}
          atRest={atRest}
          onFinish={() => open('finish-update')}
          onChange={close}
        />
      )}
      {pullRequest && <PullRequestBar id={id} pullRequest={pullRequest} onArchive={ready ? keep : undefined} />}
      {takenBack.length === 0 && <Fate worktree={worktree} />}
      {error && <ErrorText>{error}</ErrorText>}
      {dialog === 'apply' ? (
        <ApplyDialog {...closing} takenBack={takenBack} />
      ) : dialog === 'keep' ? (
        <KeepDialog {...closing} />
      ) : dialog === 'discard' ? (
        <DiscardDialog {...closing} />
      ) : (
        dialog && <ActDialog act={dialog} run={run} worktree={worktree} onClose={close} />
      )}
    </>
  );
}

function ClosedWorktree({ run: { id }, worktree }: BarProps): ReactNode {
  const { busy, error, run: perform } = useAction();
  return (
    <>
      <div className="flex items-center gap-2">
        <Fate worktree={worktree} />
        {worktree.archive && (
          <Button busy={busy} disabled={busy} onClick={() => perform(() => call('worktrees.restore', { id }))}>
            Restore
          </Button>
        )}
      </div>
      {error && <ErrorText>{error}</ErrorText>}
    </>
  );
}

export function WorktreeBar(props: BarProps): ReactNode {
  return (
    <div className="space-y-2">
      {props.worktree.state === 'open' ? <OpenWorktree {...props} /> : <ClosedWorktree {...props} />}
      <Overlaps {...props.reviewing.review} />
    </div>
  );
}
