import { type ComponentType, lazy } from 'react';
import type { ScreenId } from '../../shared/commands.ts';
import { AgentsScreen } from '../agents/agents-screen.tsx';

/** Only the first screen is loaded with the window. */
export const SCREENS: Record<ScreenId, ComponentType> = {
  agents: AgentsScreen,
  approvals: lazy(async () => ({ default: (await import('../approvals/approvals-screen.tsx')).ApprovalsScreen })),
  graph: lazy(async () => ({ default: (await import('../graph/graph-screen.tsx')).GraphScreen })),
  changes: lazy(async () => ({ default: (await import('../changes/changes-screen.tsx')).ChangesScreen })),
  history: lazy(async () => ({ default: (await import('../history/history-screen.tsx')).HistoryScreen })),
  providers: lazy(async () => ({ default: (await import('../providers/providers-screen.tsx')).ProvidersScreen })),
  settings: lazy(async () => ({ default: (await import('../settings/settings-screen.tsx')).SettingsScreen })),
};
