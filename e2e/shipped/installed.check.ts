import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { FuseState, getCurrentFuseWire } from '@electron/fuses';
import { FUSES } from '../../packaging/config.mjs';
import { connectToHost } from '../../src/client/connection.ts';
import { launcherPath } from '../../src/main/machines/paths/home.ts';
import { reservePort } from '../../src/main/machines/reserve-port.ts';
import { VERSION } from '../../src/shared/version.ts';
import { onTerminal } from '../../test/support/belay.ts';
import { antigravityStreamFixture } from '../../test/support/fixtures/antigravity.ts';
import { claudeFixture } from '../../test/support/fixtures/claude.ts';
import { opencodeFixture } from '../../test/support/fixtures/opencode.ts';
import { REPO, type World } from '../../test/support/world.ts';
import { DISPLAY, expect, test } from '../support/app.ts';
import { DEBUG_FLAG, debugApp } from '../support/debugging.ts';
import { openOwnTerminal, skipClaudeOnboarding } from '../support/own-terminal.ts';
import { processesOf } from '../support/processes.ts';
import { openTerminal, rowsOf } from '../support/terminal.ts';
import { button, callTool, cardOf, settle } from '../support/window.ts';
import { AUTO, belay, connect, expectConfined, jsonOf, NO_DISPLAY } from './commands.ts';
import { INSTALLS, type Install, moveIn } from './installs.ts';

/** History is indexed with FTS5, in a worker. */
async function expectInHistory(world: World, word: string) {
  expect(await belay(world, NO_DISPLAY, 'history', 'sync')).toMatchObject({ code: 0 });
  expect((await jsonOf(world, 'history', 'search', word)).hits).not.toEqual([]);
}

function commandLines(world: World) {
  const pids = processesOf(world).join();
  return spawnSync('ps', ['-ww', '-o', 'command=', '-p', pids], { encoding: 'utf8' }).stdout;
}

/** Watches `belay` open the window, through Chromium's debugging port: the fuses shut out Playwright's launcher. */
async function openApp(world: World, [file, ...args]: [string, ...string[]]) {
  const options = ['--tray', DEBUG_FLAG, ...(process.getuid?.() === 0 ? ['--no-sandbox'] : [])];
  const app = spawn(file, [...args, ...options], { env: { ...world.env, ...DISPLAY }, stdio: 'ignore' });
  world.onDispose(() => app.kill());
  const { titles, page } = await debugApp(world.dataFolder);
  expect(await titles()).toEqual([]);
  expect(await belay(world, DISPLAY)).toMatchObject({ code: 0, stderr: '' });
  return page();
}

function worksWithoutDisplay(install: Install) {
  test('serves MCP with no display, and leaves nothing behind when its host is killed', async ({ world }) => {
    await claudeFixture.install(world);
    moveIn(world, install);
    const systemNode = spawnSync('node', ['--version'], { env: world.env });
    expect(systemNode.status).toBe(install.node ? 0 : null);
    expect((await belay(world, NO_DISPLAY, '--version')).stdout).toBe(`${VERSION}\n`);

    const ide = await connect(world, 'belay');
    const task = { provider: 'claude', cwd: world.project, agent: 'investigator', sandbox: 'read-only' };
    const { id } = await callTool(ide, 'run_agent', { ...task, prompt: 'say: carabiner' });
    expect(await settle(ide, id)).toMatchObject({ status: 'succeeded', answer: 'carabiner' });
    await expectInHistory(world, 'carabiner');
    expect(readFileSync(launcherPath(world.dataFolder), 'utf8')).not.toContain(REPO);

    const stubborn = `run: sh -c 'trap "" HUP TERM; touch started; sleep 600'`;
    const { call } = await connectToHost(world.dataFolder, 'terminal');
    await callTool(ide, 'run_agent', { provider: 'claude', cwd: world.project, prompt: stubborn });
    await expect.poll(() => call('approvals.pending')).toHaveLength(1);
    spawnSync('sh', ['-c', onTerminal('belay approve 1')], { env: world.env });
    await expect.poll(() => existsSync(join(world.project, 'started'))).toBe(true);
    const { pid, mode } = await call('host.status');
    expect(mode).toBe('windowless');
    // A bridge outlasts its host.
    await ide.close();
    process.kill(pid, 'SIGKILL');
    await expect.poll(() => commandLines(world)).toBe('');
  });
}

