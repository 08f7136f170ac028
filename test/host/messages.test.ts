import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { belay, mcpClient } from '../support/belay.ts';
import { puppetHost, puppetWorld } from './puppet-host.ts';

const notSent = (text: string) => expect.stringContaining(`not sent to the agent: “${text}”`);

describe('a message that its run leaves undelivered', () => {
  test.each(['Stop', 'a timeout'])('is named after %s, and an IDE can send it again, once', async (ending) => {
    const { world, run, call, events } = await puppetHost();
    const { tool } = await mcpClient(world);
    const { id } = await run('say: ready', { keepOpen: true, timeoutSec: ending === 'Stop' ? 0 : 5 });
    await Promise.all(['hang:', 'say: two', 'say: three'].map((prompt) => call('runs.send', { id, prompt })));
    await expect.poll(async () => (await call('runs.get', { id })).messages).toHaveLength(2);
    const ended = await tool(ending === 'Stop' ? 'stop_terminal' : 'wait_for_completion', { id });
    expect(ended).toMatchObject({
      warnings: [notSent('say: two'), notSent('say: three')],
      unsent: [{ text: 'say: two' }, { text: 'say: three' }],
      next: expect.stringContaining('resend'),
    });
    const resend = ended.unsent.map((message) => message.id);
    expect((await events(id)).at(-1)).toMatchObject({ type: 'turn-end', unsent: resend });

    const again = await tool('send_message', { id, resend: resend.toReversed(), waitMs: 60_000 });
    expect(again).toMatchObject({ answer: 'three', earlierTurns: [{ answer: 'two' }], warnings: [] });
    expect(again.unsent).toBeUndefined();
    expect((await tool('send_message', { id, resend })).error).toContain('has no unsent message');
  });

  test('is listed with the warnings on the command line, which can send it again', async () => {
    const { world, start, get, settle } = await puppetHost();
    const { id } = await start('raw: a banner\nhang:');
    await expect.poll(async () => (await get(id)).warnings).toHaveLength(1);
    await belay(world, ['send', `${id}`], { input: 'say: later' });
    const told = /warning: .*a banner\n.*not sent: say: later\n {2}belay send 1 --resend \S+\n$/;
    expect((await belay(world, ['stop', `${id}`])).stderr).toMatch(told);
    expect((await belay(world, ['show', `${id}`])).stdout).toMatch(told);
    expect(await belay(world, ['send', `${id}`, '--resend', 'all'])).toMatchObject({ code: 0, stderr: '' });
    expect((await settle(id)).answer).toBe('later');
    expect((await belay(world, ['send', `${id}`, '--resend', 'all'])).stderr).toContain('no unsent message');
    const { stderr } = await belay(world, ['run', '-p', 'puppet', '--new-project', '--project', 'shop', 'say: x']);
    expect(stderr).toContain('does not support project or new project');
  });

  test('keeps its credential off the disk, and never reaches the agent masked', async () => {
    const world = puppetWorld();
    world.env.DEPLOY_TOKEN = 'c0ffee-4242-made-up';
    const before = await puppetHost(world);
    const { id } = await before.start('hang:');
    await expect.poll(async () => (await before.get(id)).messages).toEqual([]);
    const save = (file: string) => `exec: echo ${world.env.DEPLOY_TOKEN} > ${file}\nsay: saved`;
    for (const file of ['one', 'two']) await before.call('runs.send', { id, prompt: save(file) });
    const [one, two] = (await before.call('runs.stop', { id })).messages;
    await before.call('runs.send', { id, resend: [one.id] });
    await before.settle(id);
    expect(readFileSync(join(world.project, 'one'), 'utf8')).toContain(world.env.DEPLOY_TOKEN);
    await before.host.stop();
    expect(readFileSync(join(world.dataFolder, 'belay.db'), 'latin1')).not.toContain(world.env.DEPLOY_TOKEN);

    const { call, get } = await puppetHost(world);
    await expect(call('runs.send', { id, resend: [two.id] })).rejects.toThrow('held a credential');
    const { parts } = await call('runs.discardMessage', { id, messageId: two.id });
    expect(parts).toEqual([{ type: 'text', text: 'exec: echo [redacted] > two\nsay: saved' }]);
    expect((await get(id)).messages).toEqual([]);
  });

  test('needs its card again if access was denied, gives way to a copy, and goes along in a hand-off', async () => {
    const { world, run, call, decide, settle, nextApproval, get, events, send } = await puppetHost();
    const { tool } = await mcpClient(world);
    const { id } = await run('say: ready', { sandbox: 'danger-full-access', approvals: 'auto' });
    await tool('send_message', { id, prompt: 'say: denied' });
    await decide(id, { verdict: 'deny' });
    await call('runs.send', { id, resend: (await settle(id)).messages.map((message) => message.id) });
    expect((await nextApproval(id)).request).toMatchObject({ kind: 'access', prompt: 'say: denied' });
    await call('runs.stop', { id });
    expect(await send(id, 'say: denied')).toMatchObject({ answer: 'denied', messages: [], warnings: [] });

    await tool('send_message', { id, prompt: 'Push to main.' });
    await decide(id, { verdict: 'deny' });
    await call('runs.send', { id, prompt: 'hang:' });
    await call('runs.send', { id, prompt: 'Also mend the cart.' });
    const next = await call('runs.handOff', { id, provider: 'puppet', prompt: 'say: mine' });
    expect((await events(next.id))[0]).toMatchObject({
      text: expect.stringContaining('not yet acted on:\n> Also mend the cart.'),
    });
    expect(JSON.stringify(await events(next.id))).not.toContain('Push to main');
    expect(await get(id)).toMatchObject({
      status: 'cancelled',
      messages: [{ preview: 'Push to main.' }],
      warnings: [],
    });
  });
});

