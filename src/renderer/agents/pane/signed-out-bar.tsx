import type { ReactNode } from 'react';
import type { RunSummary } from '../../../shared/run.ts';
import { call } from '../../host/connection.ts';
import { SignInButton } from '../../providers/sign-in-button.tsx';
import { Button } from '../../ui/button.tsx';
import { ErrorText } from '../../ui/text.tsx';
import { useAction } from '../../ui/use-action.ts';
import { readLastTurn } from '../last-turn.ts';

/** Sends the message of the turn that failed again, and then those that waited behind it. */
async function retry(run: RunSummary): Promise<void> {
  const { prompt, wasDelivered, leftOver } = await readLastTurn(run);
  if (prompt === undefined && leftOver.length === 0) throw new Error('The agent had got far. Send a message to go on.');
  if (wasDelivered && prompt !== undefined) await call('runs.send', { id: run.id, prompt });
  if (leftOver.length > 0) await call('runs.send', { id: run.id, resend: leftOver });
}

export function SignedOutBar({ run }: { run: RunSummary }): ReactNode {
  const { busy, error, run: perform } = useAction();
  if (run.status !== 'failed' || run.error?.kind !== 'signed-out') return null;
  return (
    <div className="mb-2 shrink-0 space-y-1 bg-ask-wash py-1.5 pr-2 pl-2.5">
      <div className="flex items-center gap-1.5">
        <p className="min-w-0 flex-1 truncate text-ask">Not signed in</p>
        <SignInButton provider={run.provider} target={run.target} />
        <Button busy={busy} onClick={() => busy || perform(() => retry(run))}>
          Try again
        </Button>
      </div>
      {error && <ErrorText>{error}</ErrorText>}
    </div>
  );
}
