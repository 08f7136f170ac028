import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import type { Client } from '@modelcontextprotocol/sdk/client/index.js';
import type { Page } from '@playwright/test';
import { connectToHost } from '../src/client/connection.ts';
import { claudeFixture } from '../test/support/fixtures/claude.ts';
import { installPuppet, PUPPET } from '../test/support/fixtures/puppet.ts';
import { askForWindowKey, windowStandIn } from '../test/support/window.ts';
import { REPO, type World } from '../test/support/world.ts';
import { BELAY, DISPLAY, ELECTRON, expect, test } from './support/app.ts';
import { watchNative } from './support/native.ts';
import { isAlive, processesOf } from './support/processes.ts';
import { button, cardOf } from './support/window.ts';

async function callTool(client: Client, name: string, input: Record<string, unknown> = {}) {
  const result = await client.callTool({ name, arguments: input });
  expect(result.isError, JSON.stringify(result.content)).toBeFalsy();
  return result.structuredContent as { id: number; status: string };
}

/** The name is also the run's folder and, as the prompt's first line, its title. */
const startPuppet = (client: Client, world: World, name: string, script: string) =>
  callTool(client, 'run_agent', {
    provider: PUPPET,
    cwd: world.folder('home', name),
    name,
    prompt: `${name}\n${script}`,
  });

/** Starts an agent that never finishes, and returns its pid. */
async function startEndless(client: Client, world: World) {
  const file = join(world.outside, 'pid');
  await startPuppet(client, world, 'endless', `pid: ${file}\nhang:`);
  await expect.poll(() => existsSync(file) && readFileSync(file, 'utf8')).toMatch(/\d/);
  return Number(readFileSync(file, 'utf8'));
}

async function hostStatus(world: World) {
  const host = await connectToHost(world.dataFolder, 'terminal');
  return host.call('host.status').finally(host.close);
}

/** The command lines of the apps in this world that Playwright did not start and so cannot look into. */
function runningApps(world: World) {
  const { stdout } = spawnSync('ps', ['-ww', '-o', 'command=', '-p', processesOf(world).join()], { encoding: 'utf8' });
  return stdout.split('\n').filter((line) => `${line} `.includes(` ${REPO} `));
}

async function runElectron(world: World, ...args: string[]) {
  const child = spawn(ELECTRON, [REPO, '--no-sandbox', ...args], { env: { ...world.env, ...DISPLAY } });
  let stderr = '';
  child.stderr.on('data', (chunk) => {
    stderr += chunk;
  });
  const [code] = await once(child, 'close');
  return { code, stderr };
}

async function serveWindowless(world: World, env: NodeJS.ProcessEnv) {
  const child = spawn(process.execPath, [BELAY, 'serve'], {
    env: { ...world.env, ...DISPLAY, ...env },
    stdio: 'ignore',
  });
  expect(await hostStatus(world)).toMatchObject({ mode: 'windowless', pid: child.pid });
}

const allowButton = (page: Page) => page.getByRole('button', { name: /^Allow once/ }).first();

/** Calls the host as the page does, over a port of its own. */
function callFromPage(page: Page, method: string, input?: unknown) {
  return page.evaluate(
    (args) =>
      new Promise((resolve) => {
        const receive = ({ data, ports }: MessageEvent) => {
          if (data !== 'belay:port' || !ports[0]) return;
          removeEventListener('message', receive);
          ports[0].onmessage = (reply) => resolve(reply.data.r);
          ports[0].postMessage({ t: 'q', i: 'test', m: 'call', a: args });
        };
        addEventListener('message', receive);
        postMessage('belay:connect', '*');
      }),
    [method, input],
  );
}

