import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, statSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { dial } from '../../src/client/address.ts';
import { connectToHost } from '../../src/client/connection.ts';
import { readProcessTable } from '../../src/main/machines/process/process-table.ts';
import { BELAY, belay, mcpClient, pidIn, quitOnDispose, serve, windowless } from '../support/belay.ts';
import { installPuppet } from '../support/fixtures/puppet.ts';
import { aliveAmong, puppetHost, puppetWorld } from './puppet-host.ts';

async function bridged(settings: object = {}) {
  const belay = await puppetHost(puppetWorld(settings));
  const mcp = await mcpClient(belay.world);
  const task = (prompt: string, more: object = {}) => ({
    provider: 'puppet',
    cwd: belay.world.project,
    prompt,
    ...more,
  });
  return { ...belay, ...mcp, task };
}

describe('tools', () => {
  test('a run is started, waited for, read, searched, continued and closed', async () => {
    const { client, tool, task, world, call } = await bridged();
    const { tools } = await client.listTools();
    expect(tools.every(({ inputSchema, annotations }) => inputSchema.type === 'object' && annotations?.title)).toBe(
      true,
    );
    expect(tools.map(({ name }) => name).join()).not.toMatch(/approv|allow|deny/);
    expect(client.getInstructions()).toContain('wait_for_completion');
    await expect.poll(async () => (await call('host.status')).clients).toEqual(['test-ide']);
    expect((await tool('list_providers')).providers).toMatchObject([{ id: 'puppet', installed: true, signedIn: null }]);
    expect((await tool('list_agents')).agents).toHaveLength(8);

    const prompt = 'exec: printf "ok\\nWarning: a.b\\nTypeError: a.b\\n0 errors in a.b\\naxb"\nsay: all done';
    const started = await tool('run_agent', task(prompt, { agent: 'fixer', keepOpen: true }));
    expect(started).toMatchObject({ name: 'puppet:fixer', status: 'running', isError: false });
    expect(await tool('wait_for_completion', { name: 'puppet:fixer' })).toMatchObject({
      id: started.id,
      provider: 'puppet',
      status: 'idle',
      cwd: world.project,
      answer: 'all done',
      error: null,
      denied: [],
      pendingApprovals: [],
      children: [],
      usage: { inputTokens: 100, outputTokens: 20, cachedTokens: 0, reasoningTokens: 0, costUsd: null },
    });

    const { id } = started;
    expect((await tool('read_output', { id, lines: 2 })).text).toBe('all done\n[succeeded]');
    const { hits } = await tool('search_output', { id, pattern: 'A.B' });
    expect(hits.slice(1).map(({ level }: { level: string }) => level)).toEqual(['warning', 'error', 'info']);
    expect((await tool('read_output', { id, offset: hits[2].offset, lines: 1 })).text).toBe('TypeError: a.b');

    expect((await tool('send_message', { id, prompt: 'say: more', waitMs: 60_000 })).answer).toBe('more');
    await tool('send_message', { id, prompt: 'hang:' });
    expect(await tool('close_terminal', { id })).toMatchObject({ status: 'cancelled', isError: false });
    expect(await tool('wait_for_completion', { id })).toMatchObject({ status: 'cancelled', isError: true });
    expect((await call('runs.get', { id })).closed).toBe(true);
    expect(await tool('list_terminals', { status: 'exited' })).toMatchObject({ runs: [{ id }], nextOffset: null });
  });

  test('bad arguments are errors that say what to do, and a huge answer is cut to fit', async () => {
    const { tool, task } = await bridged();
    expect(await tool('run_agent', task('say: hi', { cwd: '.' }))).toMatchObject({
      isError: true,
      error: expect.stringContaining('absolute'),
    });
    expect((await tool('run_agent', task('say: hi', { sandbx: 'read-only' }))).error).toContain('sandbx');
    expect((await tool('wait_for_completion', {})).error).toContain('id or name');
    expect((await tool('read_output', { id: 99 })).error).toContain('list_terminals');
    expect((await tool('approve')).error).toContain('no tool "approve"');

    const big = await tool('run_agent', task(`say: ${'\\u0001\\n漢'.repeat(30_000)}`, { waitMs: 60_000 }));
    expect(big.answer).toMatch(/read_output has the whole answer/);
    expect((await tool('read_output', { id: big.id, lines: 5000 })).totalLines).toBeGreaterThan(30_000);
  });

  test('a line that is longer than a reply is read back exactly, and searched across its parts', async () => {
    const { tool, task } = await bridged();
    const json = JSON.stringify(Array.from({ length: 7500 }, (_, n) => 10_000 + n));
    const { id } = await tool('run_agent', task(`say: ${json}`, { waitMs: 60_000 }));
    let text = '';
    for (let offset = 0; offset !== null; ) {
      const page = await tool('read_output', { id, offset });
      text += page.text + (page.continues ? '' : '\n');
      offset = page.nextOffset;
    }
    expect(text.split('\n').slice(-3)).toEqual([json, '[succeeded]', '']);
    expect((await tool('search_output', { id, pattern: json.slice(3985, 4010) })).totalHits).toBe(2);
  });

  test('a question that takes 90 s returns its id before a client gives up at 60 s', async () => {
    const { tool, task, world } = await bridged();
    const [gate, agent] = [join(world.root, 'gate'), join(world.root, 'agent')];
    vi.useFakeTimers({ shouldAdvanceTime: true, toFake: ['setTimeout', 'clearTimeout', 'Date', 'performance'] });
    onTestFinished(() => void vi.useRealTimers());
    const question = task(`pid: ${agent}\nuntil: ${gate}\nsay: at last`, { sandbox: 'workspace-write' });
    const asking = tool('ask_agent', question, { timeout: 60_000 });
    await expect.poll(() => pidIn(agent)).toBeGreaterThan(0);
    await vi.advanceTimersByTimeAsync(45_000);
    const { id, status } = await asking;
    expect(status).toBe('running');

    await vi.advanceTimersByTimeAsync(45_000);
    world.write(gate, '');
    expect(await tool('wait_for_completion', { id })).toMatchObject({ status: 'succeeded', answer: 'at last' });
  });

  test('a run outlives a client that gives up, happens once, and is found by the next client', async () => {
    const { client, tool, task, world, call } = await bridged();
    const [gate, count] = [join(world.root, 'gate'), join(world.root, 'count')];
    const { id } = await tool('run_agent', task(`exec: echo x >> ${count}\nuntil: ${gate}\nsay: at last`));
    const giveUp = new AbortController();
    const progress: (string | undefined)[] = [];
    const onprogress = ({ message }: { message?: string }) => {
      progress.push(message);
      giveUp.abort();
    };
    await expect(tool('wait_for_completion', { id }, { onprogress, signal: giveUp.signal })).rejects.toThrow();
    expect(progress).toEqual([expect.stringContaining(`Run ${id} is running`)]);
    expect((await tool('wait_for_completion', { id, timeoutMs: 1 })).status).toBe('running');
    await client.close();
    await expect.poll(async () => (await call('host.status')).clients).toEqual([]);

    world.write(gate, '');
    const next = await mcpClient(world);
    expect(await next.tool('wait_for_completion', { id })).toMatchObject({ status: 'succeeded', answer: 'at last' });
    expect(readFileSync(count, 'utf8')).toBe('x\n');
  });

  test('server/discover is refused at once, garbage is answered, and replies outlast the end of stdin', async () => {
    const { world } = await puppetHost();
    const bridge = spawn(process.execPath, [BELAY, 'mcp'], { env: windowless(world) });
    const request = (id: number, method: string) => JSON.stringify({ jsonrpc: '2.0', id, method, params: {} });
    bridge.stdin.end([request(1, 'server/discover'), 'garbage', request(2, 'tools/list'), ''].join('\r\n'));
    const [output, [code]] = await Promise.all([bridge.stdout.toArray(), once(bridge, 'exit')]);
    const replies = Buffer.concat(output)
      .toString()
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
    expect(Object.fromEntries(replies.map(({ id, error }) => [id, error?.code]))).toEqual({
      1: -32601,
      2: undefined,
      null: -32700,
    });
    expect(code).toBe(0);
  });
});

