import { execFileSync } from 'node:child_process';
import { symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { attachmentsOf, textOf } from '../../src/shared/message.ts';
import { belay, mcpClient } from '../support/belay.ts';
import { PUPPET } from '../support/fixtures/puppet.ts';
import { puppetHost } from './puppet-host.ts';

const PNG = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==';

test('waiting messages are edited, moved and removed, and go on after an interrupt', async () => {
  const { call, start, get, settle, events, waitForEvent } = await puppetHost();
  const { id } = await start('say: working\nhang:', { keepOpen: true });
  await waitForEvent(id, ({ type }) => type === 'text');
  for (const word of ['one', 'two', 'three']) await call('runs.send', { id, prompt: `say: ${word}` });
  const [one = '', two = '', three = ''] = (await get(id)).messages.map((message) => message.id);
  await call('runs.editMessage', { id, messageId: one, prompt: 'say: uno' });
  expect(textOf(await call('runs.discardMessage', { id, messageId: two }))).toBe('say: two');
  const moved = await call('runs.moveMessage', { id, messageId: three, before: one });
  expect(moved.messages.map(({ preview }) => preview)).toEqual(['say: three', 'say: uno']);

  await call('runs.interrupt', { id });
  expect(await settle(id)).toMatchObject({ status: 'idle', answer: 'uno', messages: [] });
  const { earlierTurns } = await call('runs.report', { id });
  expect(earlierTurns).toMatchObject([{ status: 'cancelled' }, { status: 'succeeded', answer: 'three' }]);
  expect((await events(id)).filter(({ type }) => type === 'prompt')).toMatchObject([
    { turn: 1 },
    { turn: 2 },
    { turn: 3 },
  ]);
  await expect(call('runs.editMessage', { id, messageId: one, prompt: 'late' })).rejects.toThrow('no longer waits');
});

test('an interrupted run never ends as a success, even if its agent has to be killed', async () => {
  const { call, start, settle, waitForEvent } = await puppetHost();
  const { id } = await start('stubborn:\nsay: working\nhang:');
  await waitForEvent(id, ({ type }) => type === 'text');
  const interrupted = { status: 'idle', interrupted: true, warnings: [expect.stringContaining('interrupted')] };
  expect(await call('runs.interrupt', { id })).toMatchObject(interrupted);
  await call('runs.send', { id, finish: true });
  expect((await settle(id)).status).toBe('cancelled');
});

test('a program attaches no credential, denied file or data of Belay, and nothing is sent then', async () => {
  const { world, run, call, get } = await puppetHost();
  const { tool } = await mcpClient(world);
  const at = (name: string) => join(world.project, name);
  world.write(join(world.home, '.ssh', 'id'), 'key');
  symlinkSync(join(world.home, '.ssh', 'id'), at('innocent.txt'));
  world.write(at('.claude/settings.json'), '{"permissions":{"deny":["Read(./private.txt)"]}}');
  world.write(at('private.txt'), 'private');
  world.write(at('long.txt'), 'x'.repeat(300_000));
  world.write(join(world.home, 'diary.txt'), 'dear diary');
  writeFileSync(at('dot.txt'), Buffer.from(PNG, 'base64'));
  writeFileSync(at('program'), Buffer.from([1, 0, 2]));
  writeFileSync(at('notes.txt'), Buffer.from('\ufeffGrüße', 'utf16le'));
  const { id } = await run('say: ready', { keepOpen: true });
  const refusals = {
    [at('innocent.txt')]: 'credentials',
    [join(world.dataFolder, 'settings.json')]: "Belay's own data",
    [at('private.txt')]: 'keep agents from reading it',
    [at('long.txt')]: 'at most 256 KB',
    [at('dot.txt')]: 'takes no images',
    [at('program')]: 'Only text',
    [at('missing')]: 'no such file',
    [world.project]: 'no file',
    'notes.txt': 'absolute',
  };
  for (const [path, reason] of Object.entries(refusals)) {
    expect((await tool('send_message', { id, prompt: 'prompt:', attachments: [path] })).error, path).toContain(reason);
  }
  expect(await get(id)).toMatchObject({ messages: [], progress: { turns: 1 } });
  expect(await call('runs.checkAttachment', { provider: PUPPET, attachment: at('private.txt') })).toMatchObject({
    kind: 'text',
  });

  const sent = await tool('send_message', { id, prompt: 'prompt:', attachments: [at('notes.txt')], waitMs: 60_000 });
  expect(sent.answer).toContain('<attached-file name="notes.txt">\nGrüße\n');
  const delegated = { provider: PUPPET, cwd: world.project, prompt: 'p', attachments: [join(world.home, 'diary.txt')] };
  expect((await run(`mcp: run_agent ${JSON.stringify(delegated)}`)).answer).toContain(
    'only what is in its own folders',
  );
  expect(attachmentsOf(await call('runs.rewind', { id, turn: 2 }))).toMatchObject([{ content: 'Grüße' }]);
});

test('without a fork of its own, a CLI gets a summary; a worktree gets the files of that turn', async () => {
  const { world, run, send, call, settle } = await puppetHost();
  const git = (...args: string[]) => execFileSync('git', args, { cwd: world.project, env: world.env });
  git('init', '-q');
  git('-c', 'user.name=A', '-c', 'user.email=a@example.com', 'commit', '-q', '--allow-empty', '-m', 'Begin');
  const { id } = await run('exec: echo apple > fruit.txt\nsay: first', { keepOpen: true });
  await send(id, 'exec: echo banana > fruit.txt\nsay: second');
  expect(await call('runs.findFiles', { cwd: world.project, query: 'frtxt' })).toEqual(['fruit.txt']);
  const fork = await call('runs.fork', { id, turn: 1, prompt: 'exec: cat fruit.txt', isolation: 'worktree' });
  expect(await settle(fork.id)).toMatchObject({ status: 'idle', answer: 'apple', worktree: { state: 'open' } });

  await call('runs.rewind', { id, turn: 2 });
  const { answer } = await send(id, 'prompt:');
  expect(answer).toContain('echo apple');
  expect(answer).not.toContain('banana');
  expect((await send(id, 'prompt:')).answer).toBe('prompt:');

  // An agent that remembers an undone turn hears of the undo, also where the message that told it is gone.
  await call('undo.apply', { id, turn: 1, onward: true });
  const news = /\[From Belay\] The user undid .*fruit.txt/;
  expect((await send(id, 'prompt:')).answer).toMatch(news);
  const shared = await call('runs.fork', { id, turn: 1, prompt: 'prompt:' });
  expect((await settle(shared.id)).answer).toMatch(news);
  expect((await call('undo.list', { id: shared.id })).inEffect).toEqual([]);
  await call('runs.rewind', { id, turn: 3 });
  expect((await send(id, 'prompt:')).answer).toMatch(news);
  expect((await send(id, 'prompt:')).answer).toBe('prompt:');
});

test('an IDE waits for the first of several runs, and the command line steers, follows and waits', async () => {
  const { world, start, waitForEvent } = await puppetHost();
  const { tool } = await mcpClient(world);
  const slow = await start('say: working\nhang:');
  const quick = await start('say: quick', { cwd: world.folder('other') });
  expect(await tool('wait_for_completion', { ids: [slow.id, quick.id] })).toMatchObject({
    answer: 'quick',
    others: [{ id: slow.id }],
  });

  await waitForEvent(slow.id, ({ type }) => type === 'text');
  const following = belay(world, ['show', `${slow.id}`, '--follow']);
  const waiting = belay(world, ['wait', `${slow.id}`, `${quick.id}`, '--json']);
  world.write(join(world.project, 'notes.txt'), 'walrus');
  const sent = await belay(world, [
    'send',
    `${slow.id}`,
    '--now',
    '--attach',
    join(world.project, 'notes.txt'),
    'prompt:',
  ]);
  expect(sent.code).toBe(0);
  expect((await following).stdout).toMatch(/working.*\[cancelled\].*walrus.*\[succeeded\]/s);
  expect(JSON.parse((await waiting).stdout)).toMatchObject([{ status: 'succeeded' }, { answer: 'quick' }]);
});
