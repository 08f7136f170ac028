import type { ReactNode } from 'react';
import { call } from '../host/connection.ts';
import { Button } from '../ui/button.tsx';
import { ErrorText } from '../ui/text.tsx';
import { useAction } from '../ui/use-action.ts';

/** Stands in for a target's providers, which would each say the same. */
export function Unreachable({ target, problem }: { target: string; problem: string }): ReactNode {
  const { busy, error, run } = useAction();
  return (
    <div className="space-y-3 rounded-lg border bg-panel p-3.5">
      <ErrorText>{error ?? problem}</ErrorText>
      <Button busy={busy} onClick={() => busy || run(() => call('targets.test', { name: target }))}>
        {busy ? 'Connecting…' : 'Try again'}
      </Button>
    </div>
  );
}