describe('the ceiling', () => {
  const wide = { sandbox: 'danger-full-access', approvals: 'auto' } as const;

  test('a caller that asks for more waits on a card, and nothing starts unless a person allows it', async () => {
    const { tool, task, decide, settle, world } = await bridged();
    const refused = await tool('run_agent', task('run: touch refused', wide));
    expect(refused).toMatchObject({ status: 'waiting', pendingApprovals: [{ kind: 'access' }] });
    expect(await decide(refused.id, { verdict: 'deny' })).toMatchObject({ startedBy: 'test-ide' });
    expect((await settle(refused.id)).status).toBe('blocked');
    // A message must not slip past the refusal.
    expect((await tool('send_message', { id: refused.id, prompt: 'run: touch refused' })).status).toBe('waiting');

    const granted = await tool('run_agent', task('run: touch granted', { ...wide, keepOpen: true }));
    await decide(granted.id, { verdict: 'allow' });
    expect((await settle(granted.id)).status).toBe('idle');
    expect((await tool('send_message', { id: granted.id, prompt: 'say: hi', waitMs: 60_000 })).answer).toBe('hi');
    expect(['refused', 'granted'].map((name) => existsSync(join(world.project, name)))).toEqual([false, true]);
  });

  test("holds for a message to the window's wider run, unless that client's own ceiling is higher", async () => {
    const { tool, run, world, call } = await bridged();
    const { id } = await run('say: ready', { ...wide, keepOpen: true });
    expect((await tool('send_message', { id, prompt: 'say: mine now' })).status).toBe('waiting');
    await call('runs.stop', { id });
    installPuppet(world, { clientCeilings: { 'test-ide': wide } });
    expect((await tool('send_message', { id, prompt: 'say: hello', waitMs: 60_000 })).answer).toBe('hello');
    const other = await mcpClient(world, { name: 'other' });
    expect((await other.tool('send_message', { id, prompt: 'say: me too' })).status).toBe('waiting');
  });
});

