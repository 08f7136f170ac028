import type { RunRequest } from '../../../shared/run.ts';
import { call } from '../../host/connection.ts';
import { rememberRuns } from '../../stores/runs.ts';
import { showChanges } from '../store.ts';

/** Sends a request to its provider and to the rivals, which use their default models, and shows them side by side. */
export async function startComparison(own: Omit<RunRequest, 'isolation'>, rivals: string[]): Promise<void> {
  const { provider, model, effort, ...request } = own;
  const agents = [{ provider, model, effort }, ...rivals.map((rival) => ({ provider: rival }))];
  const runs = await call('worktrees.compare', { agents, request });
  rememberRuns(runs);
  if (runs[0]?.comparison) showChanges(runs[0].comparison);
}
