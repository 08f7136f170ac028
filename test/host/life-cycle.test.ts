import { once } from 'node:events';
import { readFileSync, rmSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { type Address, addressFile, dial } from '../../src/client/address.ts';
import { connectToHost } from '../../src/client/connection.ts';
import { PROTOCOL } from '../../src/client/protocol.ts';
import { readLines } from '../../src/main/machines/process/lines.ts';
import { readLineage } from '../../src/main/machines/process/process-table.ts';
import { serveCalls } from '../../src/shared/api/channel.ts';
import type { Call } from '../../src/shared/api/index.ts';
import { belay, mcpClient, quitOnDispose } from '../support/belay.ts';
import { useWorld } from '../support/host.ts';
import type { World } from '../support/world.ts';
import { aliveAmong, puppetHost, puppetWorld } from './puppet-host.ts';

async function hostPid(world: World) {
  const { call, close } = await connectToHost(world.dataFolder, 'terminal');
  return (await call('host.status').finally(close)).pid;
}

/** Stands for a host of another version, which agrees to every call. Gives what it has heard. */
async function otherHost(world: World, address: Omit<Address, 'socket'>) {
  const heard: unknown[] = [];
  const socket = join(world.root, 'other.sock');
  const server = createServer((client) => {
    let receive: (message: unknown) => void = (hello) => {
      heard.push(hello);
      const call = async (method: string) => {
        heard.push(method);
        setImmediate(() => client.end());
      };
      const post = (message: unknown) => client.write(`${JSON.stringify(message)}\n`);
      serveCalls({ post, listen: (listener) => (receive = listener) }, call as Call);
    };
    readLines(client, 2 ** 20, { line: (line) => receive(JSON.parse(line)), tooLong: () => {} });
  });
  await once(server.listen(socket), 'listening');
  world.onDispose(() => void server.close());
  world.write(addressFile(world.dataFolder), JSON.stringify({ socket, ...address }));
  return { heard, socket };
}

test('one session lasts through a crash and a quit, repeats no call, and starts no host while idle', async () => {
  const world = puppetWorld();
  quitOnDispose(world);
  const { client, tool } = await mcpClient(world);
  const { tools } = await client.listTools();
  const first = await hostPid(world);
  expect((await readLineage(first)).map(({ pid }) => pid)).not.toContain(process.pid);

  const count = join(world.root, 'count');
  const task = { provider: 'puppet', cwd: world.project, prompt: `exec: echo x >> ${count}\nhang:`, waitMs: 100_000 };
  const cutOff = tool('run_agent', task);
  await expect.poll(() => readFileSync(count, 'utf8')).toBe('x\n');
  process.kill(first, 'SIGKILL');
  expect(await cutOff).toMatchObject({ isError: true, error: expect.stringContaining('was not sent again') });
  expect((await tool('list_terminals')).runs).toMatchObject([{ id: 1, status: 'interrupted' }]);
  expect(readFileSync(count, 'utf8')).toBe('x\n');

  const second = await hostPid(world);
  await belay(world, ['quit']);
  await expect.poll(() => aliveAmong(second)).toEqual([]);
  await client.ping();
  expect(await client.listTools()).toEqual({ tools });
  expect((await belay(world, ['quit'])).stdout).toContain('not running');

  const database = join(world.dataFolder, 'belay.db');
  world.write(database, 'x'.repeat(5000));
  expect((await tool('list_terminals')).error).toMatch(/^This call was not made\..*is damaged/);
  rmSync(database);
  expect(await tool('run_agent', { ...task, prompt: 'say: back' })).toMatchObject({ answer: 'back' });
  expect(JSON.parse((await belay(world, ['ls', '--json'])).stdout).runs).toMatchObject([{ startedBy: 'test-ide' }]);
});

test("a client that has read a dead host's address greets its successor with the new token", async () => {
  const world = useWorld();
  const { heard, socket } = await otherHost(world, { token: 'dead', protocol: PROTOCOL });
  const dialling = dial(world.dataFolder, { kind: 'terminal' });
  world.write(addressFile(world.dataFolder), JSON.stringify({ socket, token: 'new', protocol: PROTOCOL }));
  (await dialling)?.end();
  await expect.poll(() => heard).toMatchObject([{ token: 'new' }]);
});

test.each([
  [undefined, /older version of Belay is still running.*"belay quit"/],
  [PROTOCOL + 1, /newer version of Belay is running\. Use its own command/],
])('a host of protocol %s is named with the remedy, and can be quit', async (protocol, remedy) => {
  const world = useWorld();
  const { heard } = await otherHost(world, { token: 'token', protocol });
  expect(await belay(world, ['ls'])).toMatchObject({ code: 1, stderr: expect.stringMatching(remedy) });
  expect((await belay(world, ['quit'])).stdout).toContain('has stopped');
  expect(heard).toMatchObject([{ protocol: protocol ?? 1, pid: expect.any(Number) }, 'host.quit']);
});

test('a client of the first protocol is told what to do, unless it is a bridge, which is served', async () => {
  const { world } = await puppetHost();
  const { socket, token }: Address = JSON.parse(readFileSync(addressFile(world.dataFolder), 'utf8'));
  async function firstReply(kind: string) {
    const hello = { kind, token, pid: process.pid, cwd: '/', marker: null, interactive: false };
    const client = connect(socket).end(`${JSON.stringify(hello)}\n{"jsonrpc":"2.0","id":1,"method":"ping"}\n`);
    return (await client.toArray()).join('');
  }
  // That version knows a refusal by this very beginning.
  const refused = '{"jsonrpc":"2.0","id":null,"error":{"code":-32050,"message":"A newer version of Belay is running.';
  expect(await firstReply('terminal')).toContain(`${refused} Use its own command`);
  expect(await firstReply('paperclip')).toContain(`${refused} Install its adapter`);
  expect(JSON.parse(await firstReply('mcp'))).toMatchObject({ id: 1, result: {} });
});
