import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { defaultSlots } from '../../src/main/storage/settings/default-slots.ts';
import { pidIn } from '../support/belay.ts';
import { installPuppet } from '../support/fixtures/puppet.ts';
import { aliveAmong, puppetHost, puppetWorld } from './puppet-host.ts';

describe('the queue', () => {
  test('runs as many turns as there are slots, and the rest in order', async () => {
    const { world, start, settle, get, statusOf } = await puppetHost(puppetWorld({ maxRuns: 1 }));
    const gate = join(world.root, 'gate');
    const order = join(world.root, 'order');
    const first = await start(`until: ${gate}\nsay: one`, { cwd: world.folder('a') });
    const second = await start(`exec: echo 2 >> ${order}\nsay: two`, { cwd: world.folder('b') });
    const third = await start(`exec: echo 3 >> ${order}\nsay: three`, { cwd: world.folder('c') });
    expect(await statusOf(first.id)).toBe('running');
    expect(await get(second.id)).toMatchObject({ status: 'queued', progress: { action: 'all 1 slots in use' } });
    world.write(gate, '');
    expect((await settle(third.id)).answer).toBe('three');
    expect(readFileSync(order, 'utf8')).toBe('2\n3\n');
  });

  test('lets one writer into a folder, by whatever path, and an idle run holds nothing', async () => {
    const { world, start, settle, get, call } = await puppetHost();
    const link = join(world.root, 'link');
    symlinkSync(world.project, link);
    const gate = join(world.root, 'gate');
    const first = await start(`until: ${gate}\nsay: one`, { keepOpen: true });
    const second = await start('say: two', { cwd: link });
    expect(await get(second.id)).toMatchObject({
      status: 'queued',
      cwd: world.project,
      progress: { action: `folder in use by #${first.id}` },
    });
    expect((await settle((await start('say: free', { cwd: world.outside })).id)).status).toBe('succeeded');
    world.write(gate, '');
    await call('runs.wait', { id: second.id, timeoutMs: 60_000, untilExit: true });
    expect([(await get(first.id)).status, (await get(second.id)).status]).toEqual(['idle', 'succeeded']);
    await expect
      .poll(async () => (await call('host.status')).slots)
      .toEqual({ used: 0, total: defaultSlots(), queued: 0 });
  });

  test('BELAY_MAX_RUNS overrides the setting, and a bad value is named', async () => {
    const world = puppetWorld({ maxRuns: 2 });
    world.env.BELAY_MAX_RUNS = '99';
    await expect(puppetHost(world)).rejects.toThrow('BELAY_MAX_RUNS is "99"');
    world.env.BELAY_MAX_RUNS = '7';
    expect((await (await puppetHost(world)).call('host.status')).slots.total).toBe(7);
  });

  test('one run that finds its provider signed out holds back the queued ones, which then go on', async () => {
    const { world, start, settle, get, call, send } = await puppetHost();
    const gate = join(world.root, 'gate');
    const first = await start(`until: ${gate}\nfail: -32000 Authentication required`);
    const queued = await Promise.all([1, 2, 3, 4].map((n) => start(`say: ${n}`)));
    world.write(gate, '');
    expect(await settle(first.id)).toMatchObject({ status: 'failed', error: { kind: 'signed-out' } });
    await call('runs.wait', { id: first.id, timeoutMs: 60_000, untilExit: true });
    for (const { id } of queued) {
      await expect
        .poll(() => get(id))
        .toMatchObject({ status: 'queued', progress: { action: 'Puppet is signed out' } });
    }
    expect((await call('providers.status', { provider: 'puppet' })).paused).toBe(true);

    expect((await call('providers.status', { provider: 'puppet', refresh: true })).paused).toBe(false);
    for (const { id } of queued) expect((await settle(id)).status).toBe('succeeded');
    expect((await send(first.id, 'say: back')).answer).toBe('back');
  });
});

