import { CircleDashed } from 'lucide-react';
import type { ReactNode } from 'react';
import { failurePrompt } from '../../shared/check.ts';
import type { RunSummary } from '../../shared/run.ts';
import { isResting } from '../../shared/run-status.ts';
import { call } from '../host/connection.ts';
import { CheckResult } from '../scripts/check-result.tsx';
import { useReadiness } from '../scripts/proposal.tsx';
import { Button } from '../ui/button.tsx';
import { ErrorText } from '../ui/text.tsx';
import { attempt } from '../ui/toasts.tsx';
import { useAction } from '../ui/use-action.ts';

/** The check's result where the work is landed, and in a worktree the way to a new one. */
export function CheckBar({ run }: { run: RunSummary }): ReactNode {
  const { id, check, worktree, options } = run;
  const isOpen = worktree?.state === 'open';
  const { value: readiness } = useReadiness(isOpen ? run.cwd : '');
  const { busy, error, run: perform } = useAction();
  const canCheck = isOpen && Boolean(options.check || readiness?.scripts.check);
  const atRest = isResting(run.status);
  if (!check && !canCheck) return null;
  return (
    <>
      <div className="flex items-baseline gap-1 text-xs">
        <div className="-mb-1.5 -ml-2 min-w-0 flex-1 pt-1">
          {check && !busy ? (
            <CheckResult run={run} />
          ) : (
            <p className="flex items-center gap-1.5 px-3.5 text-muted">
              <CircleDashed size={13} />
              {busy ? 'The check is running. Its output is in the run’s pane.' : 'Not checked'}
            </p>
          )}
        </div>
        {busy ? (
          <Button look="quiet" onClick={() => attempt(call('runs.stop', { id }))}>
            Stop
          </Button>
        ) : (
          <>
            {check?.status === 'failed' && atRest && (isOpen || !worktree) && (
              <Button look="primary" onClick={() => attempt(call('runs.send', { id, prompt: failurePrompt(check) }))}>
                Send the failure to the agent
              </Button>
            )}
            {canCheck && check?.status !== 'passed' && (
              <Button look="quiet" disabled={!atRest} onClick={() => perform(() => call('scripts.check', { id }))}>
                Run the check
              </Button>
            )}
          </>
        )}
      </div>
      {error && <ErrorText>{error}</ErrorText>}
    </>
  );
}
