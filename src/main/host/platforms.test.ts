import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { useWorld } from '../../../test/support/host.ts';
import { findDisplay } from '../../client/display.ts';
import { starterOf } from '../../client/start.ts';
import { dataFolderOf, launcherPath } from '../machines/paths/home.ts';
import { launcherScript } from '../mcp/connect/launcher.ts';
import { socketPath } from './socket-server.ts';

test('the display comes from the nearest process that mentions one, and nothing else comes with it', () => {
  const desktop = { DISPLAY: ':1', XAUTHORITY: '/x', API_KEY: 'secret' };
  expect(findDisplay({}, 'linux', [{ HOME: '/h' }, desktop])).toEqual({ DISPLAY: ':1', XAUTHORITY: '/x' });
  expect(findDisplay({ WAYLAND_DISPLAY: 'w' }, 'linux', [desktop])).toEqual({
    WAYLAND_DISPLAY: 'w',
    XDG_SESSION_TYPE: 'wayland',
  });
  expect(findDisplay({ DISPLAY: '' }, 'linux', [desktop])).toBeNull();
  expect(findDisplay({}, 'linux', [])).toBeNull();
  expect([findDisplay({}, 'darwin'), findDisplay({ SSH_CONNECTION: 'x' }, 'win32')]).toEqual([{}, null]);
});

test('the data folder ignores XDG variables and expands ~', () => {
  const env = { HOME: '/h', USERPROFILE: '/h', XDG_DATA_HOME: '/x' };
  expect([dataFolderOf(env), dataFolderOf({ ...env, BELAY_HOME: '~/b' })]).toEqual([
    join('/h', '.belay'),
    join('/h', 'b'),
  ]);
});

test('Windows gets a pipe whose name cannot be guessed, and a .cmd launcher', () => {
  expect(socketPath('C:\\data', 'win32')).toMatch(/^\\\\\.\\pipe\\belay-[0-9a-f]{32}$/);
  expect(launcherPath('data', 'win32')).toMatch(/belay\.cmd$/);
  const script = launcherScript('C:\\100% Apps\\Belay.exe', 'C:\\b.cjs', { ELECTRON_RUN_AS_NODE: '1' }, 'win32');
  const ownHome = 'if not exist "%BELAY_HOME%" set "BELAY_HOME=%~dp0.."';
  expect(script).toContain(`\r\nset "ELECTRON_RUN_AS_NODE=1"\r\n${ownHome}\r\n`);
  expect(script).toContain('\r\n"C:\\100%% Apps\\Belay.exe" "C:\\b.cjs" %*\r\n');
});

test('on Windows a host is started through the shell only where the command is a batch file', () => {
  expect(starterOf(['C:\\A & B\\belay.cmd'], 'win32')).toEqual({
    file: '"C:\\A & B\\belay.cmd" --tray',
    args: [],
    shell: true,
  });
  expect(starterOf(['belay'], 'win32').file).toBe('belay --tray');
  expect(starterOf(['node.exe', 'b.cjs'], 'win32')).toEqual({
    file: 'node.exe',
    args: ['b.cjs', '--tray'],
    shell: false,
  });
  expect(starterOf(['/a b/belay'], 'linux')).toEqual({ file: '/a b/belay', args: ['--tray'], shell: false });
});

test("a shell cannot look inside the packaged app's archive, so the launcher looks for the archive", () => {
  const posix = launcherScript('/opt/b', '/opt/app.asar/out/belay.cjs', {}, 'linux');
  expect(posix).toContain("[ -f '/opt/app.asar' ]");
  expect(posix).toContain("exec '/opt/b' '/opt/app.asar/out/belay.cjs'");
  expect(launcherScript('C:\\b.exe', 'C:\\app.asar\\b.cjs', {}, 'win32')).toContain('if not exist "C:\\app.asar" ');
  expect(launcherScript('/b', '/app.asar.d/b.cjs', {}, 'linux')).toContain("[ -f '/app.asar.d/b.cjs' ]");
});

test('the launcher keeps odd paths as text, and says when the app has moved', () => {
  const world = useWorld();
  const odd = "it's $(here)";
  const script = join(world.root, odd, 'belay.cjs');
  const launcher = world.write(
    join(world.bin, 'belay'),
    launcherScript(process.execPath, script, { A: odd }, 'linux'),
    0o755,
  );
  const run = () => spawnSync(launcher, ['a b'], { encoding: 'utf8', env: world.env });
  expect(run()).toMatchObject({ status: 1, stderr: expect.stringContaining('has moved') });
  world.write(script, 'console.log(process.env.A, process.argv.slice(2).join("|"))');
  expect(run().stdout).toBe(`${odd} a b\n`);
});
