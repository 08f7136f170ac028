import gte from 'semver/functions/gte.js';
import type { Cli } from '../../machines/process/cli.ts';

/** The release of `agy` that each thing arrived in. */
export const SINCE = { streamInput: '1.1.15', acp: '1.5.0', settingsFlag: '1.5.8' } as const;

export function has(cli: Pick<Cli, 'version'>, feature: keyof typeof SINCE): boolean {
  return cli.version !== null && gte(cli.version, SINCE[feature]);
}

/** Belay ends a process with all its descendants, which would cut a background update short. */
export const NO_UPDATE = { AGY_CLI_DISABLE_AUTO_UPDATE: 'true' };