function bringsItsParts(install: Install) {
  test("has the sandbox's programs, the phone's app and the hook that watches", async ({ world }) => {
    await claudeFixture.install(world);
    await opencodeFixture.install(world);
    const port = await reservePort();
    const remote = { port, url: `http://localhost:${port}` };
    world.writeSettings({ projects: { [world.project]: { access: AUTO } }, remote });
    moveIn(world, install);

    // OpenCode has no sandbox of its own.
    const ide = await connect(world, 'belay');
    await expectConfined(world, ide, 'opencode');
    await ide.close();

    const page = await (await fetch(remote.url)).text();
    const linked = [...page.matchAll(/(?:src|href)="([^"]+)"/g)].map(([, path = '']) => path);
    expect(linked).toContainEqual(expect.stringMatching(/\.js$/));
    for (const path of [...linked, '/worker.js', '/icon.png']) {
      expect((await fetch(new URL(path, remote.url))).status, path).toBe(200);
    }

    expect(await belay(world, NO_DISPLAY, 'watch', 'claude', '--yes')).toMatchObject({ code: 0 });
    skipClaudeOnboarding(world);
    world.write(join(world.project, '.claude', 'settings.json'), '{ "permissions": { "ask": ["Bash(touch *)"] } }');
    const terminal = openOwnTerminal(world, 'claude');
    try {
      await terminal.shows('for shortcuts|shift\\+tab');
      await terminal.say('run: touch watched');
      await expect.poll(async () => (await belay(world, NO_DISPLAY, 'approvals')).stdout).toContain('touch watched');
    } finally {
      terminal.close();
    }
  });
}

function worksInWindow(install: Install) {
  test('opens its window, where a person allows delegated work and uses a terminal', async ({ world }) => {
    await claudeFixture.install(world);
    await antigravityStreamFixture.install(world);
    moveIn(world, install);

    expect(await belay(world, DISPLAY)).toMatchObject({ code: 0, stderr: '' });
    const { mode, electron } = await jsonOf(world, 'doctor');
    expect(mode).toBe('desktop');
    await belay(world, DISPLAY, 'quit');
    await expect.poll(() => commandLines(world)).toBe('');

    const page = await openApp(world, install.root ? [electron, install.root] : [electron]);
    await expect(button(page, 'New terminal')).toBeVisible();
    const ide = await connect(world, launcherPath(world.dataFolder));
    // This version of Antigravity asks through Belay's hook.
    for (const provider of ['claude', 'antigravity']) {
      const file = join(world.project, `${provider}.txt`);
      const { id } = await callTool(ide, 'run_agent', { provider, cwd: world.project, prompt: `write: ${file} piton` });
      await button(cardOf(page, id), /^Allow once/).click();
      expect(await settle(ide, id)).toMatchObject({ status: 'succeeded' });
      expect(readFileSync(file, 'utf8')).toContain('piton');
    }
    await expectInHistory(world, 'piton');

    const terminal = await openTerminal(page, 'Shell', world.project);
    await expect(terminal.getByRole('textbox')).toBeFocused();
    await page.keyboard.type('test -t 0 && echo pty-$((6 * 7))\n');
    await expect(rowsOf(terminal)).toContainText('pty-42');
    await page.screenshot({ path: test.info().outputPath('window.png') });
    await ide.close();
  });
}

function isSealed(resources: string) {
  test('has every fuse set, and the licences of what it bundles', async () => {
    const app = process.platform === 'darwin' ? join(resources, '..', '..') : join(resources, '..', 'belay-desktop');
    const { version: _, ...wire } = await getCurrentFuseWire(app);
    const wanted = Object.entries(FUSES).map(([fuse, on]) => [fuse, on ? FuseState.ENABLE : FuseState.DISABLE]);
    expect(wire).toEqual(Object.fromEntries(wanted));
    const notices = execFileSync('sh', ['-c', 'cat *'], { cwd: join(resources, 'licenses'), maxBuffer: 1 << 26 });
    for (const name of [
      '## zod',
      '## react-dom',
      '## @xterm/xterm',
      'SIL Open Font License',
      'Electron contributors',
    ]) {
      expect(notices.includes(name), name).toBe(true);
    }
  });
}

function saysWhatIsMissing(install: Install) {
  test('says how to get a missing runtime', async ({ world }) => {
    moveIn(world, install);
    const remedy = `run: node "${join(install.root ?? '', 'scripts', 'install-runtimes.mjs')}"`;
    const window = await belay(world, DISPLAY);
    expect(window).toMatchObject({ code: 1, stderr: expect.stringContaining('Electron is not installed') });
    expect(window.stderr).toContain(remedy);

    const nodeCanHost =
      Number(execFileSync('node', ['-p', 'parseInt(process.versions.node)'], { env: world.env })) >= 24;
    const listing = await belay(world, NO_DISPLAY, 'ls');
    expect(listing).toMatchObject(nodeCanHost ? { code: 0 } : { code: 1, stderr: expect.stringContaining(remedy) });
  });
}

for (const install of INSTALLS) {
  test.describe(install.name, () => {
    if (install.lacksRuntimes) return saysWhatIsMissing(install);
    worksWithoutDisplay(install);
    bringsItsParts(install);
    worksInWindow(install);
    if (install.resources) isSealed(install.resources);
  });
}
