import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { PUPPET } from '../support/fixtures/puppet.ts';
import { puppetHost, puppetWorld } from './puppet-host.ts';

const SPENT = 'fail: 429 The quota is spent';

/** Its puppet has an answer to any prompt. */
async function answeringHost() {
  const host = await puppetHost();
  const puppet = (await host.call('settings.get')).values.acpAgents[PUPPET];
  await host.call('settings.update', { acpAgents: { [PUPPET]: { ...puppet, args: [...puppet.args, 'Went on.'] } } });
  return host;
}

describe('a spent quota', () => {
  test('is waited out, by a delegated run too, and no message is lost meanwhile', async () => {
    vi.useFakeTimers({ shouldAdvanceTime: true, toFake: ['setTimeout', 'clearTimeout', 'Date'] });
    onTestFinished(() => void vi.useRealTimers());
    const { world, start, get, call, settle } = await answeringHost();
    const task = { provider: PUPPET, cwd: world.project, prompt: SPENT };
    const { id } = await start(`mcp: run_agent ${JSON.stringify(task)}\n${SPENT}`, { onQuota: 'wait' });
    for (const each of [id, id + 1]) {
      await expect
        .poll(async () => (await get(each).catch(() => undefined))?.progress.action)
        .toMatch(/its quota until/);
      expect(await get(each)).toMatchObject({ status: 'queued', error: null });
    }
    await call('runs.send', { id, prompt: 'say: Both done.' });
    vi.advanceTimersByTime(15 * 60_000);
    expect(await settle(id)).toMatchObject({ status: 'succeeded', answer: 'Both done.' });
    expect((await settle(id + 1)).status).toBe('succeeded');
  });

  test('can be waited for afterwards, tried early, or given up', async () => {
    const { run, get, call, settle } = await answeringHost();
    const { id, error } = await run(SPENT);
    expect(error?.kind).toBe('quota');
    expect(await call('runs.onQuota', { id, choice: 'wait' })).toMatchObject({ status: 'queued' });
    await call('runs.onQuota', { id, choice: 'stop' });
    expect(await settle(id)).toMatchObject({ status: 'failed', error: { kind: 'quota' } });
    expect((await get(id)).quotaWait).toBeUndefined();
    await call('runs.onQuota', { id, choice: 'wait' });
    await call('runs.retryQuota', { id });
    expect((await settle(id)).status).toBe('succeeded');
  });

  test.each([
    ['tried early', 'succeeded'],
    ['given up', 'failed'],
  ])('is %s for the whole tree at once', async (how, status) => {
    const { world, start, get, call, settle } = await answeringHost();
    const task = { provider: PUPPET, cwd: world.project, prompt: SPENT };
    const { id } = await start(`mcp: run_agent ${JSON.stringify(task)}\n${SPENT}`, { onQuota: 'wait' });
    const tree = [id, id + 1];
    for (const each of tree) await expect.poll(async () => (await get(each)).quotaWait).toBeDefined();
    await (how === 'given up' ? call('runs.onQuota', { id, choice: 'stop' }) : call('runs.retryQuota', { id }));
    for (const each of tree) expect((await settle(each)).status).toBe(status);
  });

  test("moves the work to the project's other provider, or fails with both causes", async () => {
    const { world, start, run, get, call, settle } = await answeringHost();
    const { acpAgents } = (await call('settings.get')).values;
    await call('settings.update', {
      acpAgents: {
        ...acpAgents,
        second: acpAgents[PUPPET],
        absent: { command: 'not-installed', args: [], passEnv: [] },
      },
      projects: { [world.project]: { onQuota: 'second' } },
    });
    const first = await run(SPENT);
    expect(first).toMatchObject({
      handedTo: first.id + 1,
      warnings: expect.arrayContaining([expect.stringContaining('moves to second')]),
    });
    await settle(first.id + 1);
    expect(await get(first.id + 1)).toMatchObject({ provider: 'second', status: 'succeeded', cwd: world.project });

    const stuck = await run(SPENT, { onQuota: 'absent' });
    expect(stuck).toMatchObject({ status: 'failed', error: { kind: 'quota' }, handedTo: null });
    expect(stuck.warnings.join()).toContain('could not move to absent');
    await expect(start('say: x', { onQuota: 'nobody' })).rejects.toThrow('nobody');
  });
});

test('notifyCommand gets each card and each ending, masked, and holds nothing up', async () => {
  const world = puppetWorld();
  const [log, gate] = [join(world.home, 'events'), join(world.home, 'gate')];
  world.env.DEPLOY_TOKEN = 'correct-horse-7-battery';
  const notifier = world.write(
    join(world.bin, 'notifier'),
    `#!/bin/sh\ncat >>"$1"\nuntil [ -e ${gate} ]; do sleep 0.05; done`,
    0o755,
  );
  const { start, nextApproval, decide, settle, call } = await puppetHost(world);
  await call('settings.update', { notifyCommand: [notifier, log] });
  const events = () =>
    existsSync(log)
      ? readFileSync(log, 'utf8')
          .split('\n')
          .slice(0, -1)
          .map((line) => JSON.parse(line))
      : [];

  const { id } = await start('Deploy\nrun: echo correct-horse-7-battery\nsay: It is live.');
  await nextApproval(id);
  await expect.poll(events).toHaveLength(1);
  await decide(id, { verdict: 'allow' });
  expect((await settle(id)).status).toBe('succeeded');
  world.write(gate, '');
  await expect.poll(events).toMatchObject([
    { event: 'approval', runId: id, project: world.project, body: `echo [redacted]\nproject · #${id} Deploy` },
    { event: 'turn-end', status: 'succeeded', body: expect.stringMatching(/It is live\.$/) },
  ]);
});
