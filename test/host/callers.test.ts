import { spawn } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import pty from 'node-pty';
import { expect, test } from 'vitest';
import { callsOver } from '../../src/client/connection.ts';
import { BELAY, belay, mcpClient, serve } from '../support/belay.ts';
import type { World } from '../support/world.ts';
import { puppetHost, puppetWorld } from './puppet-host.ts';

const WIDE = { sandbox: 'danger-full-access', approvals: 'auto' } as const;
const ALLOW = { verdict: 'allow' } as const;

/** A client that writes its own greeting. */
function claiming(world: World, claims: object) {
  const { socket: path, token, ...rest } = JSON.parse(readFileSync(join(world.dataFolder, 'host.json'), 'utf8'));
  const socket = connect(path);
  socket.write(`${JSON.stringify({ ...rest, token, cwd: '/', marker: null, interactive: true, ...claims })}\n`);
  const { call, close } = callsOver(socket);
  world.onDispose(close);
  return call;
}

test("an MCP client that takes the name of one of Belay's own callers gains nothing, and is shown for what it is", async () => {
  const { world, call, decide, nextApproval, settle, get } = await puppetHost();
  const task = { provider: 'puppet', cwd: world.project, prompt: 'run: touch made', ...WIDE };
  for (const name of ['you', 'terminal', 'Paperclip']) {
    const { id } = await (await mcpClient(world, { name })).tool('run_agent', task);
    await decide(id, { verdict: 'deny' });
    expect(await settle(id)).toMatchObject({ status: 'blocked', startedBy: name, starter: { kind: 'mcp', name } });

    // Typing in its pane, or handing it on, must not grant what was denied.
    await call('runs.send', { id, prompt: 'run: touch made' });
    expect(await nextApproval(id)).toMatchObject({ request: { kind: 'access' }, starter: { kind: 'mcp' } });
    const next = await call('runs.handOff', { id, provider: 'puppet' });
    expect((await nextApproval(next.id)).request.kind).toBe('access');
    expect([(await get(id)).progress.turns, (await get(next.id)).progress.turns]).toEqual([0, 0]);
  }
  const { stdout } = await belay(world, ['approvals']);
  expect(stdout.match(/started by .*(?=\))/g)).toEqual(
    ['you', 'terminal', 'Paperclip'].map((name) => `started by the MCP client “${name}”`),
  );
  expect(existsSync(join(world.project, 'made'))).toBe(false);
  expect((await call('approvals.log', { outcome: 'denied' }))[0]?.decider).toMatchObject({ kind: 'window' });
});

test('wider access is granted to the caller that asked, not to its name', async () => {
  const { world, decide, settle } = await puppetHost();
  const [one, twin] = await Promise.all([mcpClient(world), mcpClient(world)]);
  const task = { provider: 'puppet', cwd: world.project, prompt: 'say: hi', keepOpen: true, ...WIDE };
  const { id } = await one.tool('run_agent', task);
  await decide(id, ALLOW);
  await settle(id);
  expect((await one.tool('send_message', { id, prompt: 'say: mine', waitMs: 60_000 })).answer).toBe('mine');
  expect((await twin.tool('send_message', { id, prompt: 'say: me too' })).status).toBe('waiting');
});

test("a client's word makes it neither the window of a windowless host nor a person at a terminal", async () => {
  const world = puppetWorld();
  const { call, key } = await serve(world);
  await call('runs.start', { provider: 'puppet', prompt: 'run: touch made', cwd: world.project });
  await expect.poll(() => call('approvals.pending')).toHaveLength(1);

  // The last has the window's own key, and the pid of a process that does hold a terminal.
  const person = pty.spawn('sleep', ['600'], {});
  world.onDispose(() => person.kill());
  const lie = `const socket = require('net').connect(process.argv[1]);
    socket.write(process.argv[2] + '\\n{"t":"q","i":"1","m":"call","a":["approvals.decide",{"id":1,"decision":{"verdict":"allow"}}]}\\n');
    socket.once('data', (reply) => process.stdout.write(reply, () => process.exit()));`;
  const { socket, ...address } = JSON.parse(readFileSync(join(world.dataFolder, 'host.json'), 'utf8'));
  for (const claims of [{ kind: 'window' }, { kind: 'terminal' }, { kind: 'window', windowKey: key }]) {
    const hello = JSON.stringify({ ...address, cwd: '/', marker: null, interactive: true, pid: person.pid, ...claims });
    const liar = spawn(process.execPath, ['-e', lie, socket, hello], { env: {}, detached: true });
    expect((await liar.stdout.toArray()).join('')).toContain('interactive terminal');
  }
  await expect(claiming(world, { kind: 'window' })('settings.update', {})).rejects.toThrow("Only Belay's window");
  expect(await call('approvals.pending')).toHaveLength(1);
});

test("what descends from a run is that run, whatever it says, and even with another run's marker", async () => {
  const { world, start, run, get, call } = await puppetHost();
  const marker = join(world.root, 'marker');
  await start(`exec: echo $BELAY_PROCESS > ${marker}\nhang:`, { ...WIDE, cwd: world.outside });
  await expect.poll(() => existsSync(marker) && readFileSync(marker, 'utf8')).toMatch(/\.\n/);
  const delegate = `BELAY_PROCESS=$(cat ${marker}) node ${BELAY} run -p puppet -d`;
  const { id, answer } = await run(`exec: ${delegate} --sandbox danger-full-access say: wide; ${delegate} say: hi`);
  expect(answer).toContain(`Run ${id} (`);
  expect(answer).toContain('cannot delegate with more access');
  expect(await get(id + 1)).toMatchObject({ parentId: id, starter: { kind: 'run', runId: id } });
  expect((await call('runs.list', {})).total).toBe(3);
  expect((await run(`exec: node ${BELAY} quit`)).answer).toContain('An agent cannot quit Belay');
});
