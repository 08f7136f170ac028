import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import spawn from 'cross-spawn';
import { dial } from '../client/address.ts';
import { callsOver, type HostConnection } from '../client/connection.ts';
import { dataFolderOf, launcherPath } from '../main/machines/paths/home.ts';
import type { Call } from '../shared/api/index.ts';

/** The `belay` script of the build that made this package. */
declare const BUILT_BELAY: string;

/** Paperclip's signing keys and database, which a host that outlives it has no use for. */
const SERVER_VARIABLE = /^(?:PAPERCLIP|BETTER_AUTH_|DATABASE_)/i;

type Command = [file: string, ...args: string[]];

/** The ways to start Belay, the most current first: every host points the launcher at itself. */
export function belayCommands(): [Command, ...Command[]] {
  const launcher = launcherPath(dataFolderOf(process.env));
  const commands: [Command, ...Command[]] = [['belay']];
  if (existsSync(BUILT_BELAY)) commands.unshift([process.execPath, BUILT_BELAY]);
  if (existsSync(launcher)) commands.unshift([launcher]);
  return commands;
}

/** Starts a host if there is none. Paperclip counts as connected until the work is done. */
export async function asPaperclip<T>(work: (call: Call) => Promise<T>, signal?: AbortSignal): Promise<T> {
  const host = await connect(signal);
  return work(host.call).finally(host.close);
}

async function connect(signal?: AbortSignal): Promise<HostConnection> {
  const dataFolder = dataFolderOf(process.env);
  const untried = belayCommands();
  const problems: string[] = [];
  for (;;) {
    signal?.throwIfAborted();
    const socket = await dial(dataFolder, { kind: 'paperclip' });
    if (socket) return callsOver(socket);
    const command = untried.shift();
    if (!command) break;
    problems.push(`${command.at(-1)}: ${(await startHost(command, signal)) || 'no host answered'}`);
  }
  throw new Error(
    `Belay is not running in ${dataFolder} and could not be started. Open Belay once as the user that runs Paperclip, or set BELAY_HOME for Paperclip.\n${problems.join('\n')}`,
  );
}

/** `belay --tray` returns once a host listens. Gives what it complained of. */
async function startHost([file, ...args]: Command, signal?: AbortSignal): Promise<string> {
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !SERVER_VARIABLE.test(name)));
  const child = spawn(file, [...args, '--tray'], {
    env,
    signal,
    stdio: ['ignore', 'ignore', 'pipe'],
    windowsHide: true,
  });
  return Promise.all([child.stderr ? text(child.stderr) : '', once(child, 'close')]).then(
    ([complaint]) => complaint.trim(),
    (error: NodeJS.ErrnoException) => (error.code === 'ENOENT' ? 'not found' : error.message),
  );
}