test('belay mcp brings the app up in the tray, although its client hides the display', async ({
  world,
  connectMcp,
}) => {
  const client = await connectMcp();
  await callTool(client, 'list_terminals');
  expect((await hostStatus(world)).mode).toBe('desktop');
  expect(statSync(world.dataFolder).mode & 0o777).toBe(0o700);
  expect(runningApps(world)).toEqual([expect.stringContaining('--tray')]);
  expect((await hostStatus(world)).reveal.serial).toBe(0);
  expect(existsSync(join(world.home, '.config', 'Belay'))).toBe(false);
});

test('the tray and notifications speak for a closed window', async ({ world, launch, connectMcp }) => {
  installPuppet(world);
  await claudeFixture.install(world);
  world.env.DEPLOY_TOKEN = 'Zq7-has-no-known-shape';
  const app = await launch({ tray: true });
  const native = await watchNative(app.electron);
  await hostStatus(world);
  const client = await connectMcp();

  await test.step('two approvals wait', async () => {
    const secrets = `${world.env.DEPLOY_TOKEN} ghp_${'Zq7Lm2Xw9'.repeat(4)}`;
    await startPuppet(client, world, 'first', `run: echo '<b>' ${secrets} > allowed`);
    await expect.poll(native.read('trayIcon')).toBe('tray-1.png');
    await startPuppet(client, world, 'second', 'run: touch never');
    await expect.poll(native.read('trayIcon')).toBe('tray-2.png');
    await expect
      .poll(native.read('trayMenu'))
      .toEqual([
        'Open Belay',
        '2 approvals waiting',
        expect.stringMatching(/^puppet: echo '<b>' (?!.*Zq7)/),
        'puppet: touch never',
        'Waiting for you · puppet · second',
        'Waiting for you · puppet · first',
        'Quit Belay',
      ]);
    expect(await native.read('notifications')()).toMatchObject([
      { title: 'puppet wants to run a command', body: expect.not.stringContaining('Zq7') },
      { title: 'puppet wants to run a command', body: 'touch never\nsecond · #2 second' },
    ]);
    expect(await native.windowCount()).toBe(0);
  });

  await test.step("a stopped run's notification is withdrawn", async () => {
    await callTool(client, 'stop_terminal', { name: 'second' });
    await expect.poll(native.read('trayMenu')).toContain('Stopped · puppet · second');
    await expect.poll(native.read('notifications')).toMatchObject([{ closed: false }, { closed: true }]);
  });

  await test.step('a background sub-agent asks, and is named to the person and to the caller', async () => {
    const prompt = 'spawn: run: touch delegated\nsay: Started.';
    const { id } = await callTool(client, 'run_agent', { provider: 'claude', cwd: world.project, prompt });
    const asker = 'Scripted task (sub-agent of claude)';
    await expect.poll(native.read('trayMenu')).toContain(`${asker}: touch delegated`);
    expect((await native.read('notifications')()).at(-1)?.title).toBe(`${asker} wants to run a command`);
    expect(await callTool(client, 'wait_for_completion', { id, timeoutMs: 0 })).toMatchObject({
      status: 'waiting',
      pendingApprovals: [{ subAgent: 'Scripted task' }],
    });
    await native.clickTray(asker);
    await expect(cardOf(await app.page(), id)).toContainText('Scripted task');
    await client.callTool({ name: 'close_terminal', arguments: { id } });
  });

  await test.step('the tray opens the window, and what ends in view is not announced', async () => {
    await native.clickTray('puppet: echo');
    await button(cardOf(await app.page(), 1), 'Allow once').click();
    await expect.poll(native.read('trayMenu')).toContain('Finished · puppet · first');
    expect(existsSync(join(world.home, 'first', 'allowed'))).toBe(true);
    expect(await native.read('trayIcon')()).toBe('tray.png');
    expect(await native.read('notifications')()).toHaveLength(3);
  });

  await test.step('an agent outlives the window, which comes back in its place', async () => {
    const go = join(world.outside, 'go');
    const bounds = { x: 40, y: 50, width: 1000, height: 700 };
    const { id } = await startPuppet(client, world, 'third', `until: ${go}\nsay: Done unseen`);
    await app.electron.evaluate(({ BrowserWindow }, to) => BrowserWindow.getAllWindows()[0]?.setBounds(to), bounds);
    await Promise.all([(await app.page()).waitForEvent('close'), native.closeWindow()]);
    world.write(go, '');
    await expect.poll(native.read('notifications')).toContainEqual({
      title: 'Finished: puppet',
      body: expect.stringMatching(/#4 third\nDone unseen$/),
      closed: false,
    });

    await native.clickLastNotification();
    await expect((await app.page()).getByText('Done unseen', { exact: true }).first()).toBeVisible();
    expect((await hostStatus(world)).reveal.runId).toBe(id);
    expect(await app.electron.evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows()[0]?.getBounds())).toEqual(
      bounds,
    );
  });
});

