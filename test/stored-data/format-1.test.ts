import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { expect, test } from 'vitest';
import { startTestHost, type TestHost, useWorld } from '../support/host.ts';
import { restoreFormat1 } from './restore.ts';

/** Newer code may add fields, but every value that the released host showed must still be there. */
async function expectWhole({ call }: TestHost, seen) {
  expect((await call('runs.list', {})).total).toBe(10);
  for (const { run, events, sets, diffs } of seen.runs) {
    const { id } = run;
    expect(await call('runs.get', { id })).toMatchObject(run);
    expect(await call('runs.events', { id, after: 0 })).toMatchObject(events);
    expect((await call('changes.get', { id })).sets).toMatchObject(sets);
    for (const { turn, path, diff } of diffs) expect(await call('changes.diff', { id, turn, path })).toBe(diff);
  }
  expect((await call('rules.list')).rules).toMatchObject(seen.rules);
  expect(await call('approvals.log', {})).toMatchObject(seen.decisions);
  expect((await call('approvals.log', {})).map(({ decider }) => decider)).toMatchObject([
    { kind: 'belay' },
    ...Array(3).fill({ kind: 'window' }),
    { kind: 'rule', ruleId: 2 },
    { kind: 'rule', ruleId: 1 },
  ]);
  expect((await call('runs.get', { id: 7 })).starter).toMatchObject({ kind: 'mcp', name: 'my-ide' });
  const decisions = (await call('runs.events', { id: 1, after: 0 })).filter(({ event }) => event.type === 'decision');
  expect(decisions.at(0)?.event).toHaveProperty('decider.kind');
  expect(await call('settings.get')).toMatchObject({ values: seen.settings, problem: null });

  await call('history.sync');
  expect((await call('history.list', {})).total).toBe(seen.conversations.length);
  for (const { conversation, events } of seen.conversations) {
    expect(await call('history.get', { id: conversation.id })).toMatchObject(conversation);
    expect(await call('history.events', { id: conversation.id, after: 0 })).toMatchObject(events);
  }
  expect(await call('history.usage', { by: ['provider'] })).toMatchObject(seen.usage);
  // Its rows had no estimate: ten calls to Opus 5.6, and one to a model with no price.
  const [claude] = await call('history.usage', { by: [], provider: 'claude' });
  expect(claude?.usage).toMatchObject({
    estimatedUsd: expect.closeTo(9 * 0.00085 + 0.00047, 8),
    unpricedTokens: 12,
  });
  const titles = async (query: string) => (await call('history.search', { query })).hits.map(({ title }) => title);
  // The CLI's file of this one is gone, so History holds the only copy.
  expect(await titles('retries')).toEqual(['Why does refreshAccessToken loop?']);
  expect(await titles('AccessToken')).toEqual(['Why does refreshAccessToken loop?']);
  expect(await titles('你好')).toEqual(['Write the notes, 你好']);
}

test('a data folder of format 1 opens whole, again and again, and its work can go on', async () => {
  const world = useWorld();
  const { seen, settings, open, repository } = restoreFormat1(world);
  const first = await startTestHost(world);
  await expectWhole(first, seen);
  await first.host.stop();
  const belay = await startTestHost(world);
  await expectWhole(belay, seen);
  expect(readFileSync(join(world.dataFolder, 'settings.json'), 'utf8')).toBe(settings);

  const resumed = await belay.send(1, 'run: echo ruled\nrun: git push\nsay: Resumed.');
  expect(resumed).toMatchObject({ status: 'succeeded', answer: 'Resumed.', denied: ['git push'] });
  await expect(belay.start({ provider: 'puppet', agent: 'auditor', prompt: 'say: x' })).rejects.toThrow(
    /with read-only/,
  );
  expect(await belay.run({ provider: 'puppet', prompt: 'say: New.' })).toMatchObject({ id: 11, answer: 'New.' });

  await belay.send(open.id, 'exec: echo more > more.txt\nsay: Added.');
  const [work] = (await belay.call('changes.get', { id: open.id, fresh: true })).sets;
  expect(work.files.map(({ path }) => path)).toEqual(['a.txt', 'more.txt', 'new.txt']);
  expect(await belay.call('worktrees.apply', { id: open.id, tree: work.tree })).toMatchObject({ conflicts: [] });
  expect(['a.txt', 'more.txt', 'new.txt'].map((path) => repository.read(path).split('\n')[0])).toEqual([
    'one',
    'more',
    'new',
  ]);
});

test("a conversation of format 1 gets a better title from History's own copy", async () => {
  const world = useWorld();
  restoreFormat1(world);
  const database = new DatabaseSync(join(world.dataFolder, 'history.db'));
  const [question, lead] = ['Why does refreshAccessToken loop?', 'Implement the following plan:'];
  database.prepare('UPDATE events SET data = replace(data, ?, ?)').run(question, `${lead}\\n\\n# Plan: End the loop`);
  database.prepare('UPDATE conversations SET first_prompt = ? WHERE first_prompt = ?').run(lead, question);
  database.close();
  const { call } = await startTestHost(world);
  await call('history.sync');
  const { hits } = await call('history.search', { query: 'retries' });
  expect(hits).toMatchObject([{ title: 'End the loop', sourceGone: true }]);
});