describe('turns', () => {
  test('a message sent during a turn waits for it, and finish ends the run after the last', async () => {
    const { world, start, settle, call, events } = await puppetHost();
    const gate = join(world.root, 'gate');
    const { id } = await start(`until: ${gate}\nsay: one`, { keepOpen: true });
    await call('runs.send', { id, prompt: 'say: two', finish: true });
    world.write(gate, '');
    expect(await settle(id)).toMatchObject({ status: 'succeeded', answer: 'two', progress: { turns: 2 } });
    const order = (await events(id))
      .map(({ type }) => type)
      .filter((type) => !['usage', 'text', 'notice'].includes(type));
    expect(order).toEqual(['prompt', 'queued-prompt', 'turn-end', 'prompt', 'turn-end']);
  });

  test('an empty answer fails, and words before a denial are no answer', async () => {
    const { run, start, decide, settle } = await puppetHost();
    expect(await run('nothing')).toMatchObject({
      status: 'failed',
      error: { message: expect.stringContaining('without an answer') },
    });
    const { id } = await start("say: I'll tidy up\nrun: rm -r build");
    await decide(id, { verdict: 'deny' });
    expect(await settle(id)).toMatchObject({ status: 'blocked', answer: null, denied: ['rm -r build'] });
  });

  test('a turn times out, keeps what it said, and can go on', async () => {
    const { run, call, settle, send } = await puppetHost();
    const { id } = await run('say: ready', { keepOpen: true, timeoutSec: 2 });
    await call('runs.send', { id, prompt: 'say: so far\nhang:' });
    expect(await settle(id)).toMatchObject({ status: 'timed_out', error: { kind: 'timeout' } });
    expect((await send(id, 'say: again')).status).not.toBe('failed');
  });

  test('runs and events survive a restart, and ids are not reused', async () => {
    const before = await puppetHost();
    const done = await before.run('say: kept');
    const events = await before.events(done.id);
    await before.host.stop();
    const after = await puppetHost(before.world);
    expect(await after.get(done.id)).toEqual(done);
    expect(await after.events(done.id)).toEqual(events);
    expect((await after.start('say: next')).id).toBe(done.id + 1);
  });

  test('a name means the newest run, live ones first, and an owner guards', async () => {
    const { run, call } = await puppetHost();
    const live = await run('say: a', { name: 'job', keepOpen: true, owner: 'ann' });
    const ended = await run('say: b', { name: 'job', owner: 'bot' });
    expect((await call('runs.get', { name: 'job' })).id).toBe(live.id);
    expect((await call('runs.get', { name: 'job', owner: 'bot' })).id).toBe(ended.id);
    expect((await call('runs.get', { name: 'job', id: ended.id })).id).toBe(ended.id);
    await expect(call('runs.get', { id: live.id, owner: 'bot' })).rejects.toThrow('does not have the owner');
    expect((await call('runs.list', { status: 'exited' })).runs.map(({ id }) => id)).toEqual([ended.id]);
  });

  test('a conversation resumes only where it began, and in one run at a time', async () => {
    const { world, run, start, call } = await puppetHost();
    const { id, conversationId } = await run('say: a', { keepOpen: true });
    const again = { conversationId: conversationId as string };
    await expect(start('say: b', again)).rejects.toThrow(`open in run ${id}`);
    await call('runs.stop', { id });
    await expect(start('say: b', { ...again, cwd: world.outside })).rejects.toThrow(`began in ${world.project}`);
    expect(await run('say: b', again)).toMatchObject({ status: 'succeeded', conversationId });
  });
});

