// node demo/index.ts ELECTRON [ITS ARGUMENTS], or --phone URL SOCKET, after a build.
// `npm run demo` calls it, isolated as the tests are.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { openSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { makeWorld, type World } from '../test/support/world.ts';
import { offerPairings, serveForPhone } from './phone.ts';
import { connectIde, furnish, play } from './play.ts';

const DISPLAY_VARIABLES = ['DISPLAY', 'XAUTHORITY', 'WAYLAND_DISPLAY', 'XDG_SESSION_TYPE'];

async function playInWindow(world: World, signal: AbortSignal): Promise<void> {
  const ide = await connectIde(world, signal);
  await ide('open_dashboard');
  await play(world, ide);
  console.log('Answer a card, land the refund fix in Changes, or message an agent. Close the window to end.');
}

async function runPhoneDemo(world: World, [url = '', socket = '']: string[], signal: AbortSignal): Promise<void> {
  await furnish(world);
  const call = await serveForPhone(world, url, socket);
  const playing = connectIde(world, signal).then((ide) => play(world, ide));
  await Promise.all([playing, offerPairings(call, signal)]).catch((error) => {
    if (!signal.aborted) throw error;
  });
}

async function runDemo(world: World, [electron = '', ...args]: string[], stop: AbortController): Promise<void> {
  await furnish(world);
  const display = Object.fromEntries(DISPLAY_VARIABLES.map((name) => [name, process.env[name]]));
  const logFile = join(world.root, 'app.log');
  const log = openSync(logFile, 'a');
  // Chromium refuses to start its sandbox as root, which we also are in a private network.
  const flags = ['--tray', '--use-mock-keychain', ...(process.getuid?.() === 0 ? ['--no-sandbox'] : []), ...args];
  stop.signal.throwIfAborted();
  const app = spawn(electron, [join(import.meta.dirname, 'app.cjs'), ...flags], {
    env: { ...world.env, ...display },
    cwd: world.home,
    stdio: ['ignore', log, log],
  });
  stop.signal.addEventListener('abort', () => app.kill());
  let failure: unknown;
  const playing = playInWindow(world, stop.signal).catch((error) => {
    if (!stop.signal.aborted) failure = error;
    stop.abort();
  });
  const [code] = await once(app, 'exit');
  const wasStopped = stop.signal.aborted;
  stop.abort();
  await playing;
  if (code !== 0 && !wasStopped) throw new Error(`The app failed.\n${readFileSync(logFile, 'utf8').slice(-2000)}`);
  if (failure) throw failure;
}

const stop = new AbortController();
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => stop.abort());
const world = makeWorld();
console.log(`The demo is starting in ${world.root}`);
try {
  const args = process.argv.slice(2);
  await (args[0] === '--phone' ? runPhoneDemo(world, args.slice(1), stop.signal) : runDemo(world, args, stop));
} catch (error) {
  console.error(`The demo stopped. ${(error as Error).message}`);
  process.exitCode = 1;
} finally {
  await world.dispose();
}
