import { type ReactNode, useState } from 'react';
import { countFiles, type Worktree } from '../../../shared/changes.ts';
import { ARCHIVE_DAYS } from '../../../shared/landing.ts';
import type { RunSummary } from '../../../shared/run.ts';
import { call } from '../../host/connection.ts';
import { Choice } from '../../ui/field.tsx';
import { FormDialog } from '../../ui/form-dialog.tsx';
import { applyReviewed, destinationOf, keepReviewed } from '../apply.ts';
import { IgnoredFiles, NameList, OtherBranch } from '../consequences.tsx';
import type { Reviewing } from '../use-review.ts';

interface Props {
  run: RunSummary;
  worktree: Worktree;
  reviewing: Reviewing;
  onClose(): void;
}

export function ApplyDialog({
  run,
  worktree,
  reviewing,
  onClose,
  takenBack,
}: Props & { takenBack: string[] }): ReactNode {
  const [bringBack, setBringBack] = useState(true);
  return (
    <FormDialog
      title={`Apply to ${destinationOf(reviewing)}?`}
      submitLabel="Apply"
      onSubmit={() => applyReviewed(run.id, reviewing, takenBack.length > 0 ? bringBack : undefined)}
      onClose={onClose}
    >
      <OtherBranch worktree={worktree} reviewing={reviewing} />
      {takenBack.length > 0 && (
        <div className="space-y-1.5">
          <p>Your checkout no longer has all that was applied earlier to these files.</p>
          <NameList label="Files that were taken back" names={takenBack} />
          <Choice type="checkbox" checked={bringBack} onChange={setBringBack}>
            Bring that back too
          </Choice>
        </div>
      )}
    </FormDialog>
  );
}

export function KeepDialog({ run, worktree, reviewing, onClose }: Props): ReactNode {
  return (
    <FormDialog
      title="Keep the branch?"
      submitLabel="Keep branch"
      onSubmit={() => keepReviewed(run.id, reviewing)}
      onClose={onClose}
    >
      <p className="wrap-anywhere">
        The work stays on {worktree.branch}. The worktree is deleted, and can be restored for {ARCHIVE_DAYS} days.
      </p>
      <IgnoredFiles reviewing={reviewing} />
    </FormDialog>
  );
}

export function DiscardDialog({ run: { id, changes }, worktree, reviewing, onClose }: Props): ReactNode {
  const [forGood, setForGood] = useState(false);
  return (
    <FormDialog
      title="Discard this worktree?"
      submitLabel="Discard"
      isDestructive
      onSubmit={() => call('worktrees.discard', { id, confirmed: true, forGood })}
      onClose={onClose}
    >
      <p className="wrap-anywhere">
        This deletes the worktree of #{id}, with its changes to {countFiles(changes?.files ?? 0)}, and the branch{' '}
        {worktree.branch}. Any agent that works there is stopped.{' '}
        {(worktree.applied || worktree.pushed) && 'What you have applied or pushed stays. '}
        {forGood ? 'It cannot be undone.' : `You can restore it for ${ARCHIVE_DAYS} days.`}
      </p>
      <IgnoredFiles reviewing={reviewing} />
      <Choice type="checkbox" checked={forGood} onChange={setForGood}>
        Save nothing to restore it from
      </Choice>
    </FormDialog>
  );
}
