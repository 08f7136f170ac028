import { Keyboard } from 'lucide-react';
import { type ReactNode, useEffect } from 'react';
import { useShallow } from 'zustand/shallow';
import { COMMANDS } from '../../shared/commands.ts';
import { providerKey } from '../../shared/provider.ts';
import { hasEnded } from '../../shared/run-status.ts';
import { onMachine } from '../../shared/target.ts';
import { openKeySheet } from '../palette/key-sheet.tsx';
import { useHost } from '../stores/host.ts';
import { showSettings } from '../stores/navigation.ts';
import { usePanes } from '../stores/panes.ts';
import { checkProviders, useProviders } from '../stores/providers.ts';
import { useRuns } from '../stores/runs.ts';
import { IconButton } from '../ui/button.tsx';
import { dotted, formatTokens } from '../ui/format.ts';
import { shortcutLabel } from '../ui/shortcut.ts';
import { attempt } from '../ui/toasts.tsx';
import { useSlowWork } from '../ui/work.ts';

/** The fullest limit of each provider that is at work. */
function Quotas(): ReactNode {
  const working = useRuns(
    useShallow(({ byId }) => {
      const live = [...byId.values()].filter(({ status }) => !hasEnded(status));
      return [...new Set(live.map(({ provider, target }) => providerKey(provider, target)))];
    }),
  );
  useEffect(() => {
    for (const [provider = '', target] of working.map((key) => key.split('@'))) {
      attempt(checkProviders([provider], false, target));
    }
  }, [working]);
  // The end of a turn is when a quota has moved. The host asks a CLI at most once a minute.
  const latest = useRuns(
    useShallow(({ byId }) => {
      const [run] = [...byId.values()].sort((a, b) => (b.endedAt ?? 0) - (a.endedAt ?? 0));
      return { provider: run?.provider ?? '', target: run?.target, endedAt: run?.endedAt };
    }),
  );
  useEffect(() => {
    const { provider, target } = latest;
    const known = useProviders.getState().statuses[providerKey(provider, target)];
    if (known?.quota.length) attempt(checkProviders([provider], false, target));
  }, [latest]);
  const statuses = useProviders((state) => state.statuses);
  return Object.entries(statuses).map(([key, { label, quota, target }]) => {
    const [fullest] = quota.toSorted((a, b) => b.usedPercent - a.usedPercent);
    return (
      fullest && (
        <span
          key={key}
        >{`${label}${onMachine({ target })} ${Math.round(fullest.usedPercent)}% of ${fullest.label} limit`}</span>
      )
    );
  });
}

export function StatusBar(): ReactNode {
  const status = useHost((state) => state.status);
  const hidden = usePanes((state) => (state.room > 0 ? state.hidden : 0));
  const isWorking = useSlowWork(({ count }) => count > 0);
  const { label, shortcut } = COMMANDS.keySheet;
  const clients = [...new Set(status?.clients)].join(', ');
  return (
    <footer className="flex h-6.5 shrink-0 items-center gap-5 border-t px-3.5 text-xs whitespace-nowrap text-muted">
      {status ? (
        <>
          <button
            type="button"
            title="Connect an IDE"
            className="flex h-full min-w-0 items-center gap-1.5 hover:text-ink"
            onClick={() => showSettings('connect')}
          >
            <span className={`size-2 shrink-0 rounded-full ${clients ? 'bg-good' : 'border border-muted'}`} />
            <span className="truncate">Bridge: {clients || 'no client connected'}</span>
          </button>
          <span className="flex-1">
            {dotted(
              `${status.slots.used} of ${status.slots.total} slots`,
              status.slots.queued > 0 && `${status.slots.queued} queued`,
              hidden > 0 && `${hidden} not in the grid`,
            )}
          </span>
          <span aria-live="polite" className={isWorking ? 'working relative py-1 text-busy' : 'sr-only'}>
            {isWorking && 'Working…'}
          </span>
          <Quotas />
          <span>Today {formatTokens(status.tokensToday)}</span>
          <IconButton
            icon={Keyboard}
            label={label}
            keys={shortcut && shortcutLabel(shortcut)}
            className="-mx-2"
            onClick={openKeySheet}
          />
        </>
      ) : (
        'Connecting…'
      )}
    </footer>
  );
}
