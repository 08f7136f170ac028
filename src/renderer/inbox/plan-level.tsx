import { type ReactNode, useState } from 'react';
import { ASK_FIRST } from '../../shared/access.ts';
import type { Approval } from '../../shared/approval.ts';
import { RunLevelPicker } from '../access/run-level.tsx';
import { call } from '../host/connection.ts';
import { useRuns } from '../stores/runs.ts';
import { ConfirmPanel } from './confirm-panel.tsx';

/** Approves a plan together with the level at which it is carried out. */
export function PlanLevel({ approval }: { approval: Approval }): ReactNode {
  const { id, runId } = approval;
  const present = useRuns(({ byId }) => byId.get(runId)?.options.access);
  const [access, setAccess] = useState(present ?? ASK_FIRST);
  return (
    <ConfirmPanel
      approvalId={id}
      label="Approve at this level"
      confirm={() => call('access.change', { id: runId, access, planId: id })}
    >
      <RunLevelPicker mustWrite run={approval} value={access} onChange={setAccess} />
    </ConfirmPanel>
  );
}
