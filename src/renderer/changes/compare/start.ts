import type { StartRequest } from '../../../shared/run.ts';
import { call } from '../../host/connection.ts';
import type { AgentChoice } from '../../stores/new-agent-form.ts';
import { rememberRuns } from '../../stores/runs.ts';
import { showChanges } from '../store.ts';

/** Sends a request to its provider and to the rivals, and shows them side by side. */
export async function startComparison(
  own: Omit<StartRequest, 'isolation' | 'identity' | 'graceSec'>,
  rivals: AgentChoice[],
): Promise<void> {
  const { provider, model, effort, ...request } = own;
  const agents = [{ provider, model, effort }, ...rivals];
  const runs = await call('worktrees.compare', { agents, request });
  rememberRuns(runs);
  if (runs[0]?.comparison) showChanges(runs[0].comparison);
}
