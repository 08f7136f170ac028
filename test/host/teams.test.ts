import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { mcpClient } from '../support/belay.ts';
import { claudeFixture } from '../support/fixtures/claude.ts';
import { codexFixture } from '../support/fixtures/codex.ts';
import { startTestHost, useFixture, useWorld } from '../support/host.ts';
import { QUOTA_RESETS_AT } from '../support/models/openai-model.ts';
import { repositoryHost } from '../worktrees/support.ts';
import { puppetHost, puppetWorld } from './puppet-host.ts';

describe('a token budget', () => {
  test.each([codexFixture, claudeFixture])(
    'pauses real $name between steps, and it goes on when allowed',
    async (fixture) => {
      const { world, start, decide, nextApproval, settle, model, call } = await useFixture(fixture);
      const { id } = await start({ prompt: 'run: echo ran >> proof\nslow: 100', maxTokens: 50 });
      await decide(id, { verdict: 'allow' });
      const card = await nextApproval(id);
      expect(card.request).toMatchObject({ kind: 'budget', ownerId: id, limit: 50, more: 50 });
      expect(await call('host.status')).toMatchObject({ slots: { used: 0 } });
      await decide(id, { verdict: 'allow' });
      expect((await settle(id)).status).toBe('succeeded');
      expect(JSON.stringify(model.requests.at(-1))).toMatch(/echo ran[\s\S]*paused at a token limit/);
      expect(readFileSync(join(world.project, 'proof'), 'utf8')).toBe('ran\n');
    },
  );

  test('from Settings lets a finished answer stand, holds the next turn, and stops the run if denied', async () => {
    const { run, call, decide, settle, send } = await puppetHost(puppetWorld({ maxTokens: 100 }));
    const { id, status } = await run('say: one', { keepOpen: true });
    expect(status).toBe('idle');
    await call('runs.send', { id, prompt: 'say: two' });
    expect((await decide(id, { verdict: 'deny' })).request).toMatchObject({ kind: 'budget', spent: 120, limit: 100 });
    expect(await settle(id)).toMatchObject({ status: 'blocked', usage: { inputTokens: 100 } });
    const again = send(id, 'say: three');
    await decide(id, { verdict: 'allow' });
    expect(await again).toMatchObject({ answer: 'three', budget: { limit: 220 } });
  });

  test('covers what the run delegates, with one card for the whole tree', async () => {
    const { world, start, call, decide, statusOf, settle } = await puppetHost();
    const delegate = (cwd: string, waitMs: number) =>
      `mcp: run_agent ${JSON.stringify({ provider: 'puppet', cwd, prompt: 'say: hi', waitMs })}`;
    const script = [
      delegate(world.folder('a'), 60_000),
      delegate(world.folder('b'), 0),
      delegate(world.folder('c'), 0),
    ];
    const { id } = await start([...script, 'hang:'].join('\n'), { maxTokens: 110 });
    await expect.poll(() => statusOf(id + 3).catch(String)).toBe('waiting');
    expect(await call('approvals.pending')).toMatchObject([{ runId: id + 2, request: { ownerId: id, spent: 120 } }]);
    // The card moves on when the run that showed it is stopped.
    await call('runs.stop', { id: id + 2 });
    await decide(id + 3, { verdict: 'deny' });
    expect([(await settle(id)).status, (await settle(id + 3)).status]).toEqual(['blocked', 'blocked']);
  });
});

