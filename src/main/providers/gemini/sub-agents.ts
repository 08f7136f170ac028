import type { AgentEvent } from '../../../shared/event.ts';
import { ToolCall, type Update } from '../acp/protocol.ts';

const ROLE = /agent '([^']+)'/;

/** The CLI shows a sub-agent only as the call that starts it. One that a policy denies never begins. */
export function followSubAgents(emit: (event: AgentEvent) => void): (update: Update) => void {
  const running = new Set<string>();
  return (update) => {
    if (typeof update.toolCallId !== 'string' || !update.toolCallId.startsWith('invoke_agent')) return;
    const { toolCallId: id, status, title } = ToolCall.parse(update);
    if (status === 'in_progress' && !running.has(id)) {
      running.add(id);
      emit({ type: 'sub-agent', id, state: 'running', role: ROLE.exec(title ?? '')?.[1] });
    } else if ((status === 'completed' || status === 'failed') && running.delete(id)) {
      emit({ type: 'sub-agent', id, state: status === 'completed' ? 'succeeded' : 'failed' });
    }
  };
}
