import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { spawn } from 'node-pty';
import { expect, test } from 'vitest';
import { builtScript } from '../../src/main/installation.ts';
import type { ClientStatus } from '../../src/shared/api/connect.ts';
import { startTestHost, useWorld } from '../support/host.ts';
import type { World } from '../support/world.ts';
import { belay } from './programs.ts';

const ORIGINAL = '{\n  // mine\n  "mcpServers": { "other": { "env": { "KEY": "made-up-secret" } } }\n}\n';

function useCursor(text = ORIGINAL) {
  const world = useWorld();
  const file = world.write(join(world.home, '.cursor', 'mcp.json'), text);
  return { world, file, read: () => readFileSync(file, 'utf8') };
}

async function cursorStatus(world: World) {
  const { clients } = JSON.parse((await belay(world, 'connect', '--json')).stdout) as { clients: ClientStatus[] };
  return clients.find(({ id }) => id === 'cursor');
}

test('with no host, shows the change, makes it only with --yes, and undoes it', async () => {
  const { world, file, read } = useCursor();

  const unconfirmed = await belay(world, 'connect', 'cursor');
  expect(unconfirmed).toMatchObject({ code: 1, stderr: expect.stringContaining('--yes') });
  expect(unconfirmed.stdout).toMatch(/^\+ +"belay": \{$/m);
  expect(unconfirmed.stdout).not.toContain('made-up-secret');
  expect(read()).toBe(ORIGINAL);
  expect(existsSync(world.dataFolder)).toBe(false);

  const connected = await belay(world, 'connect', 'cursor', '--yes', '--json');
  expect(JSON.parse(connected.stdout)).toMatchObject({ file, effect: 'edit', backup: `${file}.belay-backup-1` });
  expect(await belay(world, 'connect', 'cursor')).toMatchObject({ code: 0, stdout: expect.stringMatching(/already/) });
  expect((await belay(world, 'connect')).stdout).toMatch(/^cursor +registered +\S+mcp\.json$/m);

  expect((await belay(world, 'disconnect', 'cursor', '--yes')).code).toBe(0);
  expect(read()).toBe(ORIGINAL);
});

test('names the place of a syntax error, and the clients when given another name', async () => {
  const { world, file, read } = useCursor('{\n  "mcpServers": {');
  expect(await belay(world, 'connect', 'cursor', '--yes')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(`${file} alone: line 2, column 18`),
  });
  expect(read()).toBe('{\n  "mcpServers": {');

  const unknown = await belay(world, 'connect', 'emacs');
  expect(unknown.code).not.toBe(0);
  expect(unknown.stderr).toContain('claude-code, claude-desktop');
});

test.each([
  ['y\r', 0],
  ['\r', 1],
  ['\x03', 1],
])('on a terminal, the answer %j exits with %i', async (answer, code) => {
  const { world, read } = useCursor();
  const terminal = spawn(process.execPath, [builtScript('belay'), 'connect', 'cursor'], { env: world.env });
  const exited = new Promise((resolve) => terminal.onExit(({ exitCode }) => resolve(exitCode)));
  let screen = '';
  terminal.onData((data) => {
    screen += data;
  });
  await expect.poll(() => screen).toContain('[y/N]');
  terminal.write(answer);
  expect(await exited).toBe(code);
  expect(read().includes('"belay"')).toBe(code === 0);
});

test('the entry reaches a host in an unusual data folder, and the list shows the client as connected', async () => {
  const { world, read } = useCursor('{}');
  const clientEnv = { ...world.env };
  world.dataFolder = join(world.root, "Zoë's data");
  world.env.BELAY_HOME = world.dataFolder;
  await belay(world, 'connect', 'cursor', '--yes');
  await startTestHost(world, []);
  expect(await cursorStatus(world)).toMatchObject({ state: 'registered', connected: false });

  const { command, args, env } = JSON.parse(read()).mcpServers.belay;
  const client = new Client({ name: 'cursor-vscode', version: '1' });
  world.onDispose(() => client.close());
  await client.connect(new StdioClientTransport({ command, args, env: { ...clientEnv, ...env } }));
  await client.listTools();
  expect(await cursorStatus(world)).toMatchObject({ connected: true });
});
