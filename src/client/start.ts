// On the bridge's fast path: import nothing heavy. It cannot be loaded on demand, because by the time that a bridge
// has lost its host, an upgrade may have replaced or removed the file.
import { existsSync } from 'node:fs';
import type { Socket } from 'node:net';
import { builtScript } from '../main/installation.ts';
import { homeOf, launcherPath } from '../main/machines/paths/home.ts';
import { BACKGROUND_VARIABLE } from '../main/machines/process/environment.ts';
import { dial, type Greeting } from './address.ts';

/** A way to run `belay`. */
export type BelayCommand = [file: string, ...args: string[]];

export interface StartOptions {
  /** Tried in order. Default: this very copy of Belay. */
  commands?: BelayCommand[];
  env?: NodeJS.ProcessEnv;
  signal?: AbortSignal;
}

/** How often a command is repeated whose host came up and was gone again before we reached it. */
const MAX_ROUNDS = 3;

export class HostStartError extends Error {}

/** For a process that may be older than the installed Belay. The launcher leads, since each host points it at itself. */
export function installedCommands(
  dataFolder: string,
  script = builtScript('belay'),
): [BelayCommand, ...BelayCommand[]] {
  const launcher = launcherPath(dataFolder);
  const commands: [BelayCommand, ...BelayCommand[]] = [['belay']];
  if (existsSync(script)) commands.unshift([process.execPath, script]);
  if (existsSync(launcher)) commands.unshift([launcher]);
  return commands;
}

/**
 * Connects to the host, starting one if there is none. The start is left to `belay --tray`, which exits once the host
 * listens. The host is then nobody's descendant, and survives a client that ends all of its own, as OpenCode does.
 */
export async function reachHost(dataFolder: string, greeting: Greeting, options: StartOptions = {}): Promise<Socket> {
  const { commands = [[process.execPath, builtScript('belay')]], signal } = options;
  const problems = new Set<string>();
  let socket = await dial(dataFolder, greeting);
  for (const command of commands) {
    let problem: string | null = null;
    for (let round = 0; !socket && problem === null && round < MAX_ROUNDS; round++) {
      problem = await runStarter(command, dataFolder, options);
      signal?.throwIfAborted();
      socket = await dial(dataFolder, greeting);
    }
    if (socket) return socket;
    problems.add(problem ?? 'Belay stops as soon as it has started. Run "belay doctor --report".');
  }
  throw new HostStartError([...problems].join('\n'));
}

/** Windows runs a `.cmd` file, which both the launcher and npm's `belay` are there, only through its shell. */
export function starterOf(
  [file, ...args]: BelayCommand,
  platform: NodeJS.Platform,
): { file: string; args: string[]; shell: boolean } {
  if (platform !== 'win32' || args.length > 0) return { file, args: [...args, '--tray'], shell: false };
  // A batch file that is found on PATH by a quoted name is told the wrong folder for itself.
  return { file: `${/^\w+$/.test(file) ? file : `"${file}"`} --tray`, args: [], shell: true };
}

/** Gives what went wrong, or `null` if a host listens. */
function runStarter(
  command: BelayCommand,
  dataFolder: string,
  { env = process.env, signal }: StartOptions,
): Promise<string | null> {
  const { file, args, shell } = starterOf(command, process.platform);
  const child = process.getBuiltinModule('node:child_process').spawn(file, args, {
    // Windows looks for a program in the working folder first, and a project must not supply its own `belay`.
    cwd: homeOf(env),
    env: { ...env, BELAY_HOME: dataFolder, [BACKGROUND_VARIABLE]: '1' },
    stdio: ['ignore', 'ignore', 'pipe'],
    shell,
    signal,
    windowsHide: true,
  });
  let complaint = '';
  child.stderr.setEncoding('utf8').on('data', (text: string) => {
    complaint += text;
  });
  return new Promise((resolve) => {
    const name = command.at(-1);
    child.on('error', (error: NodeJS.ErrnoException) =>
      resolve(`${name}: ${error.code === 'ENOENT' ? 'not found' : error.message}`),
    );
    child.on('close', (code) =>
      resolve(code === 0 ? null : complaint.trim().replace(/^belay: /, '') || `${name} failed.`),
    );
  });
}
