import { RefreshCw } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { ImportOffer } from '../rules/import-button.tsx';
import { openNewAgent, showSettings } from '../stores/navigation.ts';
import { describeStatus, isUsable, useStatuses } from '../stores/provider-statuses.ts';
import { checkProviders } from '../stores/providers.ts';
import { Button } from '../ui/button.tsx';
import { dotted } from '../ui/format.ts';
import { Mark } from '../ui/mark.tsx';
import { attempt } from '../ui/toasts.tsx';

export function Welcome(): ReactNode {
  const providers = useStatuses();
  const [checking, setChecking] = useState(false);
  const nothingInstalled = providers.length > 0 && providers.every(({ status }) => status?.installed === false);

  function checkAgain(): void {
    const ids = providers.map(({ info }) => info.id);
    setChecking(true);
    attempt(checkProviders(ids, true).finally(() => setChecking(false)));
  }

  return (
    <div className="flex h-full overflow-y-auto">
      <div className="m-auto w-full max-w-lg space-y-4 p-4">
        <h2 className="text-xl font-semibold">
          {nothingInstalled ? 'Install an agent to begin' : 'No agent is at work'}
        </h2>
        <p className="text-muted">
          {nothingInstalled
            ? 'Belay runs the coding agents on your computer, and has found none. Install one of these, sign in to it, and check again.'
            : 'Start one here, or connect your editor and let it delegate to one. Each agent gets a live pane, and asks you before it writes.'}
        </p>
        <ul className="divide-y rounded-lg border bg-panel empty:hidden">
          {providers.map(({ info, status }) => (
            <li key={info.id} className="grid grid-cols-[auto_1fr_auto] gap-x-2 px-3 py-2.5">
              <Mark state={isUsable(status) ? 'succeeded' : status?.installed ? 'failed' : 'queued'} />
              <span className="font-medium">{info.label}</span>
              <span className="text-muted">{dotted(status?.version, describeStatus(status))}</span>
              <p className="col-span-2 col-start-2 text-xs text-muted wrap-anywhere">
                {status?.installed === false ? info.installHint : (status?.problem ?? status?.payer)}
              </p>
            </li>
          ))}
        </ul>
        <div className="flex gap-2">
          {!nothingInstalled && (
            <Button look="primary" onClick={openNewAgent}>
              Start an agent
            </Button>
          )}
          <Button onClick={() => showSettings('connect')}>Connect an IDE</Button>
          <Button aria-disabled={checking} onClick={checkAgain}>
            <RefreshCw size={13} /> Check again
          </Button>
        </div>
        {!nothingInstalled && <ImportOffer />}
      </div>
    </div>
  );
}
