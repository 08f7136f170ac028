import { type ReactNode, useState } from 'react';
import { countFiles } from '../../../shared/changes.ts';
import { ARCHIVE_DAYS } from '../../../shared/landing.ts';
import type { RunSummary } from '../../../shared/run.ts';
import { isResting } from '../../../shared/run-status.ts';
import { call } from '../../host/connection.ts';
import { useProviderLabel } from '../../stores/providers.ts';
import { Button } from '../../ui/button.tsx';
import { Choice } from '../../ui/field.tsx';
import { FormDialog } from '../../ui/form-dialog.tsx';
import { applyReviewed, destinationOf, keepReviewed } from '../apply.ts';
import { IgnoredFiles, OtherBranch } from '../consequences.tsx';
import type { Reviewing } from '../use-review.ts';
import { Fate } from '../worktree-bar.tsx';

function Loss({ run }: { run: RunSummary }): ReactNode {
  return (
    <li>
      {useProviderLabel(run.provider)} #{run.id}, with its changes to {countFiles(run.changes?.files ?? 0)}
    </li>
  );
}

export function KeepOne(props: { run: RunSummary; rivals: RunSummary[]; reviewing: Reviewing }): ReactNode {
  const { run, reviewing } = props;
  const { id, worktree } = run;
  const provider = useProviderLabel(run.provider);
  const [confirming, setConfirming] = useState(false);
  const [asBranch, setAsBranch] = useState(false);
  const losers = props.rivals.filter(
    (rival) => rival.worktree?.state === 'open' || rival.worktree?.state === 'planned',
  );

  /** The others go only once this one is safe. */
  async function keep(): Promise<void> {
    if (worktree?.state === 'open') await (asBranch ? keepReviewed : applyReviewed)(id, reviewing);
    for (const loser of losers) await call('worktrees.discard', { id: loser.id, confirmed: true });
  }

  return (
    <div className="space-y-2 border-t bg-panel p-2">
      {worktree && <Fate worktree={worktree} />}
      {worktree?.state === 'open' && (
        <Button
          className="w-full"
          disabled={!isResting(run.status) || !reviewing.review}
          onClick={() => setConfirming(true)}
        >
          Keep this one…
        </Button>
      )}
      {confirming && (
        <FormDialog
          title={`Keep the work of ${provider}?`}
          isDestructive={losers.length > 0}
          submitLabel={losers.length > 0 ? 'Keep it and discard the rest' : 'Keep it'}
          onClose={() => setConfirming(false)}
          onSubmit={keep}
        >
          <div>
            <Choice type="radio" name="keep" checked={!asBranch} onChange={() => setAsBranch(false)}>
              Apply it to {destinationOf(reviewing)}
            </Choice>
            <Choice type="radio" name="keep" checked={asBranch} onChange={() => setAsBranch(true)}>
              Keep it on the branch {worktree?.branch}
            </Choice>
          </div>
          {worktree && !asBranch && <OtherBranch worktree={worktree} reviewing={reviewing} />}
          {asBranch && <IgnoredFiles reviewing={reviewing} />}
          {losers.length > 0 && (
            <p>These are then stopped and discarded, and can be restored for {ARCHIVE_DAYS} days:</p>
          )}
          <ul className="list-disc pl-5">
            {losers.map((loser) => (
              <Loss key={loser.id} run={loser} />
            ))}
          </ul>
        </FormDialog>
      )}
    </div>
  );
}