test('settings reach the system, and a second start only shows the first', async ({ world, launch, connectMcp }) => {
  installPuppet(world);
  const app = await launch({ tray: true });
  const native = await watchNative(app.electron);
  await hostStatus(world);
  const entries = join(world.home, process.platform === 'darwin' ? 'Library/LaunchAgents' : '.config/autostart');
  const loginEntries = () =>
    existsSync(entries) ? readdirSync(entries).map((name) => readFileSync(join(entries, name), 'utf8')) : [];

  expect((await runElectron(world, '--tray')).code).toBe(0);
  expect(await native.windowCount()).toBe(0);
  expect(existsSync(entries)).toBe(false);

  installPuppet(world, { theme: 'dark', startAtLogin: true, notifications: false });
  await expect.poll(loginEntries).toEqual([expect.stringContaining(join(world.dataFolder, 'bin', 'belay'))]);
  await startPuppet(await connectMcp(), world, 'quiet', 'run: true');
  await expect.poll(native.read('trayIcon')).toBe('tray-1.png');
  expect(await native.read('notifications')()).toEqual([]);

  expect((await runElectron(world)).code).toBe(0);
  const page = await app.page();
  const isDark = () => page.evaluate(() => matchMedia('(prefers-color-scheme: dark)').matches);
  await expect.poll(isDark).toBe(true);
  installPuppet(world, { theme: 'light' });
  await expect.poll(isDark).toBe(false);
  await expect.poll(loginEntries).toEqual([]);
});

test('quitting with a live run asks first', async ({ world, launch, connectMcp }) => {
  installPuppet(world);
  const app = await launch({ tray: true });
  const native = await watchNative(app.electron);
  await hostStatus(world);
  const client = await connectMcp();
  const agent = await startEndless(client, world);
  await expect.poll(native.read('trayMenu')).toContain('Running · puppet · endless');

  await native.clickTray('Quit');
  await expect.poll(native.read('questions')).toEqual(['Quit and stop 1 agent?']);
  await native.answer('Keep running');
  expect((await callTool(client, 'wait_for_completion', { name: 'endless', timeoutMs: 0 })).status).toBe('running');

  await native.clickTray('Quit');
  await expect.poll(native.read('questions')).toHaveLength(2);
  await native.answer('Quit');
  expect(await app.exited).toBe(0);
  expect(isAlive(agent)).toBe(false);
});

test('interrupted runs are resumed at once, and the app quits when they are done', async ({
  world,
  launch,
  connectMcp,
  belay,
}) => {
  installPuppet(world, { maxRuns: 1 });
  const first = await launch({ tray: true });
  await hostStatus(world);
  const client = await connectMcp();
  const gate = join(world.outside, 'gate');
  await startEndless(client, world);
  await startPuppet(client, world, 'unstarted', `until: ${gate}\nsay: Began late`);
  await belay('quit');
  await first.exited;

  const app = await launch();
  const native = await watchNative(app.electron);
  const page = await app.page();
  const notice = page.getByRole('status').filter({ hasText: '2 runs were interrupted' });
  await expect(notice).toBeVisible();
  await button(notice, 'Resume all').click();
  await expect(notice).toBeHidden();
  // The same session as before the restart.
  expect(await callTool(client, 'read_output', { name: 'endless' })).toMatchObject({
    text: expect.stringContaining('carry on with the task'),
  });

  await expect.poll(native.read('trayMenu')).toContain('Running · puppet · unstarted');
  await native.clickTray('Quit');
  await expect.poll(native.read('questions')).toHaveLength(1);
  await native.answer('Quit when the agents are done');
  await expect.poll(native.read('trayMenu')).toContain('Quitting when the agents are done…');
  const last = callTool(client, 'wait_for_completion', { name: 'unstarted' });
  world.write(gate, '');
  expect(await last).toMatchObject({ status: 'succeeded', answer: 'Began late' });
  expect(await app.exited).toBe(0);
});

