import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import type { Fixture } from '../support/fixture.ts';
import { startTestHost, useFixture, useWorld } from '../support/host.ts';

/** The part of the contract that shows most of whether a CLI works over a given kind of link. */
export function conversationContract(fixture: Fixture) {
  const { inputTokens, outputTokens } = fixture.tokensPerReply;

  test(`${fixture.name} streams, takes a second turn, resumes in a new process, and counts each token once`, async () => {
    const belay = await useFixture(fixture);
    const first = await belay.run({ prompt: 'say: the first answer, 你好', keepOpen: true });
    expect(first).toMatchObject({ status: 'idle', answer: 'the first answer, 你好', error: null });
    expect(first.usage).toMatchObject({ inputTokens, outputTokens });
    const streamed = (await belay.events(first.id)).flatMap((event) => (event.type === 'text' ? event.text : []));
    expect(streamed.join('').trim()).toBe('the first answer, 你好');

    const cutInsideAnEmoji = '😀'.slice(0, 1);
    const second = `${cutInsideAnEmoji}\nsay: the second answer`;
    await belay.call('runs.send', { id: first.id, prompt: second, finish: true });
    expect(await belay.settle(first.id)).toMatchObject({ status: 'succeeded', answer: 'the second answer' });

    const third = await belay.send(first.id, 'say: the third answer');
    expect(third).toMatchObject({ status: 'succeeded', answer: 'the third answer' });
    expect(third.conversationId).toEqual(expect.any(String));
    expect(third.conversationId).toBe(first.conversationId);
    expect(third.usage).toMatchObject({ inputTokens: 3 * inputTokens, outputTokens: 3 * outputTokens });
    const resumed = belay.model.requests.map(({ body }) => JSON.stringify(body ?? ''));
    expect(resumed.findLast((body) => body.includes('say: the third'))).toContain('the first answer');
  });
}

/** What every provider must do, through a real host. Steps share a process where they can: CLIs start slowly. */
export function providerContract(fixture: Fixture) {
  describe(`${fixture.name}: the provider contract`, () => {
    conversationContract(fixture);

    test('asks before a command and before a write, acts only when allowed, and says what was denied', async () => {
      const belay = await useFixture(fixture);
      const [made, written] = [join(belay.world.project, 'made'), join(belay.world.project, 'written.txt')];
      const { id } = await belay.start({ prompt: `run: touch ${made}`, keepOpen: true });
      const command = await belay.nextApproval(id);
      expect(command.request).toMatchObject({ kind: 'command', command: expect.stringContaining(`touch ${made}`) });
      expect((await belay.call('runs.get', { id })).status).toBe('waiting');
      expect(existsSync(made)).toBe(false);
      await belay.decide(id, { verdict: 'allow' });
      expect(await belay.settle(id)).toMatchObject({ status: 'idle', denied: [] });
      expect(existsSync(made)).toBe(true);

      await belay.call('runs.send', { id, prompt: `write: ${written} hello` });
      const edit = await belay.nextApproval(id);
      expect(edit.request).toMatchObject({
        kind: 'edit',
        changes: [{ path: written, diff: expect.stringContaining('+hello') }],
      });
      expect(existsSync(written)).toBe(false);
      await belay.decide(id, { verdict: 'allow' });
      expect((await belay.settle(id)).status).toBe('idle');
      expect(readFileSync(written, 'utf8').trim()).toBe('hello');

      const file = join(belay.world.project, 'refused');
      await belay.call('runs.send', { id, prompt: `run: touch ${file}`, finish: true });
      await belay.decide(id, { verdict: 'deny' });
      const run = await belay.settle(id);
      expect(run.denied).toEqual([expect.stringContaining('touch')]);
      const answered = { status: 'succeeded', answer: expect.stringMatching(/\S/) };
      expect(run).toMatchObject(fixture.stopsAtDenial ? { status: 'blocked', answer: null } : answered);
      expect(existsSync(file)).toBe(false);
    });

    test('cannot write when read-only, by command or by edit, and shows no card', async () => {
      const belay = await useFixture(fixture);
      const file = join(belay.world.project, 'made');
      const { id } = await belay.run({ prompt: `run: touch ${file}`, sandbox: 'read-only', keepOpen: true });
      const run = await belay.send(id, `write: ${file} hello`);
      expect(['idle', 'blocked']).toContain(run.status);
      expect(JSON.stringify(belay.model.requests)).toContain(`write: ${file}`);
      expect(existsSync(file)).toBe(false);
      expect((await belay.events(id)).filter(({ type }) => type === 'approval')).toEqual([]);
    });

    test('stops in mid-stream and with a card pending, and resumes afterwards', async () => {
      const belay = await useFixture(fixture);
      const { id } = await belay.run({ prompt: 'say: ready', keepOpen: true });
      const before = (await belay.events(id)).length;
      await belay.call('runs.send', { id, prompt: 'slow: 100' });
      await expect.poll(async () => (await belay.events(id)).slice(before).map(({ type }) => type)).toContain('text');
      expect((await belay.call('runs.stop', { id })).status).toBe('cancelled');

      const file = join(belay.world.project, 'made');
      await belay.call('runs.send', { id, prompt: `run: touch ${file}` });
      const card = await belay.nextApproval(id);
      expect((await belay.call('runs.stop', { id })).status).toBe('cancelled');
      expect(await belay.call('approvals.pending')).toEqual([]);
      await expect(belay.call('approvals.decide', { id: card.id, decision: { verdict: 'allow' } })).rejects.toThrow();
      expect(existsSync(file)).toBe(false);
    });

    test('reports a conversation that does not exist, and sends the prompt nowhere', async () => {
      const belay = await useFixture(fixture);
      const run = await belay.run({ prompt: 'say: lost', conversationId: '01a2ce5b-0000-7000-8000-000000000000' });
      expect(run).toMatchObject({ status: 'failed', error: { kind: 'conversation' } });
      expect(JSON.stringify(belay.model.requests)).not.toContain('say: lost');
    });

    test('fails as signed out when there is no credential', async () => {
      const world = useWorld();
      await fixture.installSignedOut(world);
      const belay = await startTestHost(world, [fixture.provider], fixture.target);
      expect(await belay.run({ prompt: 'say: hi' })).toMatchObject({ status: 'failed', error: { kind: 'signed-out' } });
      const status = await belay.call('providers.status', {
        provider: fixture.provider.id,
        target: fixture.target,
        refresh: true,
      });
      expect(status).toMatchObject({ installed: true, supported: true, signedIn: fixture.hidesSignIn ? null : false });
    });
  });
}
