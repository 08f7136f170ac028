// node demo/index.ts ELECTRON [ITS ARGUMENTS], or --phone URL SOCKET, after a build.
// `npm run demo` calls it, isolated as the tests are.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, openSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { addressFile } from '../src/client/address.ts';
import { mcpClient } from '../test/support/belay.ts';
import { claudeFixture } from '../test/support/fixtures/claude.ts';
import { codexFixture } from '../test/support/fixtures/codex.ts';
import { geminiFixture } from '../test/support/fixtures/gemini.ts';
import { opencodeFixture } from '../test/support/fixtures/opencode.ts';
import { makeWorld, type World } from '../test/support/world.ts';
import { direct } from './director.ts';
import { offerPairings, serveForPhone } from './phone.ts';
import { projectFolder, writeProjects } from './projects.ts';
import { LIVE, PAST, type Story } from './stories.ts';

const DISPLAY_VARIABLES = ['DISPLAY', 'XAUTHORITY', 'WAYLAND_DISPLAY', 'XDG_SESSION_TYPE'];

async function furnish(world: World): Promise<void> {
  writeProjects(world);
  world.writeSettings({ maxRuns: 10, notifications: false });
  for (const fixture of [codexFixture, claudeFixture, geminiFixture, opencodeFixture]) {
    const model = await fixture.install(world);
    model.director = direct;
  }
}

/** Delegates over MCP, as an IDE would. */
async function play(world: World, signal: AbortSignal): Promise<(name: string) => Promise<unknown>> {
  // Any earlier, the bridge would start a host of its own.
  while (!existsSync(addressFile(world.dataFolder))) await sleep(50, null, { signal });
  const { tool } = await mcpClient(world, { name: 'Demo IDE' });
  async function start({ provider, project, prompt, readOnly }: Story, more: object): Promise<number> {
    const cwd = projectFolder(world, project);
    const sandbox = readOnly ? 'read-only' : 'workspace-write';
    const run = await tool('run_agent', { provider, cwd, prompt, sandbox, ...more });
    if (run.isError) throw new Error(`"${prompt}" failed. ${JSON.stringify(run.error ?? run)}`);
    return run.id;
  }
  await Promise.all(PAST.map(async (story) => tool('close_terminal', { id: await start(story, { waitMs: 45_000 }) })));
  for (const story of LIVE) await start(story, { keepOpen: true });
  return tool;
}

async function playInWindow(world: World, signal: AbortSignal): Promise<void> {
  const tool = await play(world, signal);
  await tool('open_dashboard');
  console.log('Answer an approval, message an agent, or search History for "refund". Close the window to end.');
}

async function runPhoneDemo(world: World, [url = '', socket = '']: string[], signal: AbortSignal): Promise<void> {
  await furnish(world);
  const call = await serveForPhone(world, url, socket);
  await Promise.all([play(world, signal), offerPairings(call, signal)]).catch((error) => {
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
