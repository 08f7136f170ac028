import { execFile, spawn, spawnSync } from 'node:child_process';
import { existsSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import type { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { connectToHost } from '../../src/client/connection.ts';
import { DESKTOP_NAME } from '../../src/main/desktop/menu-entry.ts';
import { claudeFixture } from '../../test/support/fixtures/claude.ts';
import { codexFixture } from '../../test/support/fixtures/codex.ts';
import { opencodeFixture } from '../../test/support/fixtures/opencode.ts';
import { installPuppet, PUPPET } from '../../test/support/fixtures/puppet.ts';
import type { World } from '../../test/support/world.ts';
import { AUTO, belay, connect, expectConfined } from '../shipped/commands.ts';
import { INSTALLS, type Install, moveIn } from '../shipped/installs.ts';
import { test as base, expect } from '../support/app.ts';
import { DEBUG_FLAG, debugApp } from '../support/debugging.ts';
import { processesOf } from '../support/processes.ts';
import { button, callTool, cardOf, settle } from '../support/window.ts';
import { type Protocol, type Session, startSession } from './session.ts';

const [DEB, ARCHIVE, NPM] = INSTALLS as [Install, Install, Install];
const APP_ID = DESKTOP_NAME.replace(/\.desktop$/, '');
const AGENTS = [claudeFixture, codexFixture, opencodeFixture];
const IS_DEB_INSTALLED = DEB.command === '/usr/bin/belay';

const test = base.extend<{ logIn(protocol: Protocol, install: Install): Promise<Session> }>({
  logIn: ({ world }, use) =>
    use(async (protocol, install) => {
      expect(process.getuid?.()).not.toBe(0);
      const session = await startSession(protocol);
      world.onDispose(session.stop);
      moveIn(world, install);
      Object.assign(world.env, session.variables);
      if (install.root) world.env.ELECTRON_OVERRIDE_DIST_PATH = process.env.ELECTRON_OVERRIDE_DIST_PATH ?? '';
      // The deb's menu entry is in the system's folder, which the others must do without.
      if (install !== DEB) world.env.XDG_DATA_DIRS = world.folder('share');
      return session;
    }),
});

const doctor = async (world: World) => JSON.parse((await belay(world, {}, 'doctor', '--json')).stdout ?? '');

async function raiseCard(world: World, ide: Client, command: string) {
  const task = { provider: PUPPET, cwd: world.folder('home', command.replace(/\W/g, '')), prompt: `run: ${command}` };
  const { id } = await callTool(ide, 'run_agent', task);
  const look = () => callTool(ide, 'wait_for_completion', { id, timeoutMs: 0 });
  await expect.poll(look).toMatchObject({ status: 'waiting' });
  return look();
}

/** A sandboxed page runs under a seccomp filter, in a PID namespace of its own. */
async function expectPageInSandbox(world: World) {
  const host = await connectToHost(world.dataFolder, 'terminal');
  const { pid } = await host.call('host.status').finally(host.close);
  const below = (parent: string): string[] => {
    const children = spawnSync('pgrep', ['-P', parent], { encoding: 'utf8' }).stdout.match(/\d+/g) ?? [];
    return children.flatMap((child) => [child, ...below(child)]);
  };
  const sandboxed = expect.stringMatching(
    /^Name:\t(?:belay-desktop|electron)$[\s\S]*^NSpid:\t\d+\t\d+[\s\S]*^Seccomp:\t2/m,
  );
  const statuses = () => below(String(pid)).map((each) => readFileSync(`/proc/${each}/status`, 'utf8'));
  await expect(() => expect(statuses()).toContainEqual(sandboxed)).toPass({ timeout: 30_000 });
}

/** Each has a sandbox of another kind. */
async function installAgents(world: World) {
  const desktopsOwn = { ...world.env };
  for (const fixture of AGENTS) await fixture.install(world);
  Object.assign(world.env, desktopsOwn);
  // Codex starts on Node, which the packages do not bring.
  symlinkSync(process.execPath, join(world.bin, 'node'));
}

for (const [install, protocol] of [
  [DEB, 'X11'],
  [DEB, 'Wayland'],
  [ARCHIVE, 'X11'],
  [ARCHIVE, 'Wayland'],
  [NPM, 'X11'],
  [NPM, 'Wayland'],
] as const) {
  test(`${install.name} on ${protocol}: the tray, a notification, the window and the menu`, async ({
    world,
    logIn,
  }) => {
    installPuppet(world);
    const session = await logIn(protocol, install);
    await Promise.all([session.startNotifications(), session.startPanel()]);
    // By hand, so that its page can be looked into. Its menu entry starts it again below.
    const app = install.root
      ? [join(world.env.ELECTRON_OVERRIDE_DIST_PATH ?? '', 'electron'), install.root]
      : [join(install.resources ?? '', '..', 'belay-desktop')];
    const env = { ...world.env, XDG_SESSION_TYPE: protocol.toLowerCase() };
    spawn('env', [...app, '--tray', DEBUG_FLAG], { env, stdio: 'ignore' });
    const debugging = await debugApp(world.dataFolder);
    (await connectToHost(world.dataFolder, 'terminal')).close();
    const ide = await connect(world, 'belay', {});

    const { id } = await raiseCard(world, ide, 'touch "<b>"');
    await expect.poll(session.trayIcons).toEqual(['Belay: 1 approval waiting']);
    await expect
      .poll(() => session.notifications)
      .toEqual([
        {
          title: 'puppet wants to run a command',
          body: expect.stringContaining('touch "&lt;b&gt;"'),
          entry: APP_ID,
          expires: true,
        },
      ]);
    expect(await doctor(world)).toMatchObject({
      mode: 'desktop',
      desktop: { window: null, notifications: null, tray: null },
    });
    expect(await session.windows()).toEqual([]);
    await session.screenshot('notified');

    await session.clickNotification();
    // On X11 the class is the product's name in Electron 41, and the id in later ones.
    const name = protocol === 'X11' ? expect.stringMatching(/^(?:app\.)?belay\.Belay/i) : APP_ID;
    await expect.poll(session.windows).toEqual([name]);
    await expectPageInSandbox(world);
    await button(cardOf(await debugging.page(), id), 'Allow once').click();
    expect(await settle(ide, id)).toMatchObject({ status: 'succeeded' });
    await expect.poll(session.trayIcons).toEqual(['Belay: no approvals waiting']);
    await session.screenshot('window');
    await ide.close();

    await test.step('its menu entry starts it', async () => {
      const usersEntry = join(world.home, '.local', 'share', 'applications', DESKTOP_NAME);
      const isPackaged = install === DEB && IS_DEB_INSTALLED;
      expect(existsSync(usersEntry)).toBe(!isPackaged);
      const entry = isPackaged ? join('/usr/share/applications', DESKTOP_NAME) : usersEntry;
      expect(await session.run('desktop-file-validate', entry)).toBe('');
      await belay(world, {}, 'quit');
      await expect.poll(() => processesOf(world)).toEqual([]);
      spawn('gio', ['launch', entry], { env: world.env, stdio: 'ignore' });
      await expect.poll(session.windows).toHaveLength(1);
    });
  });
}

for (const [install, protocol] of [
  [DEB, 'X11'],
  [ARCHIVE, 'Wayland'],
] as const) {
  test(`${install.name} on ${protocol}: an auto run writes in its project and nowhere else`, async ({
    world,
    logIn,
  }) => {
    world.writeSettings({ projects: { [world.project]: { access: AUTO } } });
    await logIn(protocol, install);
    await installAgents(world);
    expect(await belay(world, {}, '--tray')).toMatchObject({ code: 0, stderr: '' });
    const ide = await connect(world, 'belay', {});
    for (const { provider } of AGENTS) await expectConfined(world, ide, provider.id);
    await ide.close();
  });

  test(`${install.name} on ${protocol}: a desktop that lacks parts still shows a card`, async ({ world, logIn }) => {
    installPuppet(world);
    const session = await logIn(protocol, install);
    const ide = await connect(world, 'belay', {});
    const commands = () => session.notifications.map(({ body }) => body.split('\n')[0]);

    await test.step('with neither a tray nor notifications, the window opens', async () => {
      await raiseCard(world, ide, 'touch first');
      await expect.poll(session.windows).toHaveLength(1);
      expect((await doctor(world)).desktop).toEqual({
        window: null,
        notifications: expect.stringContaining('No notification daemon is running'),
        tray: expect.stringContaining('AppIndicator'),
      });
      await session.closeWindow();
    });

    const dunst = await session.startNotifications();
    await test.step('with no tray, a notification stays until its card has gone', async () => {
      await expect.poll(() => session.notifications).toMatchObject([{ expires: false }]);
      await expect.poll(session.shown).toBe(1);
      await session.clickNotification();
      await expect.poll(session.windows).toHaveLength(1);
      await session.closeWindow();
      await expect.poll(session.shown).toBe(1);
      await callTool(ide, 'stop_terminal', { id: 1 });
      await expect.poll(session.shown).toBe(0);
      expect(await session.windows()).toEqual([]);
    });

    await test.step('a panel that starts later gets the icon', async () => {
      await raiseCard(world, ide, 'touch second');
      await expect.poll(session.shown).toBe(1);
      await session.startPanel();
      await expect.poll(session.trayIcons).toEqual(['Belay: 1 approval waiting']);
      await session.screenshot('late-panel');
    });

    await test.step('a daemon that hangs is sent nothing that the host would wait for, and then catches up', async () => {
      dunst.kill('SIGSTOP');
      await callTool(ide, 'stop_terminal', { id: 2 });
      const { id } = await raiseCard(world, ide, 'touch gone');
      await raiseCard(world, ide, 'touch third');
      expect((await doctor(world)).desktop.notifications).toContain('does not answer');
      await callTool(ide, 'stop_terminal', { id });
      await expect.poll(session.trayIcons).toEqual(['Belay: 1 approval waiting']);
      expect(commands()).toEqual(['touch first', 'touch first', 'touch second']);
      dunst.kill('SIGCONT');
      await expect.poll(commands).toEqual(['touch first', 'touch first', 'touch second', 'touch third']);
      await expect.poll(session.shown).toBe(1);
    });

    await test.step('quitting takes its notifications along', async () => {
      await ide.close();
      await belay(world, {}, 'quit');
      await expect.poll(() => processesOf(world)).toEqual([]);
      expect(await session.shown()).toBe(0);
    });
  });
}

test('where user namespaces are restricted, Belay says what does not work and what to do', async ({ world, logIn }) => {
  installPuppet(world);
  const session = await logIn('X11', ARCHIVE);
  await installAgents(world);
  await session.startNotifications();
  const restricted = (...args: string[]) =>
    promisify(execFile)('bwrap', ['--dev-bind', '/', '/', '--unshare-user', '--disable-userns', 'belay', ...args], {
      env: world.env,
    });
  const remedy = `sudo chmod 4755 '${join(ARCHIVE.resources ?? '', '..', 'chrome-sandbox')}'`;

  expect((await restricted('--tray')).stderr).toContain(remedy);
  await expect
    .poll(() => session.notifications)
    .toMatchObject([{ title: 'Belay could not open its window', body: expect.stringContaining(remedy) }]);
  await session.screenshot('no-window');
  expect(readFileSync(join(world.dataFolder, 'logs', 'host.log'), 'utf8')).toContain('user namespaces');
  await expect(restricted()).rejects.toMatchObject({ stderr: expect.stringContaining(remedy) });

  const ide = await connect(world, 'belay', {});
  expect(await raiseCard(world, ide, 'touch card')).toMatchObject({
    next: expect.stringMatching(/belay approvals.*user namespaces/),
  });
  await ide.close();

  const { stdout } = await restricted('doctor');
  world.write(test.info().outputPath('doctor.txt'), stdout);
  expect(stdout).toContain(remedy);
  expect(stdout.match(/sandbox {2}none\..*apparmor_restrict_unprivileged_userns/g)).toHaveLength(AGENTS.length);
});

test("the deb brings the helper that Chromium's sandbox needs on such a system", async ({ world, logIn }) => {
  test.skip(!IS_DEB_INSTALLED, 'Only root can install it.');
  expect(statSync('/opt/Belay/chrome-sandbox')).toMatchObject({ uid: 0, mode: 0o104755 });
  const session = await logIn('X11', DEB);
  spawn('/opt/Belay/belay-desktop', ['--disable-namespace-sandbox'], { env: world.env, stdio: 'ignore' });
  await expect.poll(session.windows).toHaveLength(1);
  await expectPageInSandbox(world);
});
