// The app on a data folder with 10,000 runs, against a blank window in the same Electron. No debugger is attached.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { DISPLAY, ELECTRON } from '../e2e/support/app.ts';
import { isAlive } from '../e2e/support/processes.ts';
import { installPuppet } from '../test/support/fixtures/puppet.ts';
import { makeWorld, REPO, type World } from '../test/support/world.ts';
import { cpuSecondsOf, megabytesOf, ownProcessesOf } from './footprint.ts';
import { type Figure, interleavedMedians, ratioOf } from './measure.ts';
import { storeRuns } from './stored-runs.ts';

const STORED_RUNS = 10_000;
const SETTLE_MS = 30_000;
const IDLE_MS = 30_000;

/** An Electron entry that prints a line in the first frame after `isUsable` holds in its page. */
function writeEntry(world: World, name: string, isUsable: string, body: string) {
  const wait = `new Promise(function check(done) {
    requestAnimationFrame(() => (${isUsable} ? requestAnimationFrame(done) : check(done)));
  })`;
  const source = `const { app, BrowserWindow } = require('electron');
    app.on('web-contents-created', (_, page) =>
      page.once('dom-ready', () => page.executeJavaScript(${JSON.stringify(wait)}).then(() => console.log('usable'))));
    ${body}`;
  return world.write(join(world.root, `${name}.cjs`), source);
}

async function launch(world: World, entry: string) {
  const start = performance.now();
  const args = [entry, ...(process.getuid?.() === 0 ? ['--no-sandbox'] : [])];
  const app = spawn(ELECTRON, args, { env: { ...world.env, ...DISPLAY }, stdio: ['ignore', 'pipe', 'ignore'] });
  await once(app.stdout, 'data');
  const elapsed = performance.now() - start;
  const processes = () => ownProcessesOf(app.pid as number);
  async function quit() {
    const pids = await processes();
    app.kill();
    while (pids.some(isAlive)) await sleep(20);
  }
  return { elapsed, processes, quit };
}

async function launchTime(world: World, entry: string) {
  const { elapsed, quit } = await launch(world, entry);
  await quit();
  return elapsed;
}

async function idleCost(world: World, entry: string) {
  const { processes, quit } = await launch(world, entry);
  await sleep(SETTLE_MS);
  const pids = await processes();
  const before = cpuSecondsOf(pids);
  await sleep(IDLE_MS);
  const cost = { cpuMs: (cpuSecondsOf(pids) - before) * 1000, megabytes: megabytesOf(pids) };
  await quit();
  return cost;
}

export default async function (): Promise<Figure[]> {
  const world = makeWorld();
  try {
    installPuppet(world);
    await storeRuns(world, STORED_RUNS);
    const listsRuns = `document.querySelector('[aria-label="Runs"]')?.textContent.includes('cart')`;
    const app = writeEntry(world, 'app', listsRuns, `require(${JSON.stringify(join(REPO, 'out/main/index.cjs'))});`);
    const blankWindow = `app.whenReady().then(() => new BrowserWindow({ width: 1440, height: 900 }).loadURL('about:blank'));`;
    const blank = writeEntry(world, 'blank', 'true', blankWindow);

    const times = await interleavedMedians(11, {
      app: () => launchTime(world, app),
      blank: () => launchTime(world, blank),
    });
    const [ours, theirs] = [await idleCost(world, app), await idleCost(world, blank)];
    const beside = 'a blank Electron window';
    return [
      {
        measure: 'Launch to a usable window, with 10,000 stored runs',
        beside,
        ...ratioOf(times.app, times.blank),
        target: { atMost: 2 },
      },
      { measure: 'Idle memory', beside, ...ratioOf(ours.megabytes, theirs.megabytes, 'MB'), target: { atMost: 1.4 } },
      { measure: 'Idle CPU', beside: 'one core', ...ratioOf(ours.cpuMs, IDLE_MS), target: { atMost: 0.01 } },
    ];
  } finally {
    await world.dispose();
  }
}
