import { callsOver, type HostConnection } from '../client/connection.ts';
import { type BelayCommand, HostStartError, installedCommands, reachHost } from '../client/start.ts';
import { dataFolderOf } from '../main/machines/paths/home.ts';
import type { Environment } from '../main/machines/process/environment.ts';
import { admittedVariables } from '../main/runs/agent-variables.ts';
import type { Call } from '../shared/api/index.ts';

/** The `belay` script of the build that made this package. */
declare const BUILT_BELAY: string;

/** Paperclip's signing keys and database, which a host that outlives it has no use for. */
const SERVER_VARIABLE = /^(?:PAPERCLIP|BETTER_AUTH_|DATABASE_)/i;

export function belayCommands(): [BelayCommand, ...BelayCommand[]] {
  return installedCommands(dataFolderOf(process.env), BUILT_BELAY);
}

interface Visit {
  signal?: AbortSignal;
  /** An agent's own. Its credentials count as the caller's, so that the host knows who pays. */
  variables?: Environment;
}

/** Starts a host if there is none. Paperclip counts as connected until the work is done. */
export async function asPaperclip<T>(work: (call: Call) => Promise<T>, visit: Visit = {}): Promise<T> {
  const host = await connect(visit);
  return work(host.call).finally(host.close);
}

async function connect({ signal, variables = {} }: Visit): Promise<HostConnection> {
  const dataFolder = dataFolderOf(process.env);
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !SERVER_VARIABLE.test(name)));
  const greeting = { kind: 'paperclip', env: { ...env, ...admittedVariables(variables, [], false) } } as const;
  try {
    return callsOver(await reachHost(dataFolder, greeting, { commands: belayCommands(), env, signal }));
  } catch (error) {
    if (!(error instanceof HostStartError)) throw error;
    throw new Error(
      `Belay is not running in ${dataFolder} and could not be started. Open Belay once as the user that runs Paperclip, or set BELAY_HOME for Paperclip.\n${error.message}`,
    );
  }
}