describe('delegation', () => {
  const delegate = (input: object) => `mcp: run_agent ${JSON.stringify({ provider: 'puppet', ...input })}`;

  test('an agent that always delegates is refused at the depth limit, with one slot and one folder', async () => {
    const { world, run, call } = await puppetHost(puppetWorld({ maxRuns: 1 }));
    const root = await run(delegate({ cwd: world.project, prompt: '$SELF', waitMs: 100_000 }));
    expect(root.status).toBe('succeeded');
    expect(root.answer).toContain('limited to a depth of 3');
    expect((await call('runs.list', {})).runs.map(({ parentId }) => parentId)).toEqual([3, 2, 1, null]);
  });

  test('stopping the root ends the tree', async () => {
    const { world, start, call, tool } = await bridged();
    const leaf = join(world.root, 'leaf');
    const waiting = (prompt: string) => delegate({ cwd: world.project, prompt, waitMs: 100_000 });
    const { id } = await start(waiting(waiting(`pid: ${leaf}\nhang:`)));
    await expect.poll(() => pidIn(leaf)).toBeGreaterThan(0);
    expect((await tool('wait_for_completion', { id, timeoutMs: 0 })).children).toMatchObject([
      { id: id + 1, parentId: id, status: 'running' },
      { id: id + 2, parentId: id + 1 },
    ]);
    await call('runs.stop', { id });
    expect((await call('runs.list', {})).runs.map(({ status }) => status)).toEqual(Array(3).fill('cancelled'));
    expect(await aliveAmong(pidIn(leaf))).toEqual([]);
  });

  test('a child never gets more than its parent, whatever the ceiling', async () => {
    const wide = { sandbox: 'danger-full-access', approvals: 'auto' };
    const { world, run } = await puppetHost(puppetWorld({ ceiling: wide }));
    const parent = await run(delegate({ cwd: world.project, prompt: 'say: hi', ...wide }));
    expect(parent.answer).toContain('cannot delegate with more access than its own');
  });
});

