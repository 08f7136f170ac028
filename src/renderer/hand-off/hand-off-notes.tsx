import type { ReactNode } from 'react';
import type { RunSummary } from '../../shared/run.ts';
import { call, IS_PHONE } from '../host/connection.ts';
import { showRun } from '../stores/panes.ts';
import { useProviderLabel } from '../stores/providers.ts';
import { Button } from '../ui/button.tsx';
import { useHasPassed } from '../ui/time.tsx';
import { attempt } from '../ui/toasts.tsx';

const RESET = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'short' });

function RunLink({ id, children }: { id: number; children: string }): ReactNode {
  return (
    <button type="button" className="underline hover:text-ink" onClick={() => attempt(showRun(id))}>
      {children} #{id}
    </button>
  );
}

function QuotaOffer({ run, onHandOff }: Required<HandOffNotesProps>): ReactNode {
  const provider = useProviderLabel(run.provider);
  const resetsAt = run.error?.resetsAt ?? null;
  const isBack = useHasPassed(resetsAt);
  return (
    <div role="status" className="mb-2 flex flex-wrap items-center justify-end gap-2 bg-ask-wash py-2 pr-2 pl-2.5">
      <p className="min-w-0 flex-1 basis-48 text-ask">
        {isBack ? `${provider}’s quota is back. Send a message to go on.` : `${provider}’s quota is spent.`}
        {resetsAt !== null && !isBack && (
          <>
            {' '}
            It resets <time dateTime={new Date(resetsAt).toISOString()}>{RESET.format(resetsAt)}</time>.
          </>
        )}
      </p>
      <div className="flex gap-1.5">
        {!isBack && (
          <Button onClick={() => attempt(call('runs.onQuota', { id: run.id, choice: 'wait' }))}>Wait and go on</Button>
        )}
        <Button look="primary" onClick={onHandOff}>
          Hand off…
        </Button>
      </div>
    </div>
  );
}

function QuotaWaitNote({ run: { id, provider, quotaWait } }: { run: RunSummary }): ReactNode {
  const label = useProviderLabel(provider);
  if (!quotaWait?.until) return null;
  const { until, failure } = quotaWait;
  const plan =
    until === failure.resetsAt ? 'The run goes on by itself on' : 'No reset is known, so the run tries again on';
  return (
    <div role="status" className="mb-2 flex flex-wrap items-center justify-end gap-2 bg-raised py-2 pr-2 pl-2.5">
      <p className="min-w-0 flex-1 basis-48">
        {label}’s quota is spent. {plan} <time dateTime={new Date(until).toISOString()}>{RESET.format(until)}</time>.
      </p>
      {!IS_PHONE && (
        <div className="flex gap-1.5">
          <Button onClick={() => attempt(call('runs.retryQuota', { id }))}>Try now</Button>
          <Button onClick={() => attempt(call('runs.onQuota', { id, choice: 'stop' }))}>Stop waiting</Button>
        </div>
      )}
    </div>
  );
}

interface HandOffNotesProps {
  run: RunSummary;
  /** Without it nothing is offered. */
  onHandOff?(): void;
}

/** Links to the runs before and after a hand-off, and the offer of one when the quota is spent. */
export function HandOffNotes({ run, onHandOff }: HandOffNotesProps): ReactNode {
  const { handedFrom, handedTo, error } = run;
  return (
    <>
      {error?.kind === 'quota' && handedTo === null && onHandOff && <QuotaOffer run={run} onHandOff={onHandOff} />}
      <QuotaWaitNote run={run} />
      <p className="flex gap-3 px-2.5 pb-2 text-xs text-muted empty:hidden">
        {handedFrom !== null && <RunLink id={handedFrom}>Took over from</RunLink>}
        {handedTo !== null && <RunLink id={handedTo}>Handed off to</RunLink>}
      </p>
    </>
  );
}
