import { spawn } from 'node:child_process';
import type { Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { APP_ROOT, builtScript } from '../main/installation.ts';
import { homeOf } from '../main/machines/paths/home.ts';
import type { Environment } from '../main/machines/process/cli.ts';
import { hiding } from '../main/machines/process/descriptors.ts';
import { copyEnvironment, MARKER_VARIABLE } from '../main/machines/process/environment.ts';
import { findElectron, findHostRuntime, NO_ELECTRON } from '../main/machines/process/runtimes.ts';
import { plainBody } from '../shared/text.ts';
import { dial, type Greeting } from './address.ts';
import { findDisplay } from './display.ts';
import { SessionBus } from './session-bus.ts';
import { explainNoWindow, WINDOW_PROBLEM_VARIABLE } from './window-problem.ts';

/** The exit code of `belay serve` when another host has the data folder. */
export const ALREADY_RUNNING = 3;

/** Holds the key with which a window that the host has started proves itself. */
export const WINDOW_KEY_VARIABLE = 'BELAY_WINDOW_KEY';

/** Has the app exit as soon as it could open a window. */
export const TRIAL_FLAG = '--trial';

const NO_DISPLAY = 'There is no display, so Belay has no window. "belay ls" and "belay approvals" work in a terminal.';

export const START_DEADLINE_MS = 60_000;
/** How long the host that beat ours to the lock gets to listen, before we assume that it was on its way out. */
const RIVAL_WAIT_MS = 3000;
const POLL_MS = 20;
/** How long to keep reading a failed host's stderr. Its children may hold the pipe open for longer. */
const LAST_WORDS_MS = 500;
const LAST_WORDS_KEPT = 1500;

interface Command {
  file: string;
  args: string[];
  env: Environment;
}

interface Started {
  /** `killed` is by a signal from outside, which says nothing of whether another try would work. */
  exit?: { at: number; failed: boolean; killed: boolean };
  lastWords(): string;
  kill(): void;
}

/**
 * Starts a host, in the tray if there is a display, and connects to it or to whichever host won the race. The host is
 * a child of this process, so only `belay --tray` calls this. Other clients use `reachHost`.
 */
export async function launchHost(dataFolder: string, greeting: Greeting): Promise<Socket> {
  const env = copyEnvironment(process.env);
  let desktop = desktopCommand(env, ['--tray']);
  let windowProblem = '';
  const start = (): Started =>
    startDetached(desktop ?? windowlessCommand(env), dataFolder, { ...env, [WINDOW_PROBLEM_VARIABLE]: windowProblem });
  let started = start();
  for (const deadline = Date.now() + START_DEADLINE_MS; Date.now() < deadline; await sleep(POLL_MS)) {
    const socket = await dial(dataFolder, greeting);
    if (socket && windowProblem) await announceNoWindow(windowProblem, env);
    if (socket) return socket;
    const { exit } = started;
    if (exit?.failed && !desktop) throw new Error(`Belay could not start. ${started.lastWords()}`);
    // `DISPLAY` may name a display that is gone, so the next try is a windowless host.
    if (exit?.failed && desktop) [windowProblem, desktop] = [explainNoWindow(started.lastWords(), desktop.file), null];
    if (exit && (exit.failed || exit.killed || Date.now() - exit.at > RIVAL_WAIT_MS)) started = start();
  }
  throw new Error(`Belay did not start within a minute. ${started.lastWords()}`);
}

/** An IDE that started the host shows nobody its stderr. */
async function announceNoWindow(problem: string, env: Environment): Promise<void> {
  const [title, body] = [
    'Belay could not open its window',
    `${problem}\nUntil then, "belay approvals" shows what waits.`,
  ];
  console.error(`belay: ${title}. ${body}`);
  const bus = await SessionBus.open(findDisplay(env) ?? {});
  await bus?.notify(title, plainBody(body, process.platform));
  bus?.close();
}

/** Why the desktop app could not open a window, with the remedy, or `null`. It starts no host and shows nothing. */
export async function tryWindow(dataFolder: string, env: Environment): Promise<string | null> {
  const command = desktopCommand(env, [TRIAL_FLAG]);
  if (!command) return findDisplay(env) ? NO_ELECTRON : NO_DISPLAY;
  const started = startDetached(command, dataFolder, env);
  for (const deadline = Date.now() + START_DEADLINE_MS; Date.now() < deadline; await sleep(POLL_MS)) {
    if (started.exit) return started.exit.failed ? explainNoWindow(started.lastWords(), command.file) : null;
  }
  started.kill();
  return `The app did not start within a minute. ${started.lastWords()}`;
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
  if (!command) throw new Error(findDisplay(env) ? NO_ELECTRON : NO_DISPLAY);
  const started = startDetached(command, dataFolder, env, privateDescriptors);
  for (const deadline = Date.now() + START_DEADLINE_MS; !(await isUp()); await sleep(POLL_MS)) {
    if (started.exit?.failed || started.exit?.killed || Date.now() > deadline)
      throw new Error(`The window did not open. ${explainNoWindow(started.lastWords(), command.file)}`);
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
  const child = hiding(hidden, ['ignore', 'ignore', 'pipe'], (stdio) =>
    spawn(command.file, command.args, {
      cwd: homeOf(callerEnv),
      env: { ...inherited, ...command.env, BELAY_HOME: dataFolder },
      stdio,
      detached: true,
    }),
  );
  // Kept in memory: nothing has masked it, and it may be about a data folder that cannot be written.
  let said = '';
  const hear = (text: string): void => {
    said = (said + text).slice(-LAST_WORDS_KEPT);
  };
  (child.stderr as Socket | null)?.setEncoding('utf8').on('data', hear).unref();
  const started: Started = {
    lastWords: () => said.trim().replace(/^belay: /, '') || 'Run "belay doctor --report".',
    kill: () => void child.kill('SIGKILL'),
  };
  const noteExit = (code: number | null, signal: NodeJS.Signals | null = null): void => {
    const killed = signal === 'SIGKILL' || signal === 'SIGTERM';
    started.exit ??= { at: Date.now(), killed, failed: !killed && code !== 0 && code !== ALREADY_RUNNING };
  };
  child
    .on('error', (error) => {
      hear(error.message);
      noteExit(null);
    })
    .on('exit', (code, signal) => setTimeout(noteExit, LAST_WORDS_MS, code, signal).unref())
    .on('close', noteExit)
    .unref();
  return started;
}