describe('one host', () => {
  test('serves six bridges that start at once, in a data folder too deep for a socket', async () => {
    const world = puppetWorld();
    world.env.BELAY_HOME = join(world.root, 'deep'.repeat(30));
    quitOnDispose(world);
    const names = ['a', 'b', 'c', 'd', 'e', 'f'];
    await Promise.all(names.map((name) => mcpClient(world, { name })));
    const { call, close } = await connectToHost(world.env.BELAY_HOME, 'terminal');
    world.onDispose(close);
    await expect.poll(async () => (await call('host.status')).clients.sort()).toEqual(names);
    const { pid } = await call('host.status');
    const isHost = (other: number) =>
      existsSync(`/proc/${other}`) &&
      readFileSync(`/proc/${other}/cmdline`, 'utf8').includes('serve') &&
      readFileSync(`/proc/${other}/environ`, 'utf8').includes(world.root);
    if (process.platform !== 'linux') return;
    await expect.poll(async () => (await readProcessTable()).map((row) => row.pid).filter(isHost)).toEqual([pid]);
  });

  test('its socket is private, and a client that babbles, floods or stops reading harms no other', async () => {
    const world = puppetWorld();
    const { call } = await serve(world);
    const { socket: path } = JSON.parse(readFileSync(join(world.dataFolder, 'host.json'), 'utf8'));
    const modes = [world.dataFolder, path, join(world.dataFolder, 'host.json')].map(
      (each) => statSync(each).mode & 0o777,
    );
    expect(modes).toEqual([0o700, 0o600, 0o600]);
    const closed = (socket: NodeJS.EventEmitter) =>
      new Promise((done) => socket.on('error', () => {}).on('close', done));

    const hello = { kind: 'window', token: 'wrong', pid: 1, cwd: '/', marker: null, interactive: true };
    for (const words of ['\x00\xff\n', `${JSON.stringify(hello)}\n`, 'x'.repeat(2 ** 20)]) {
      const stranger = connect(path).resume();
      stranger.write(words);
      await closed(stranger);
    }
    const babbler = await dial(world.dataFolder, { kind: 'terminal' });
    babbler?.resume().write('null\n7\n{"t":"q","i":"1","m":"constructor","a":5}\n{"t":"s"}\nnot json\n');
    await closed(babbler as NodeJS.EventEmitter);

    const lingerer = await dial(world.dataFolder, { kind: 'terminal' });
    if (lingerer) lingerer.allowHalfOpen = true;
    await expect.poll(() => lingerer?.write('not json\n') === false && lingerer.destroyed).toBe(true);

    const mumbler = await dial(world.dataFolder, { kind: 'mcp' });
    mumbler?.write('x\n1\n'.repeat(1000));
    expect(((await mumbler?.toArray()) ?? []).join('').trim().split('\n')).toHaveLength(100);

    const deaf = await dial(world.dataFolder, { kind: 'mcp' });
    const dropped = closed(deaf as NodeJS.EventEmitter);
    const flood = `${JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/list' })}\n`.repeat(1000);
    const { tool } = await mcpClient(world);
    for (let round = 0; round < 50 && !deaf?.destroyed; round++) {
      await new Promise((done) => deaf?.write(flood, done));
      expect((await tool('list_terminals')).total).toBe(0);
    }
    await dropped;

    const waits = Array.from({ length: 501 }, () => call('host.watch', {}).catch((error) => error.message));
    expect(await waits.at(-1)).toContain('500 calls are open');
  });

  test('serves others while one client reads a long transcript many times over', async () => {
    const { world, run, call } = await puppetHost();
    const { id } = await run('flood: 8');
    const [greedy, other] = [await mcpClient(world), await mcpClient(world)];
    let answered = 0;
    const searches = Array.from({ length: 400 }, () => greedy.tool('search_output', { id, pattern: 'done' }));
    for (const search of searches) search.then(() => answered++).catch(() => {});
    expect((await searches[0]).totalHits).toBe(1);
    expect((await other.tool('search_output', { id, pattern: 'done' })).totalHits).toBe(1);
    expect((await call('runs.get', { id })).status).toBe('succeeded');
    expect(answered).toBeLessThan(200);
  });

  test('turns away a process that leaks connections, and says so when it is full', async () => {
    const { world } = await puppetHost();
    async function firstReply() {
      const client = await dial(world.dataFolder, { kind: 'mcp' });
      client?.write('{"jsonrpc":"2.0","id":1,"method":"ping"}\n');
      return String(await once(client as NodeJS.EventEmitter, 'data'));
    }
    for (let count = 0; count < 128; count++) expect(await firstReply()).toContain('"result"');
    expect(await firstReply()).toContain('This process has 128 connections');
    expect((await belay(world, ['ls'])).code).toBe(0);
    const leak = `const { dial } = await import(process.argv[1]);
      for (let count = 0; count < 128; count++) await dial(process.argv[2], { kind: 'mcp' });
      console.log('full');`;
    const address = import.meta.resolve('../../src/client/address.ts');
    const other = spawn(process.execPath, ['--input-type=module', '-e', leak, address, world.dataFolder], { env: {} });
    world.onDispose(() => other.kill());
    await once(other.stdout, 'data');
    for (const command of ['ls', 'mcp']) {
      expect(await belay(world, [command])).toMatchObject({ code: 1, stderr: expect.stringContaining('256 clients') });
    }
  });
});
