import { messageOf } from '../../shared/failure.ts';
import type { CliSettings } from '../approvals/rules/cli-rules.ts';
import type { Machine } from '../machines/machine.ts';
import type { Environment } from '../machines/process/environment.ts';
import type { Provider, SettingsPlace } from './provider.ts';

/** Reads the CLIs' own settings with a run's variables, which can move them. `environmentOf(0)` gives the host's. */
export function readCliSettings(
  providers: Provider[],
  machine: Machine,
  environmentOf: (runId: number) => Environment,
): CliSettings {
  const cliOf = (runId: number): SettingsPlace['cli'] => ({ machine, home: machine.home, env: environmentOf(runId) });
  return {
    hiddenFiles: (cwd, runId) =>
      Promise.all(providers.map((provider) => provider.hiddenFiles?.({ cli: cliOf(runId), cwd }) ?? [])).then(
        (lists) => lists.flat(),
        () => undefined,
      ),
    rules: () =>
      Promise.all(
        providers.map(async ({ label, userRules }) => ({
          cli: label,
          rules:
            (await userRules?.(cliOf(0)).catch((error: unknown) => [
              { text: 'Its settings', effect: 'allow' as const, match: messageOf(error) },
            ])) ?? [],
        })),
      ),
  };
}
