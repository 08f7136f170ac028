import type { ReactNode } from 'react';
import { WaitingList } from '../inbox/waiting-list.tsx';
import { DecisionLog } from './decision-log.tsx';

export function ApprovalsScreen(): ReactNode {
  return (
    <>
      <div className="relative w-2/5 max-w-180 shrink-0 overflow-y-auto border-r p-4 [overflow-anchor:none]">
        <WaitingList />
      </div>
      <DecisionLog />
    </>
  );
}
