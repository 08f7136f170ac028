import { X } from 'lucide-react';
import type { ReactNode } from 'react';
import { STATUS_LABELS } from '../../shared/transcript/format.ts';
import { Card } from '../inbox/card.tsx';
import { useApprovals } from '../stores/approvals.ts';
import { showRun } from '../stores/panes.ts';
import { RunTranscript } from '../transcript/run-transcript.tsx';
import { Button, IconButton } from '../ui/button.tsx';
import { dotted } from '../ui/format.ts';
import { Mark } from '../ui/mark.tsx';
import { attempt } from '../ui/toasts.tsx';
import { describeWork, useOrigin } from './agent-node.tsx';
import type { Agent } from './agents.ts';
import { select } from './store.ts';

/** An agent's cards and its transcript. A run's include those of its sub-agents. */
export function AgentPanel({ agent }: { agent: Agent }): ReactNode {
  const { id, runId, name, shown } = agent;
  const subAgentId = typeof id === 'string' ? id : undefined;
  const cards = useApprovals(({ pending }) => pending).filter(
    (approval) => approval.runId === runId && (!subAgentId || approval.request.agentId === subAgentId),
  );
  return (
    <aside aria-label={`Agent ${name}`} className="flex h-full flex-col bg-panel">
      <div className="border-b py-1.5 pr-1.5 pl-2.5">
        <div className="flex items-center gap-1.5">
          <Mark state={shown} />
          <h2 className="flex-1 truncate font-semibold" title={name}>
            {name}
          </h2>
          <Button look="quiet" onClick={() => attempt(showRun(runId))}>
            Open run #{runId}
          </Button>
          <IconButton icon={X} label="Back to the inbox" onClick={() => select(null)} />
        </div>
        <p className="text-xs text-muted wrap-anywhere">
          {dotted(STATUS_LABELS[shown], useOrigin(agent), describeWork(agent))}
        </p>
      </div>
      <div className="relative max-h-3/5 shrink-0 space-y-2 overflow-y-auto border-b bg-window p-2.5 [overflow-anchor:none] empty:hidden">
        {cards.map((approval) => (
          <Card key={approval.id} approval={approval} />
        ))}
      </div>
      <div className="flex min-h-0 flex-1 flex-col">
        <RunTranscript runId={runId} subAgentId={subAgentId} />
      </div>
    </aside>
  );
}
