import type { ReactNode } from 'react';
import { useAnswer } from '../../history/use-answer.ts';
import { call } from '../../host/connection.ts';
import { Button } from '../../ui/button.tsx';
import { counted, formatBytes } from '../../ui/format.ts';
import { ErrorText } from '../../ui/text.tsx';
import { announce } from '../../ui/toasts.tsx';
import { useAction } from '../../ui/use-action.ts';

export function StorageSetting(): ReactNode {
  const { value: status, error } = useAnswer(null, () => call('history.status'));
  const rebuild = useAction();
  const problem = rebuild.error ?? error ?? status?.problem;
  function start(): void {
    if (!rebuild.busy) rebuild.run(() => call('history.rebuild').then(() => announce('The index is rebuilt.')));
  }
  return (
    <section aria-label="Disk used" className="space-y-2 p-3.5">
      <div className="flex items-start gap-6">
        <div className="min-w-0 flex-1 space-y-0.5">
          <h3 className="font-medium">
            Disk used
            {status && `: ${formatBytes(status.diskBytes)} for ${counted(status.conversations, 'conversation')}`}
          </h3>
          <p className="text-xs text-muted">
            Belay keeps its own copy, since a CLI may delete old conversations. Rebuilding the index loses none.
          </p>
        </div>
        <Button aria-disabled={rebuild.busy} onClick={start}>
          {rebuild.busy ? 'Rebuilding…' : 'Rebuild the index'}
        </Button>
      </div>
      {problem && <ErrorText>{problem}</ErrorText>}
    </section>
  );
}