describe('a reply covers every turn that its caller has not been told of', () => {
  const eventful = (name: string) => `raw: banner ${name}\nrun: touch ${name}\nsay: after ${name}`;

  test('when a follow-up was sent while a card waited', async () => {
    const { world, decide, nextApproval, get } = await puppetHost();
    const { tool } = await mcpClient(world);
    const { id } = await tool('run_agent', { provider: 'puppet', cwd: world.project, prompt: eventful('a') });
    await nextApproval(id);
    await tool('send_message', { id, prompt: 'say: two' });
    await decide(id, { verdict: 'deny' });
    const both = { answer: 'two', denied: ['touch a'], warnings: [expect.stringContaining('banner a')] };
    expect(await tool('wait_for_completion', { id })).toMatchObject({ ...both, earlierTurns: [{ answer: 'after a' }] });
    expect(await get(id)).toMatchObject(both);
    const later = await tool('send_message', { id, prompt: 'say: three', waitMs: 60_000 });
    expect([later.answer, later.denied, later.warnings, later.earlierTurns]).toEqual(['three', [], [], undefined]);
  });

  test('when someone else went on first, whoever else has been told', async () => {
    const { world, decide, settle, send } = await puppetHost();
    const [ide, other] = await Promise.all([mcpClient(world), mcpClient(world)]);
    const { id } = await ide.tool('run_agent', { provider: 'puppet', cwd: world.project, prompt: eventful('a') });
    await decide(id, { verdict: 'deny' });
    await settle(id);
    await other.tool('wait_for_completion', { id });
    expect(await send(id, 'say: two')).toMatchObject({ denied: [], warnings: [] });
    expect((await other.tool('wait_for_completion', { id })).denied).toEqual([]);
    expect(await ide.tool('wait_for_completion', { id })).toMatchObject({
      answer: 'two',
      denied: ['touch a'],
      warnings: [expect.stringContaining('banner a')],
      earlierTurns: [{ turn: 1, status: 'succeeded', answer: 'after a' }],
    });
  });
});
