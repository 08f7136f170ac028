import type { ReactNode } from 'react';
import { useRuns } from '../stores/runs.ts';
import { useTurnDialog } from '../stores/turn-dialogs.ts';
import { ForkDialog } from './fork-dialog.tsx';
import { RewindDialog } from './rewind-dialog.tsx';

export function TurnDialogs(): ReactNode {
  const { fork, rewind } = useTurnDialog();
  const run = useRuns(({ byId }) => byId.get((fork ?? rewind)?.id ?? 0));
  if (!run) return null;
  return rewind ? <RewindDialog run={run} turn={rewind.turn} /> : <ForkDialog run={run} turn={fork?.turn} />;
}
