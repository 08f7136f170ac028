import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { makeWorld } from '../../../../test/support/world.ts';
import { ClientId, type ConnectAction } from '../../../shared/api/connect.ts';
import { launcherPath } from '../../machines/paths/home.ts';
import { connectHandlers } from './handlers.ts';

function setUp(connected: string[] = []) {
  const world = makeWorld();
  onTestFinished(() => world.dispose());
  const at = (dataFolder: string) => {
    const handlers = connectHandlers({ dataFolder, env: world.env, connectedClients: () => connected });
    const preview = (client: ClientId, action: ConnectAction) => handlers['connect.preview']({ client, action });
    return {
      handlers,
      preview,
      apply: (client: ClientId, action: ConnectAction) =>
        handlers['connect.apply']({ client, action, fingerprint: preview(client, action).fingerprint }),
      status: (client: ClientId) => handlers['connect.list']().find(({ id }) => id === client),
    };
  };
  return { world, at, cursorFile: join(world.home, '.cursor', 'mcp.json'), ...at(world.dataFolder) };
}

const read = (file: string | null) => fs.readFileSync(file ?? '', 'utf8');
const modeOf = (file: string | null) => fs.statSync(file ?? '').mode & 0o777;

test.each(ClientId.options)('%s: connects once, and leaves no file when it made the file', (client) => {
  const { world, preview, apply, status } = setUp();
  expect(status(client)?.state).toBe('absent');
  expect(preview(client, 'connect').diff).toContain(launcherPath(world.dataFolder));
  expect(fs.readdirSync(world.home)).toEqual(['project']);

  const { file, ...result } = apply(client, 'connect');
  expect(result).toMatchObject({ effect: 'create', backup: null });
  expect(modeOf(file)).toBe(0o600);
  expect(read(file)).not.toContain('BELAY_HOME');
  expect(status(client)).toMatchObject({ state: 'registered', file });
  expect(apply(client, 'connect').effect).toBe('none');

  expect(apply(client, 'disconnect').effect).toBe('delete');
  expect(fs.readdirSync(dirname(file)).filter((name) => /json|toml/.test(name))).toEqual([]);
  expect(apply(client, 'disconnect').effect).toBe('none');
});

test.each(['', '{}', '{ }\n', '// only a comment', '\ufeff{\r\n  "mcpServers": {\r\n  }\r\n}', '{"mcpServers":{}}'])(
  'gives %j back byte for byte',
  (text) => {
    const { world, cursorFile, apply } = setUp();
    world.write(cursorFile, text);
    apply('cursor', 'connect');
    expect(read(cursorFile)).toContain('"belay"');
    apply('cursor', 'disconnect');
    expect(read(cursorFile)).toBe(text);
  },
);

test('keeps what was edited between connecting and disconnecting', () => {
  const { world, cursorFile, apply } = setUp();
  world.write(cursorFile, '{\n  "theme": "dark"\n}\n');
  apply('cursor', 'connect');
  world.write(cursorFile, read(cursorFile).replace('dark', 'light'));
  apply('cursor', 'disconnect');
  expect(read(cursorFile)).toBe('{\n  "theme": "light"\n}\n');
});

test("writes through a link, keeps the mode and every backup, and shows no other server's key", () => {
  const { world, cursorFile, preview, apply } = setUp();
  const original = '{"mcpServers":{"a":{"env":{"KEY":"secret"}}}}';
  const target = world.write(join(world.outside, 'mcp.json'), original, 0o640);
  fs.mkdirSync(dirname(cursorFile));
  fs.symlinkSync(target, cursorFile);
  expect(JSON.stringify(preview('cursor', 'connect'))).not.toContain('secret');

  const first = apply('cursor', 'connect').backup;
  const connected = read(target);
  expect(connected).toContain('"belay"');
  const second = apply('cursor', 'disconnect').backup;

  expect([first, second, target].map(read)).toEqual([original, connected, original]);
  expect([first, second, target].map(modeOf)).toEqual([0o640, 0o640, 0o640]);
  expect(fs.readlinkSync(cursorFile)).toBe(target);
  expect(fs.readdirSync(world.outside)).toEqual(['mcp.json']);
});

test('refuses when the file has changed since the preview', () => {
  const { world, cursorFile, handlers, preview } = setUp();
  const { fingerprint } = preview('cursor', 'connect');
  world.write(cursorFile, '{}');
  expect(() => handlers['connect.apply']({ client: 'cursor', action: 'connect', fingerprint })).toThrow(/has changed/);
  expect(read(cursorFile)).toBe('{}');
});

test.each<[string, (file: string) => void]>([
  ['line 2, column 7: value expected', (file) => fs.writeFileSync(file, '{\n "a": }')],
  ['line 1, column 5: the text must be saved as UTF-8', (file) => fs.writeFileSync(file, '//Zoë\n', 'latin1')],
  ['which does not exist', (file) => fs.symlinkSync('gone.json', file)],
  ['it is not a file', (file) => fs.mkdirSync(file)],
])('leaves an unreadable file alone: %s', (reason, make) => {
  const { cursorFile, apply, status } = setUp();
  fs.mkdirSync(dirname(cursorFile));
  make(cursorFile);
  const { ino, mtimeMs } = fs.lstatSync(cursorFile);

  expect(status('cursor')).toMatchObject({ state: 'unreadable', problem: expect.stringContaining(reason) });
  expect(() => apply('cursor', 'connect')).toThrow(reason);
  expect(() => apply('cursor', 'disconnect')).toThrow(cursorFile);
  expect(fs.lstatSync(cursorFile)).toMatchObject({ ino, mtimeMs });
  expect(fs.readdirSync(dirname(cursorFile))).toEqual(['mcp.json']);
});

test('an entry is outdated when the launcher is gone or the data folder has moved', () => {
  const { world, at, cursorFile, apply, status } = setUp();
  apply('cursor', 'connect');
  fs.rmSync(launcherPath(world.dataFolder));
  expect(status('cursor')?.state).toBe('outdated');
  apply('cursor', 'connect');
  expect(status('cursor')?.state).toBe('registered');

  const elsewhere = at(world.outside);
  expect(elsewhere.status('cursor')?.state).toBe('outdated');
  elsewhere.apply('cursor', 'connect');
  expect(JSON.parse(read(cursorFile)).mcpServers.belay).toMatchObject({
    command: launcherPath(world.outside),
    env: { BELAY_HOME: world.outside },
  });
});

test("finds the entry in any of OpenCode's files, and says when it is switched off", () => {
  const { world, apply, status } = setUp();
  const { file } = apply('opencode', 'connect');
  world.write(`${file}c`, '{}');
  world.write(file, read(file).replace('"enabled": true', '"enabled": false'));
  expect(status('opencode')).toMatchObject({ file, state: 'registered', problem: expect.stringMatching(/off/) });
});

test('tells which clients are installed and connected', () => {
  const { world, status } = setUp(['cursor-vscode']);
  world.env.PATH = world.bin;
  world.folder('home', '.cursor');
  world.write(join(world.bin, 'agy'), '', 0o755);
  expect(status('cursor')).toMatchObject({ installed: true, connected: true });
  expect(status('antigravity')).toMatchObject({ installed: true, connected: false });
  expect(status('vscode')).toMatchObject({ installed: false, connected: false });
});