describe('a hand-off', () => {
  test('takes real Codex from a spent quota to real Claude Code, with its access and a brief', async () => {
    const world = useWorld();
    await codexFixture.install(world);
    const claude = await claudeFixture.install(world);
    const { call } = await startTestHost(world);
    const { tool } = await mcpClient(world);
    const first = await tool('ask_agent', {
      provider: 'codex',
      cwd: world.project,
      prompt: 'say: The clock is wrong.',
    });
    const failed = await tool('send_message', {
      id: first.id,
      prompt: 'fail: 429 usage_limit_reached',
      waitMs: 60_000,
    });
    expect(failed).toMatchObject({ errorKind: 'quota', next: expect.stringContaining('hand_off') });
    expect((await call('runs.get', { id: first.id })).error?.resetsAt).toBe(QUOTA_RESETS_AT * 1000);

    const next = await tool('hand_off', { id: first.id, provider: 'claude', prompt: 'say: Mended.', waitMs: 60_000 });
    expect(next).toMatchObject({ provider: 'claude', answer: 'Mended.', cwd: world.project, handedFrom: first.id });
    expect(JSON.stringify(claude.requests)).toContain('Agent:\\n> The clock is wrong.');
    expect((await call('runs.get', { id: next.id })).options.access.sandbox).toBe('read-only');
    expect(await call('runs.get', { id: first.id })).toMatchObject({ status: 'failed', handedTo: next.id });
  });

  test('stops a live run, but only once the new one is accepted', async () => {
    const { start, call, statusOf, settle } = await puppetHost();
    const { id } = await start('hang:');
    await expect(call('runs.handOff', { id, provider: 'nobody' })).rejects.toThrow('no provider');
    expect(await statusOf(id)).toBe('running');
    const next = await call('runs.handOff', { id, provider: 'puppet', prompt: 'say: mine' });
    expect([await statusOf(id), (await settle(next.id)).answer]).toEqual(['cancelled', 'mine']);
  });

  test("carries a long task and later messages whole, and Belay's role", async () => {
    const { run, send, call, events } = await puppetHost();
    const [task, later] = ['Task', 'Later'].map((word) => `${`${word} `.repeat(2000)}ends here.`);
    const { id } = await run(`say: one\n${task}`, { agent: 'fixer' });
    await send(id, `say: two\n${later}`);
    const next = await call('runs.handOff', { id, provider: 'puppet' });
    expect(next.options.agent).toBe('fixer');
    const brief = JSON.stringify((await events(next.id))[0]);
    expect([brief.includes(task), brief.includes(later)]).toEqual([true, true]);
  });

  test('names the files that commands changed, and each file once', async () => {
    const { start, decide, settle, call, events, world } = await repositoryHost();
    const { id } = await start('exec: mv a.txt b.txt\nwrite: c.txt new');
    await decide(id, { verdict: 'allow' });
    await settle(id);
    const next = await call('runs.handOff', { id, provider: 'puppet' });
    const files = `## Files changed\n- add ${world.project}/c.txt\n- renamed a.txt -> b.txt\n\n`;
    expect((await events(next.id))[0]).toMatchObject({ text: expect.stringContaining(files) });
  });

  test('of a delegated run stays in its team, and so does not queue behind the parent that waits for it', async () => {
    const { world, start, call, statusOf, settle } = await puppetHost();
    const child = JSON.stringify({ provider: 'puppet', cwd: world.project, prompt: 'hang:', waitMs: 60_000 });
    const { id } = await start(`mcp: run_agent ${child}\nmcp: wait_for_completion {"id":3}`);
    await expect.poll(() => statusOf(id + 1).catch(String)).toBe('running');
    const next = await call('runs.handOff', { id: id + 1, provider: 'puppet', prompt: 'say: mine' });
    expect(next).toMatchObject({ id: 3, parentId: id });
    expect(JSON.parse((await settle(id)).answer ?? '')).toMatchObject({ id: 3, answer: 'mine' });
  });

  test('gives no access that a person has denied, and nor does a message', async () => {
    const { world, call, decide, nextApproval } = await puppetHost();
    const { tool } = await mcpClient(world);
    const wide = { sandbox: 'danger-full-access', approvals: 'auto' };
    const { id } = await tool('run_agent', { provider: 'puppet', cwd: world.project, prompt: 'say: x', ...wide });
    await decide(id, { verdict: 'deny' });
    const next = await call('runs.handOff', { id, provider: 'puppet', prompt: 'say: x' });
    expect((await nextApproval(next.id)).request).toMatchObject({ kind: 'access', access: wide });
    await call('runs.send', { id, prompt: 'say: x' });
    expect((await nextApproval(id)).request).toMatchObject({ kind: 'access', access: wide });
  });

  test('goes on planning until a plan is approved, or asks first where it cannot', async () => {
    const world = puppetWorld();
    await codexFixture.install(world);
    const { start, call, decide, nextApproval, settle } = await startTestHost(world, [codexFixture.provider]);
    const handOff = (id: number, provider: string) => call('runs.handOff', { id, provider, prompt: 'plan: say: x' });
    const { id } = await start({
      prompt: 'plan: say: x',
      plan: true,
      sandbox: 'danger-full-access',
      approvals: 'auto',
    });
    await nextApproval(id);
    const unable = await handOff(id, 'puppet');
    expect(unable.options).toMatchObject({ plan: false, access: { sandbox: 'workspace-write', approvals: 'ask' } });
    const able = await handOff(id, 'codex');
    expect((await decide(able.id, { verdict: 'allow' })).request.kind).toBe('plan');
    await settle(able.id);
    expect((await handOff(able.id, 'puppet')).options).toMatchObject({ plan: false, access: { approvals: 'auto' } });
  });
});
