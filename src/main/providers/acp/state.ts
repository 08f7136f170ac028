import type { AgentState } from '../provider.ts';
import { AvailableCommands, ContextUsage, type Update } from './protocol.ts';

/** What an update says of how things stand, as against what happened. */
export function stateIn(update: Update): AgentState | undefined {
  if (update.sessionUpdate === 'usage_update') {
    const usage = ContextUsage.safeParse(update).data;
    // After a cancelled prompt an agent reports none.
    return usage?.used ? { context: { usedTokens: usage.used, maxTokens: usage.size || null } } : undefined;
  }
  if (update.sessionUpdate !== 'available_commands_update') return undefined;
  const commands = AvailableCommands.safeParse(update).data?.availableCommands;
  return {
    commands: commands?.map(({ name, description = '', input }) => ({ name, description, argumentHint: input?.hint })),
  };
}