for (const signal of ['SIGTERM', 'SIGINT'] as const) {
  test(`${signal} stops the agents and the app without a question`, async ({ world, launch, connectMcp }) => {
    installPuppet(world);
    const app = await launch({ tray: true });
    const { pid } = await hostStatus(world);
    const agent = await startEndless(await connectMcp(), world);
    process.kill(pid, signal);
    expect(await app.exited).toBe(0);
    expect(isAlive(agent)).toBe(false);
  });
}

test('a windowless host starts its own window, and outlives it', async ({ world, launch, connectMcp, belay }) => {
  installPuppet(world);
  await serveWindowless(world, windowStandIn(world));
  const client = await connectMcp();
  await startPuppet(client, world, 'attached', 'write: note.txt hello\nhang:');

  // Playwright can look only into an app that it has started, so it starts one with the host's key.
  const { key, opened } = await askForWindowKey(world);
  const app = await launch({ tray: true, env: { BELAY_WINDOW_KEY: key } });
  await opened;
  const native = await watchNative(app.electron);
  await startPuppet(client, world, 'other', 'say: hello');
  await expect.poll(native.read('trayMenu')).toContain('Finished · puppet · other');
  expect((await runElectron(world)).code).toBe(0);
  await allowButton(await app.page()).click();
  await expect.poll(() => existsSync(join(world.home, 'attached', 'note.txt'))).toBe(true);

  await native.clickTray('Quit');
  expect(await app.exited).toBe(0);
  expect((await callTool(client, 'wait_for_completion', { name: 'attached', timeoutMs: 0 })).status).toBe('running');

  await test.step("an app that a person opens makes way for the host's, on that person's display", async () => {
    expect((await belay('quit')).code).toBe(0);
    await expect.poll(() => existsSync(join(world.dataFolder, 'host.json'))).toBe(false);
    await serveWindowless(world, { DISPLAY: '', ELECTRON_OVERRIDE_DIST_PATH: process.env.ELECTRON_OVERRIDE_DIST_PATH });
    expect(runningApps(world)).toEqual([]);
    expect((await runElectron(world)).code).toBe(0);
    expect(runningApps(world)).toEqual([expect.not.stringContaining('--tray')]);
    expect((await belay('quit')).code).toBe(0);
    await client.close();
    await expect.poll(() => processesOf(world)).toEqual([]);
  });
});

test('a host that cannot start says why and fails', async ({ world }) => {
  world.write(world.dataFolder, 'a file in the way');
  const { code, stderr } = await runElectron(world, '--tray');
  expect(code).toBe(1);
  expect(stderr).toMatch(new RegExp(`Belay could not start.*${world.dataFolder}`));
});

