import type { RunSummary } from '../../shared/run.ts';
import { call } from '../host/connection.ts';
import type { Tuning } from './turn-settings.ts';

export function isWorking({ status }: RunSummary): boolean {
  return status === 'running' || status === 'waiting';
}

export function tuningOf(run: RunSummary): Tuning {
  const { id, provider, cwd, target, options } = run;
  return {
    to: { provider, cwd, target },
    settings: { model: options.model ?? null, effort: options.effort ?? null, plan: options.plan },
    keepsChoices: true,
    planRefusal: isWorking(run) ? 'Plan mode can change once this turn has ended.' : undefined,
    change: (change) => call('runs.configure', { id, ...change }),
  };
}
