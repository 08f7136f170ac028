import { execFile } from 'node:child_process';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { _electron, test as base, type ElectronApplication, expect, type Page } from '@playwright/test';
import { makeWorld, REPO, type World } from '../../test/support/world.ts';
import { startDisplay } from './display.ts';
import { isAlive, processesOf } from './processes.ts';

export { expect };

export const BELAY = join(REPO, 'out', 'main', 'belay.cjs');
export const ELECTRON: string = createRequire(import.meta.url)('electron');

/** All that the app gets of the real environment. In a test on Linux, it names the worker's virtual display. */
export const DISPLAY: Record<string, string> = Object.fromEntries(
  ['DISPLAY', 'XAUTHORITY'].flatMap((name) => (process.env[name] ? [[name, process.env[name]]] : [])),
);

export interface App {
  electron: ElectronApplication;
  /** The open window's page. Waits for one if there is none. */
  page(): Promise<Page>;
  /** The exit code, once the app has exited. */
  exited: Promise<number | null>;
}

interface Fixtures {
  /** Install providers and write settings before anything starts. */
  world: World;
  /** Starts the built app. */
  launch(options?: { tray?: boolean; env?: Record<string, string> }): Promise<App>;
  /** A real MCP client of `belay mcp`. As under Codex, the bridge is not told of the display. */
  connectMcp(options?: { name?: string; args?: string[] }): Promise<Client>;
  /** Runs the `belay` command to its end. */
  belay(...args: string[]): Promise<{ code: number; stdout: string; stderr: string }>;
}

function runBelay(world: World, args: string[]): ReturnType<Fixtures['belay']> {
  return new Promise((resolve) => {
    const options = { env: { ...world.env, ...DISPLAY }, cwd: world.project, timeout: 60_000 };
    execFile(process.execPath, [BELAY, ...args], options, (error, stdout, stderr) =>
      resolve({ code: error ? Number(error.code ?? 1) : 0, stdout, stderr }),
    );
  });
}

export const test = base.extend<Fixtures, { display: null }>({
  display: [
    // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
    async ({}, use, { parallelIndex }) => {
      const display = process.platform === 'linux' ? await startDisplay(parallelIndex) : undefined;
      Object.assign(DISPLAY, display?.variables);
      await use(null);
      await display?.stop();
    },
    { scope: 'worker', auto: true },
  ],

  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
  world: async ({}, use) => {
    const world = makeWorld();
    await use(world);
    try {
      await runBelay(world, ['quit']);
      await expect.poll(() => processesOf(world), { message: 'processes left behind', timeout: 20_000 }).toEqual([]);
    } finally {
      for (const pid of processesOf(world).filter(isAlive)) process.kill(pid, 'SIGKILL');
      await world.dispose();
    }
  },

  launch: async ({ world }, use) => {
    const stops: (() => Promise<unknown>)[] = [];
    await use(async ({ tray = false, env = {} } = {}) => {
      const electron = await _electron.launch({
        executablePath: ELECTRON,
        args: tray ? [REPO, '--tray'] : [REPO],
        env: { ...world.env, ...DISPLAY, ...env },
        cwd: world.home,
        // Playwright would otherwise force a light theme on the page.
        colorScheme: null,
      });
      const child = electron.process();
      const app: App = {
        electron,
        page: async () => electron.windows().at(-1) ?? electron.waitForEvent('window', { timeout: 60_000 }),
        exited: new Promise((resolve) => child.once('exit', resolve)),
      };
      // Not `electron.close()`, which is a person's Quit and would ask about live runs.
      stops.push(() => {
        child.kill('SIGTERM');
        return app.exited;
      });
      return app;
    });
    await Promise.all(stops.map((stop) => stop()));
  },

  connectMcp: async ({ world }, use) => {
    const clients: Client[] = [];
    await use(async ({ name = 'test-ide', args = [] } = {}) => {
      const client = new Client({ name, version: '1.0.0' });
      clients.push(client);
      // The SDK adds these from our own environment unless they are given.
      const env = { USER: 'tester', LOGNAME: 'tester', ...world.env, ...DISPLAY };
      // The shell stays as the bridge's parent, and stands for the client that has the display.
      const hiding = ['-c', 'env -u DISPLAY -u XAUTHORITY "$@"; exit', 'sh', process.execPath, BELAY, 'mcp', ...args];
      await client.connect(new StdioClientTransport({ command: '/bin/sh', args: hiding, env, cwd: world.project }));
      return client;
    });
    await Promise.all(clients.map((client) => client.close()));
  },

  belay: ({ world }, use) => use((...args) => runBelay(world, args)),
});
