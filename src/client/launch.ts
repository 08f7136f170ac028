import { spawn } from 'node:child_process';
import { closeSync, fstatSync, mkdirSync, openSync, readFileSync, renameSync, statSync } from 'node:fs';
import type { Socket } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { APP_ROOT, builtScript } from '../main/installation.ts';
import { homeOf } from '../main/machines/paths/home.ts';
import type { Environment } from '../main/machines/process/cli.ts';
import { hiding } from '../main/machines/process/descriptors.ts';
import { copyEnvironment, MARKER_VARIABLE } from '../main/machines/process/environment.ts';
import { BACKGROUND_VARIABLE } from '../main/machines/process/host-environment.ts';
import { findElectron, findHostRuntime, NO_ELECTRON } from '../main/machines/process/runtimes.ts';
import { messageOf } from '../shared/failure.ts';
import { dial, type Greeting } from './address.ts';
import { findDisplay } from './display.ts';

/** The exit code of `belay serve` when another host has the data folder. */
export const ALREADY_RUNNING = 3;

/** Holds the key with which a window that the host has started proves itself. */
export const WINDOW_KEY_VARIABLE = 'BELAY_WINDOW_KEY';

const START_DEADLINE_MS = 60_000;
/** How long the host that beat ours to the lock gets to listen, before we assume that it was on its way out. */
const RIVAL_WAIT_MS = 3000;
const POLL_MS = 20;
const MAX_LOG_BYTES = 1024 * 1024;

interface Command {
  file: string;
  args: string[];
  env: Environment;
}

interface Started {
  exit?: { at: number; failed: boolean };
  lastWords(): string;
}

/** Starts a host, in the tray if there is a display, and connects to it or to whichever host won the race. */
export async function launchHost(dataFolder: string, greeting: Greeting): Promise<Socket> {
  const env = copyEnvironment(process.env);
  let desktop = desktopCommand(env, ['--tray']);
  const start = (): Started => startDetached(desktop ?? windowlessCommand(env), dataFolder, env);
  let started = start();
  for (const deadline = Date.now() + START_DEADLINE_MS; Date.now() < deadline; await sleep(POLL_MS)) {
    const socket = await dial(dataFolder, greeting);
    if (socket) return socket;
    const { exit } = started;
    if (exit?.failed && !desktop) throw new Error(`Belay could not start. ${started.lastWords()}`);
    // A display that is named but dead must not cost the caller its host.
    if (exit?.failed) desktop = null;
    if (exit && (exit.failed || Date.now() - exit.at > RIVAL_WAIT_MS)) started = start();
  }
  throw new Error(`Belay did not start within a minute. ${started.lastWords()}`);
}

/** Starts the desktop app for a windowless host. */
export async function openWindow(
  dataFolder: string,
  env: Environment,
  inTray: boolean,
  isUp: () => boolean | Promise<boolean>,
  privateDescriptors: ReadonlySet<number>,
): Promise<void> {
  const command = desktopCommand(env, inTray ? ['--tray'] : []);
  if (!command) {
    throw new Error(
      findDisplay(env)
        ? NO_ELECTRON
        : 'There is no display, so Belay has no window. "belay ls" and "belay approvals" work in a terminal.',
    );
  }
  const started = startDetached(command, dataFolder, env, privateDescriptors);
  for (const deadline = Date.now() + START_DEADLINE_MS; !(await isUp()); await sleep(POLL_MS)) {
    if (started.exit?.failed || Date.now() > deadline)
      throw new Error(`The window did not open. ${started.lastWords()}`);
  }
}

function desktopCommand(env: Environment, args: string[]): Command | null {
  const [display, file] = [findDisplay(env), findElectron(env)];
  // Chromium refuses to start its sandbox as root.
  const asRoot = process.getuid?.() === 0 ? ['--no-sandbox'] : [];
  return display && file ? { file, args: [APP_ROOT, ...args, ...asRoot], env: display } : null;
}

function windowlessCommand(env: Environment): Command {
  return { ...findHostRuntime(env), args: [builtScript('belay'), 'serve'] };
}

function startDetached(
  command: Command,
  dataFolder: string,
  callerEnv: Environment,
  hidden: ReadonlySet<number> = new Set(),
): Started {
  const { ELECTRON_RUN_AS_NODE: _asNode, [MARKER_VARIABLE]: _marker, ...inherited } = callerEnv;
  const log = openLog(dataFolder);
  const logStart = fstatSync(log.descriptor).size;
  const started: Started = {
    lastWords: () => readFileSync(log.path).subarray(logStart).toString().trim().slice(-1500) || `See ${log.path}.`,
  };
  const child = hiding(hidden, ['ignore', log.descriptor, log.descriptor], (stdio) =>
    spawn(command.file, command.args, {
      cwd: homeOf(callerEnv),
      env: { ...inherited, ...command.env, BELAY_HOME: dataFolder, [BACKGROUND_VARIABLE]: '1' },
      stdio,
      detached: true,
    }),
  );
  closeSync(log.descriptor);
  const noteExit = (code: unknown): void => {
    started.exit = { at: Date.now(), failed: code !== 0 && code !== ALREADY_RUNNING };
  };
  child.on('exit', noteExit).on('error', noteExit).unref();
  return started;
}

function openLog(dataFolder: string): { path: string; descriptor: number } {
  const path = join(dataFolder, 'logs', 'host.log');
  try {
    mkdirSync(join(dataFolder, 'logs'), { recursive: true, mode: 0o700 });
    if ((statSync(path, { throwIfNoEntry: false })?.size ?? 0) > MAX_LOG_BYTES) renameSync(path, `${path}.old`);
    return { path, descriptor: openSync(path, 'a', 0o600) };
  } catch (error) {
    throw new Error(
      `Belay cannot write to ${dataFolder} (${messageOf(error)}). Mend that, or set BELAY_HOME to another folder.`,
    );
  }
}
