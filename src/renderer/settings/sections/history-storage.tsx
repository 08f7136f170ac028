import type { ReactNode } from 'react';
import { call } from '../../host/connection.ts';
import { useFetched } from '../../host/use-fetched.ts';
import { Button } from '../../ui/button.tsx';
import { counted, formatBytes } from '../../ui/format.ts';
import { ErrorText } from '../../ui/text.tsx';
import { announce } from '../../ui/toasts.tsx';
import { useAction } from '../../ui/use-action.ts';

export function StorageSetting(): ReactNode {
  const { value: status, error } = useFetched(null, () => call('history.status'), { topic: 'history' });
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
        <Button busy={rebuild.busy} onClick={start}>
          {rebuild.busy ? 'Rebuilding…' : 'Rebuild the index'}
        </Button>
      </div>
      {problem && <ErrorText>{problem}</ErrorText>}
    </section>
  );
}
