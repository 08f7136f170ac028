import { type ComponentType, lazy, type ReactNode } from 'react';
import { AgentsScreen } from '../agents/agents-screen.tsx';
import { ApprovalsScreen } from '../approvals/approvals-screen.tsx';
import { ChangesScreen } from '../changes/changes-screen.tsx';
import { ProvidersScreen } from '../providers/providers-screen.tsx';
import { SettingsScreen } from '../settings/settings-screen.tsx';
import { useApprovals } from '../stores/approvals.ts';

// React Flow, dagre, the virtual list and the grammars stay out of the first load.
const GraphScreen = lazy(async () => ({ default: (await import('../graph/graph-screen.tsx')).GraphScreen }));
const HistoryScreen = lazy(async () => ({ default: (await import('../history/history-screen.tsx')).HistoryScreen }));

export interface Screen {
  id: string;
  label: string;
  View: ComponentType;
  Badge?: ComponentType;
}

function WaitingCount(): ReactNode {
  const count = useApprovals(({ pending }) => pending.length);
  if (count === 0) return null;
  return (
    <span className="min-w-5 rounded-full bg-ask px-1.5 text-xs font-semibold text-window">
      {count}
      <span className="sr-only"> waiting</span>
    </span>
  );
}

/** The tabs of the top bar, in order. Each gets the shortcut of its number. */
export const SCREENS: [Screen, ...Screen[]] = [
  { id: 'agents', label: 'Agents', View: AgentsScreen },
  { id: 'approvals', label: 'Approvals', View: ApprovalsScreen, Badge: WaitingCount },
  { id: 'graph', label: 'Graph', View: GraphScreen },
  { id: 'changes', label: 'Changes', View: ChangesScreen },
  { id: 'history', label: 'History', View: HistoryScreen },
  { id: 'providers', label: 'Providers', View: ProvidersScreen },
  { id: 'settings', label: 'Settings', View: SettingsScreen },
];
