import type { ReactNode } from 'react';
import { type DisplacedRef, describeDisplaced } from '../../../shared/changes.ts';
import type { RunSummary } from '../../../shared/run.ts';
import { call } from '../../host/connection.ts';
import { Button } from '../../ui/button.tsx';
import { Revealed } from '../../ui/revealed.tsx';
import { ErrorText } from '../../ui/text.tsx';
import { useAction } from '../../ui/use-action.ts';

/** Branches and stash entries that a turn moved or deleted. Each stays until it is restored or dismissed. */
export function DisplacedRefs({ run: { id, displacedRefs = [] } }: { run: RunSummary }): ReactNode {
  const { busy, error, run } = useAction();
  if (displacedRefs.length === 0) return null;
  function settle({ ref, commit }: DisplacedRef, restore: boolean): void {
    if (!busy) run(() => call('changes.settleRef', { id, ref, commit, restore }));
  }
  return (
    <div className="mb-2 max-h-32 shrink-0 space-y-1 overflow-y-auto bg-ask-wash py-1.5 pr-2 pl-2.5">
      {displacedRefs.map((each) => (
        <div key={each.ref + each.commit} className="flex items-center gap-1.5">
          <p className="min-w-0 flex-1 text-ask wrap-anywhere">
            <Revealed text={`${describeDisplaced(each)}.`} />
          </p>
          {each.kept && (
            <Button aria-label={`Restore ${each.name}`} aria-disabled={busy} onClick={() => settle(each, true)}>
              Restore
            </Button>
          )}
          <Button
            look="quiet"
            aria-label={`Dismiss ${each.name}`}
            aria-disabled={busy}
            onClick={() => settle(each, false)}
          >
            Dismiss
          </Button>
        </div>
      ))}
      {error && <ErrorText>{error}</ErrorText>}
    </div>
  );
}
