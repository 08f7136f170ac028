import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { useWorld } from '../../../../test/support/host.ts';
import { childEnvironment, copyEnvironment } from './environment.ts';
import { searchPath } from './host-environment.ts';
import { findExecutable } from './lookup.ts';
import { type ProcessRow, parsePsTable, parseWindowsTable } from './process-table.ts';
import { Supervisor } from './supervisor.ts';
import { ProcessTree } from './tree.ts';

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
    const rows = parseWindowsTable(
      '10 4 639000000000000200\r\n11 10 639000000000000100\r\n12 10 639000000000000300\r\n',
    );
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