test('a crashed page comes back with its output and its card', async ({ world, launch, connectMcp }) => {
  installPuppet(world);
  const app = await launch();
  const page = await app.page();
  await startPuppet(await connectMcp(), world, 'crash', 'say: Said before\nrun: touch after');
  await expect(allowButton(page)).toBeVisible();

  // Playwright gives up on a page that has crashed, so the rest is read through the main process.
  const inPage = (script: string) =>
    app.electron.evaluate(
      ({ BrowserWindow }, code) => BrowserWindow.getAllWindows()[0]?.webContents.executeJavaScript(code),
      script,
    );
  await app.electron.evaluate(async ({ BrowserWindow }) => {
    const [{ webContents }] = BrowserWindow.getAllWindows() as [Electron.BrowserWindow];
    const reloaded = new Promise((resolve) => webContents.once('did-finish-load', resolve));
    process.kill(webContents.getOSProcessId(), 'SIGKILL');
    await reloaded;
  });
  await expect.poll(() => inPage('document.body.innerText')).toMatch(/^\s*Said before\s*$[\s\S]*Allow once/m);
});

test('the page is confined', async ({ world, launch }) => {
  const requests: unknown[] = [];
  const server = createServer((request, response) => response.end(String(requests.push(request.url))));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  world.onDispose(() => server.close());
  const outside = `http://127.0.0.1:${(server.address() as AddressInfo).port}/`;
  const app = await launch();
  const page = await app.page();
  await expect(page.getByRole('button', { name: 'New agent' }).first()).toBeVisible();
  const home = page.url();

  await test.step('it has no Node, no permission and no network, and runs no inline script', async () => {
    expect(await page.evaluate(() => ['require', 'process'].filter((name) => name in window))).toEqual([]);
    expect(await page.evaluate(() => Notification.requestPermission())).toBe('denied');
    const blocked = await page.evaluateHandle((url) => {
      const directives: string[] = [];
      addEventListener('securitypolicyviolation', (event) => directives.push(event.effectiveDirective));
      const add = (tag: string, fields: object) =>
        document.head.append(Object.assign(document.createElement(tag), fields));
      add('script', { text: 'document.title = "ran"' });
      add('img', { src: url });
      add('iframe', { src: url });
      fetch(url).catch(() => {});
      return directives;
    }, outside);
    await expect
      .poll(async () => (await blocked.jsonValue()).sort())
      .toEqual(['connect-src', 'frame-src', 'img-src', 'script-src-elem']);
  });

  await test.step('only built files are served', async () => {
    const statusOf = (url: string) => app.electron.evaluate(async ({ net }, to) => (await net.fetch(to)).status, url);
    expect(await statusOf('belay://app/index.html')).toBe(200);
    expect(await statusOf('belay://app/..%2f..%2fpackage.json')).toBe(404);
    expect(await statusOf('belay://app/../../package.json')).toBe(404);
  });

  await test.step('its calls to the shell are checked', async () => {
    expect(await callFromPage(page, 'desktop.openLink', { url: `file://${world.outside}` })).toEqual({
      error: expect.stringContaining('The address must be a web address'),
    });
    await callFromPage(page, 'desktop.copy', { text: 'copied 漢字' });
    expect(await app.electron.evaluate(({ clipboard }) => clipboard.readText())).toBe('copied 漢字');
    const file = join(world.outside, 'log.jsonl');
    await app.electron.evaluate(({ dialog }, filePath) => {
      dialog.showSaveDialog = async () => ({ canceled: false, filePath });
    }, file);
    expect(await callFromPage(page, 'desktop.saveFile', { name: 'log.jsonl', text: '{}\n' })).toEqual({ value: file });
    expect(readFileSync(file, 'utf8')).toBe('{}\n');
  });

  await test.step('it opens no window and goes nowhere', async () => {
    expect(await page.evaluate((url) => window.open(url), outside)).toBeNull();
    const attempt = await app.electron.evaluateHandle(({ BrowserWindow }) => ({
      prevented: new Promise((resolve) =>
        BrowserWindow.getAllWindows()[0]?.webContents.once('will-frame-navigate', (event) =>
          resolve(event.defaultPrevented),
        ),
      ),
    }));
    await page.evaluate((url) => location.assign(url), outside);
    expect(await attempt.evaluate(({ prevented }) => prevented)).toBe(true);
    expect(page.url()).toBe(home);
    expect(requests).toEqual([]);
  });
});
