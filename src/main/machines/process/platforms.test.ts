import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join, relative } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { useWorld } from '../../../../test/support/host.ts';
import { builtScript } from '../../installation.ts';
import { childEnvironment, copyEnvironment } from './environment.ts';
import { searchPath } from './host-environment.ts';
import { findExecutable, findOnPath } from './lookup.ts';
import { type ProcessRow, parsePsTable, readLineage, toWindowsRows } from './process-table.ts';
import { keepTakingStock } from './stock-taking.ts';
import { Supervisor } from './supervisor.ts';
import { identityOf, ProcessTree } from './tree.ts';

test("a child gets system variables and its provider's own, less the exceptions", () => {
  const base = copyEnvironment(
    {
      Path: 'C:\\bin',
      SystemRoot: 'C:\\Windows',
      Foo_Key: 'k',
      FOO_NESTED: '1',
      BAR_KEY: 'k',
      ELECTRON_RUN_AS_NODE: '1',
    },
    'win32',
  );
  expect(childEnvironment(base, ['FOO_*', 'ELECTRON_*'], ['FOO_NESTED'])).toEqual({
    PATH: 'C:\\bin',
    SYSTEMROOT: 'C:\\Windows',
    FOO_KEY: 'k',
  });
});

test("the search path has the login shell's and the usual folders, and nothing relative", () => {
  const mac = searchPath({ HOME: '/Users/a', PATH: '/usr/bin:.:' }, '/nvm/bin:/usr/bin:bin', 'darwin').split(':');
  expect(mac.slice(0, 3)).toEqual(['/usr/bin', '/nvm/bin', '/Users/a/.local/bin']);
  expect(mac).toContain('/opt/homebrew/bin');
  const env = { USERPROFILE: 'C:\\U', APPDATA: 'C:\\U\\Roaming', LOCALAPPDATA: 'C:\\U\\Local', PATH: 'C:\\Windows;.' };
  expect(searchPath(env, '', 'win32').split(';').slice(0, 3)).toEqual([
    'C:\\Windows',
    'C:\\U\\Roaming\\npm',
    'C:\\U\\Local\\agy\\bin',
  ]);
});

test('an npm .cmd launcher in a path with spaces is started without cmd.exe, and stdin arrives intact', async () => {
  const world = useWorld();
  const folder = world.folder('Program Files (x86)', 'npm');
  const script = 'process.stdout.write(JSON.stringify(process.argv.slice(2))); process.stdin.pipe(process.stdout)';
  world.write(join(folder, 'node_modules', '@scope', 'agent', 'cli.cjs'), script);
  const launcher = [
    '@ECHO off',
    'IF EXIST "%dp0%\\node.exe" (',
    '  SET "_prog=%dp0%\\node.exe"',
    ')',
    'title %COMSPEC% & "%_prog%"  "%dp0%\\node_modules\\@scope\\agent\\cli.cjs" %*',
  ];
  world.write(join(folder, 'agent.cmd'), launcher.join('\r\n'), 0o755);
  const found = await findExecutable(join(folder, 'agent.cmd'), world.env);
  if (!found) throw new Error('not found');

  const supervisor = new Supervisor(world.dataFolder);
  world.onDispose(() => supervisor.close());
  const awkward = '"50%" & %PATH% ^ $HOME';
  const launch = { file: found.file, args: [...found.args, awkward], env: world.env, cwd: world.project };
  const { child } = supervisor.openScope().spawn(launch);
  child.stdin.end(`${awkward}\n漢`);
  expect(Buffer.concat(await child.stdout.toArray()).toString()).toBe(`${JSON.stringify([awkward])}${awkward}\n漢`);
});

test('a program is found on the full paths of PATH alone, and a launcher without Node says so', async () => {
  const world = useWorld();
  const program = world.write(join(world.outside, 'agent'), '', 0o755);
  expect(findOnPath('agent', { PATH: relative(process.cwd(), world.outside) })).toBeNull();
  expect(findOnPath('agent', { PATH: `${world.bin}:${world.outside}` })).toBe(program);
  const launcher = world.write(join(world.outside, 'agent.cmd'), 'node "%dp0%\\cli.js" %*', 0o755);
  await expect(findExecutable(launcher, { PATH: world.outside })).rejects.toThrow('"node" is not on PATH');
});

test('macOS: stock is taken while agents work, and not otherwise', async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const takeStock = vi.fn(async () => {});
  let isWorking = true;
  onTestFinished(keepTakingStock({ takeStock }, () => isWorking));
  await vi.advanceTimersByTimeAsync(4000);
  isWorking = false;
  await vi.advanceTimersByTimeAsync(60_000);
  expect(takeStock).toHaveBeenCalledTimes(2);
});

test('macOS: the watchdog ends an orphan with no marker that it was told of', async () => {
  const options = { env: {}, detached: true, stdio: 'ignore' } as const;
  const orphan = spawn(process.execPath, ['-e', 'setInterval(() => {}, 1000)'], options);
  onTestFinished(() => void orphan.kill());
  const [row] = await readLineage(orphan.pid ?? 0);
  if (!row) throw new Error('It did not start');
  const watchdog = spawn(process.execPath, [builtScript('watchdog'), 'no-such-marker.'], { env: {} });
  watchdog.stdin.end(`=${identityOf(row)}\n`);
  expect(await once(orphan, 'exit')).toEqual([null, 'SIGTERM']);
});

describe('process tables', () => {
  test('macOS: marker, terminal and start time are read, and zombies are left out', () => {
    const text = [
      '  501     1   501 Ss   Thu Dec 31 09:00:01 2026 /bin/agent --flag HOME=/x BELAY_PROCESS=ab.cd.1. A=b',
      '  502   501   501 Z    Thu Dec 31 09:00:02 2026 <defunct>',
      '  600     1   600 S+   Fri Jan  1 10:00:00 2027 -zsh',
    ];
    expect(parsePsTable(text.join('\n'))).toEqual([
      { pid: 501, parent: 1, group: 501, started: 'Thu Dec 31 09:00:01 2026', marker: 'ab.cd.1.', inForeground: false },
      { pid: 600, parent: 1, group: 600, started: 'Fri Jan  1 10:00:00 2027', marker: null, inForeground: true },
    ]);
  });

  test('Windows: a process is not the child of one that began after it', () => {
    const rows = toWindowsRows([
      { pid: 10, parent: 4, started: 200n },
      { pid: 11, parent: 10, started: 100n },
      { pid: 12, parent: 10, started: 300n },
    ]);
    expect(rows.map(({ parent }) => parent)).toEqual([4, 0, 10]);
  });
});

test('a tree keeps an orphan that it has seen, and never takes in a reused pid', () => {
  const row = (pid: number, parent: number, more: Partial<ProcessRow> = {}): ProcessRow => ({
    pid: 9_000_000 + pid,
    parent: 9_000_000 + parent,
    group: 9_000_000 + pid,
    started: 'early',
    marker: null,
    inForeground: false,
    ...more,
  });
  const tree = new ProcessTree('host.1.');
  const members = (...table: ProcessRow[]) => tree.members(table).map(({ pid }) => pid - 9_000_000);
  expect(members(row(2, 1, { marker: 'host.1.' }), row(3, 2), row(4, 3), row(5, 1, { marker: 'host.10.' }))).toEqual([
    2, 3, 4,
  ]);
  expect(members(row(2, 1, { started: 'late' }), row(3, 2, { started: 'late' }), row(4, 1))).toEqual([4]);
});