describe('processes', () => {
  test.each(['stop', 'quit', 'finish'])('%s leaves no agent and no detached grandchild', async (how) => {
    const { world, run, call, host } = await puppetHost();
    const [agent, grandchild] = [join(world.root, 'agent'), join(world.root, 'grandchild')];
    const { id } = await run(`pid: ${agent}\ndetach: ${grandchild}\nsay: up`, { keepOpen: true });
    const pids = [pidIn(agent), pidIn(grandchild)];
    expect(await aliveAmong(...pids)).toHaveLength(2);
    if (how === 'quit') await host.stop();
    if (how === 'stop') await call('runs.stop', { id });
    if (how === 'finish') await call('runs.send', { id, finish: true });
    await expect.poll(() => aliveAmong(...pids)).toEqual([]);
  });

  test('an agent that ignores cancel and SIGTERM is gone when Stop returns', async () => {
    const { world, start, call } = await puppetHost();
    const agent = join(world.root, 'agent');
    const { id } = await start(`stubborn:\npid: ${agent}\nhang:`);
    await expect.poll(() => pidIn(agent)).toBeGreaterThan(0);
    expect((await call('runs.stop', { id })).status).toBe('cancelled');
    expect(await aliveAmong(pidIn(agent))).toEqual([]);
  });

  test('a killed agent fails with its signal and the end of its stderr, and its card goes', async () => {
    const { world, start, settle, nextApproval, call } = await puppetHost();
    const agent = join(world.root, 'agent');
    const { id } = await start(`pid: ${agent}\nstderr: out of memory soon\nrun: true`);
    const card = await nextApproval(id);
    process.kill(pidIn(agent), 'SIGKILL');
    const { status, error } = await settle(id);
    expect([status, error?.kind]).toEqual(['failed', 'crash']);
    expect(error?.message).toMatch(/SIGKILL[\s\S]*out of memory soon/);
    expect(await call('approvals.pending')).toEqual([]);
    await expect(call('approvals.decide', { id: card.id, decision: { verdict: 'allow' } })).rejects.toThrow(
      'withdrawn',
    );
  });

  test('an agent gets only allow-listed variables and those in passEnv', async () => {
    const world = puppetWorld({ passEnv: ['MY_*'] });
    Object.assign(world.env, { MY_FLAG: 'on', https_proxy: 'http://127.0.0.1:9', DEPLOY_HOST: 'x', CLAUDECODE: '1' });
    const { answer } = await (await puppetHost(world)).run('exec: env');
    expect(answer).toContain('MY_FLAG=on');
    expect(answer).toContain('https_proxy=');
    expect(answer).not.toMatch(/DEPLOY_HOST|CLAUDECODE/);
  });
});

describe('bad input', () => {
  test('is refused with its cause, and makes no run', async () => {
    const { world, start, call } = await puppetHost();
    const file = world.write(join(world.project, 'big.md'), 'x'.repeat(600_000));
    const refusals: [Parameters<typeof start>[1], string | RegExp][] = [
      [{ cwd: 'project' }, 'The folder must be an absolute path'],
      [{ cwd: join(world.root, 'gone') }, 'The folder does not exist'],
      [{ cwd: file }, 'The folder is a file'],
      [{ cwd: undefined }, 'The folder is missing.'],
      [{ provider: 'nope' }, 'There is no provider "nope". Use one of: puppet'],
      [{ prompt: ' ' }, 'The prompt is empty'],
      [{ prompt: '漢'.repeat(800_000) }, 'over 2 MB'],
      [{ model: '--dangerously-skip-permissions' }, /model/],
      [{ agent: 'nobody' }, /no agent "nobody".*fixer/],
      [{ plan: true }, 'Puppet does not support plan'],
      [{ sandbox: 'read-only' }, 'cannot make it read-only'],
      [{ instructionsFile: 'big.md' }, 'over 512 KiB'],
      [{ instructionsFile: 'none.md' }, 'does not exist'],
    ];
    for (const [request, cause] of refusals) await expect(start('say: hi', request)).rejects.toThrow(cause);
    await expect(call('runs.stop', { id: 7 })).rejects.toThrow('There is no run 7');
    expect((await call('runs.list', {})).total).toBe(0);
  });

  test('a garbled or huge protocol line fails that run alone, and a banner is only noted', async () => {
    const { run, events } = await puppetHost();
    const garbled = await run('say: before\nraw: {"jsonrpc":"2.0","meth\nhang:');
    expect(garbled).toMatchObject({ status: 'failed', answer: 'before', error: { kind: 'protocol' } });
    expect((await run('huge: 33\nhang:')).error?.message).toContain('more than 32 MB');
    const banner = await run('raw: Now using node v24\nsay: fine');
    expect(banner.status).toBe('succeeded');
    expect(JSON.stringify(await events(banner.id))).toContain('Now using node v24');
  });

  test('a broken settings.json stops new runs, is left alone, and is picked up when mended', async () => {
    const { world, start, run, call } = await puppetHost();
    const path = world.write(join(world.dataFolder, 'settings.json'), '{\n  "maxRuns": 3\n  "graceSec": 1\n}');
    await expect(start('say: hi')).rejects.toThrow('comma expected at line 3, column 3');
    await expect(call('settings.update', { maxRuns: 4 })).rejects.toThrow('line 3');
    expect(readFileSync(path, 'utf8')).toContain('"maxRuns": 3\n');
    installPuppet(world);
    expect((await run('say: hi')).status).toBe('succeeded');
  });
});
