import { Bot, Inbox, Smartphone } from 'lucide-react';
import type { ReactNode } from 'react';
import { useApprovals } from '../stores/approvals.ts';
import { Toasts } from '../ui/toasts.tsx';
import { AgentsScreen } from './agents-screen.tsx';
import { DeviceScreen } from './device-screen.tsx';
import type { Identity } from './identity.ts';
import { InboxScreen } from './inbox-screen.tsx';
import { useStanding } from './link.ts';
import { NewAgentScreen } from './new-agent-screen.tsx';
import { ConfirmScreen, PairScreen } from './pair-screen.tsx';
import { goTo, useRoute } from './route.ts';
import { RunScreen } from './run-screen.tsx';

const TABS = [
  { route: 'inbox', label: 'Inbox', Icon: Inbox },
  { route: 'agents', label: 'Agents', Icon: Bot },
  { route: 'device', label: 'This device', Icon: Smartphone },
] as const;

function Tabs({ current }: { current: string }): ReactNode {
  const waiting = useApprovals(({ pending }) => pending.length);
  return (
    <nav aria-label="Screens" className="flex shrink-0 border-t bg-panel">
      {TABS.map(({ route, label, Icon }) => (
        <button
          key={route}
          type="button"
          aria-current={route === current ? 'page' : undefined}
          className={`relative flex h-14 flex-1 flex-col items-center justify-center text-xs ${route === current ? 'font-medium' : 'text-muted'}`}
          onClick={() => goTo(route, 'replace')}
        >
          <Icon size={22} />
          {label}
          {route === 'inbox' && waiting > 0 && (
            <span className="absolute top-1 left-1/2 ml-1.5 min-w-4.5 rounded-full bg-ask px-1 text-panel">
              {waiting}
            </span>
          )}
        </button>
      ))}
    </nav>
  );
}

function Screens(): ReactNode {
  const { name, value } = useRoute();
  if (name === 'run') return <RunScreen key={value} id={Number(value)} />;
  if (name === 'new') return <NewAgentScreen />;
  const tab = name === 'agents' || name === 'device' ? name : 'inbox';
  return (
    <>
      {tab === 'inbox' && <InboxScreen soughtId={name === 'card' ? Number(value) : undefined} />}
      {tab === 'agents' && <AgentsScreen />}
      {tab === 'device' && <DeviceScreen />}
      <Tabs current={tab} />
    </>
  );
}

/** `notice` says why a device that had a key no longer has one. */
export function App({ identity, notice }: { identity: Identity | undefined; notice: string | null }): ReactNode {
  const standing = useStanding();
  const paired = identity && (standing === 'unconfirmed' ? <ConfirmScreen digits={identity.digits} /> : <Screens />);
  return (
    <div className="mx-auto flex h-dvh max-w-2xl flex-col">
      {paired ?? <PairScreen notice={notice} />}
      <div className="h-[env(safe-area-inset-bottom)] shrink-0 bg-panel" />
      <Toasts />
    </div>
  );
}
