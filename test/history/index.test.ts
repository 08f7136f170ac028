import { appendFileSync, readFileSync, rmSync, symlinkSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { expect, test } from 'vitest';
import { installPuppet, PUPPET } from '../support/fixtures/puppet.ts';
import { useWorld } from '../support/host.ts';
import { claudeTurn, holders, jsonl, writeClaudeSession } from './records.ts';
import { useHistory } from './use-history.ts';

const DAY = 86_400_000;

test('a conversation whose file is gone stays readable and searchable, also after a rebuild, until it is purged', async () => {
  const { world, call, talk, read, sync, titles, list } = await useHistory();
  const { id, path } = talk('Where is the zeppelin?', 'In the hangar');
  talk('Another matter');
  expect((await read(id)).resume).toEqual({
    possible: true,
    provider: 'claude',
    conversationId: id,
    cwd: world.project,
    runId: null,
  });

  rmSync(path);
  const kept = await read(id);
  expect(kept).toMatchObject({
    sourceGone: true,
    resume: { possible: false, reason: expect.stringContaining('gone') },
  });
  expect(kept.story).toEqual(['prompt: Where is the zeppelin?', 'text: In the hangar', 'end: succeeded']);
  const before = await list();
  await call('history.rebuild');
  expect(await list()).toEqual(before);
  expect(await titles('hangar')).toEqual(['Where is the zeppelin?']);

  expect(holders(world, 'zeppelin')).not.toEqual([]);
  await call('history.delete', { id: kept.id });
  expect(await sync()).toMatchObject({ conversations: 1 });
  expect(await titles('hangar')).toEqual([]);
  expect(holders(world, 'zeppelin')).toEqual([]);
});

test("a deleted conversation stays deleted, and the CLI's file stays", async () => {
  const { world, call, talk, read, list } = await useHistory();
  const { id, path } = talk('Private');
  await call('history.delete', { id: (await read(id)).id });
  appendFileSync(path, claudeTurn(world.project, 'More'));
  world.write(join(path.replace('.jsonl', ''), 'subagents', 'agent-late.jsonl'), claudeTurn(world.project, 'Help'));
  await call('history.rebuild');
  expect(await list()).toEqual([]);
  expect(readFileSync(path, 'utf8')).toContain('Private');
});

test('only new bytes are read, a half-written line waits, and a rewritten file is noticed', async () => {
  const { world, read, sync, titles } = await useHistory();
  const padding = jsonl([{ type: 'padding', text: 'x'.repeat(5000) }]);
  const { id, path } = writeClaudeSession(world, padding + claudeTurn(world.project, 'alpha') + padding);
  await sync();

  // This edit can only be seen by reading old bytes again.
  const next = claudeTurn(world.project, 'gamma 日本');
  const cut = Buffer.from(next).indexOf('日') + 1;
  writeFileSync(path, readFileSync(path, 'utf8').replace('alpha', 'omega'));
  appendFileSync(path, Buffer.from(next).subarray(0, cut));
  expect(await sync()).toMatchObject({ damagedLines: 0 });
  appendFileSync(path, Buffer.from(next).subarray(cut));
  const prompts = async () => (await read(id)).story.filter((line) => line.startsWith('prompt'));
  expect(await prompts()).toEqual(['prompt: alpha', 'prompt: gamma 日本']);

  writeFileSync(path, readFileSync(path, 'utf8').replace('omega', 'delta'));
  expect(await prompts()).toEqual(['prompt: delta', 'prompt: gamma 日本']);
  expect([await titles('alpha'), await titles('delta')]).toEqual([[], ['delta']]);

  writeFileSync(path, claudeTurn(world.project, 'afresh'));
  expect(await prompts()).toEqual(['prompt: delta', 'prompt: gamma 日本', 'prompt: afresh']);
});

test('damaged and overlong lines are counted, and the rest is read with its secrets masked', async () => {
  const world = useWorld();
  world.env.MY_SERVICE_TOKEN = 'made-up-0123456789';
  const { read, sync, titles } = await useHistory(world);
  const key = `sk-ant-${'a1'.repeat(20)}`;
  const result = { type: 'tool_result', tool_use_id: 't', content: `${'log line\n'.repeat(600_000)}needle ${key}` };
  const { id, path } = writeClaudeSession(
    world,
    [
      `\ufeff${claudeTurn(world.project, `Use ${key}`, 'made-up-0123456789').replaceAll('\n', '\r\n')}`,
      '\n{"type":"user","mess\n\0\0\n[1]\n{"type":"user","message":7}\n',
      `"${'x'.repeat(65 * 1024 * 1024)}"\n`,
      jsonl([{ type: 'user', uuid: 'u', message: { content: [result] } }]).trim(),
    ].join(''),
  );
  expect(await sync()).toMatchObject({
    damagedLines: 5,
    damagedFiles: 1,
    damaged: [{ path, lines: 5, problem: null }],
  });
  const found = await read(id);
  expect(found.story.slice(0, 2)).toEqual(['prompt: Use [redacted]', 'text: [redacted]']);
  expect(found.story[3]).toMatch(/characters left out.*needle \[redacted\]$/s);
  expect(await titles('needle')).toEqual(['Use [redacted]']);
  expect([...holders(world, 'a1a1a1'), ...holders(world, '0123456789')]).toEqual([]);
});

test('changes show without a sync being asked for', async () => {
  const { world, call, talk, sync, list } = await useHistory();
  const { path } = talk('First');
  await sync();
  await list();
  let seen = await call('host.watch', { history: -1 });
  appendFileSync(path, claudeTurn(world.project, 'Second'));
  do seen = await call('host.watch', { history: seen.history });
  while ((await list())[0]?.turns !== 2);
  expect(seen.history).toBeGreaterThan(0);
});

test('excluded folders and the retention time remove what they cover, and broken settings stop the indexing', async () => {
  const { world, call, talk, sync, list } = await useHistory();
  const secret = world.folder('home', 'secret', 'deep');
  symlinkSync(secret, join(world.home, 'link'));
  talk('Hidden', 'quokka', { cwd: join(world.home, 'link') });
  talk('Beside', 'OK', { cwd: world.folder('home', 'secret-not') });
  talk('Old', 'OK', { at: Date.now() - 40 * DAY });
  const old = new Date(Date.now() - 50 * DAY);
  utimesSync(talk('Older', 'OK', { at: old.getTime() }).path, old, old);
  const after = async (settings: Record<string, unknown>) => {
    await call('settings.update', settings);
    await sync();
    return (await list()).map(({ title }) => title).sort();
  };

  expect(await after({})).toEqual(['Beside', 'Hidden', 'Old', 'Older']);
  expect(await after({ historyExcludedFolders: ['~/secret'], historyRetentionDays: 30 })).toEqual(['Beside']);
  talk('Hidden too', 'quokka', { cwd: secret });
  expect(await after({})).toEqual(['Beside']);
  expect(holders(world, 'quokka')).toEqual([]);
  await expect(after({ historyExcludedFolders: ['secret'] })).rejects.toThrow('absolute');
  expect(await after({ historyExcludedFolders: [], historyRetentionDays: 0 })).toHaveLength(5);

  world.write(join(world.dataFolder, 'settings.json'), '{ "historyExcludedFolders": [');
  talk('Unknown');
  await expect(sync()).rejects.toThrow('settings.json');
  expect(await call('history.status')).toMatchObject({ conversations: 5, problem: expect.stringContaining('Mend') });
});

test('the sub-agents of an excluded conversation are left out, wherever and whenever they began', async () => {
  const { world, call, talk, sync, list, search } = await useHistory();
  const cwd = world.folder('home', 'secret');
  const addSubAgent = ({ path }: { path: string }, name: string) =>
    world.write(
      join(path.replace('.jsonl', ''), 'subagents', `agent-${name}.jsonl`),
      claudeTurn(world.project, 'quokka'),
    );
  const earlier = talk('Earlier', 'OK', { cwd });
  addSubAgent(earlier, 'a');
  await sync();
  await call('settings.update', { historyExcludedFolders: [cwd] });
  await sync();

  addSubAgent(earlier, 'b');
  const later = talk('Later', 'OK', { cwd });
  addSubAgent(later, 'c');
  // The newest file is read first.
  utimesSync(later.path, new Date(Date.now() - DAY), new Date(Date.now() - DAY));
  await sync();
  expect([await list(), await search('quokka'), holders(world, 'quokka')]).toEqual([[], [], []]);

  await call('settings.update', { historyExcludedFolders: [] });
  await sync();
  expect(await search('quokka')).toHaveLength(2);
});

test("Belay's own runs are found by their id, read whole, and deleted with their record", async () => {
  const world = useWorld();
  installPuppet(world);
  const { call, run, start, send, sync, story, search, list, waitForEvent } = await useHistory(world);
  const first = await run({ provider: PUPPET, prompt: 'say: narwhal' });
  const found = await call('history.get', { runId: first.id });
  expect(found).toMatchObject({ status: 'succeeded', usage: first.usage, resume: { possible: true, runId: first.id } });
  expect(await search(`#${first.id}`)).toMatchObject([{ id: found.id, seq: null }]);
  await send(first.id, 'say: again');
  await sync();
  expect(await story(found.id)).toEqual([
    ...['prompt: say: narwhal', 'text: narwhal', 'end: succeeded'],
    ...['prompt: say: again', 'text: again', 'end: succeeded'],
  ]);

  const live = await start({ provider: PUPPET, prompt: 'say: working\nhang:' });
  await waitForEvent(live.id, ({ type }) => type === 'text');
  const open = await call('history.get', { runId: live.id });
  expect(open.status).toBe('running');
  await expect(call('history.delete', { id: open.id })).rejects.toThrow(`Run ${live.id} is still open`);

  const { cursor } = await call('runs.updates', { since: 0 });
  await call('history.delete', { id: found.id });
  await expect(call('runs.get', { id: first.id })).rejects.toThrow('no run');
  expect((await call('runs.updates', { since: cursor })).deleted).toEqual([first.id]);
  await call('history.rebuild');
  expect(await list()).toMatchObject([{ runId: live.id }]);
  expect(holders(world, 'narwhal')).toEqual([]);
});

test.each([
  [
    'damaged',
    (path: string) => writeFileSync(path, 'not a database, but long enough to be taken for a damaged one'),
    'is damaged',
  ],
  ['newer', (path: string) => new DatabaseSync(path).exec('PRAGMA user_version = 99'), 'Upgrade Belay'],
])('a %s history.db is explained and left alone, and runs go on', async (_, spoil, message) => {
  const world = useWorld();
  installPuppet(world);
  const path = join(world.dataFolder, 'history.db');
  spoil(path);
  const before = readFileSync(path);
  const { call, run, sync, list } = await useHistory(world);
  await expect(list()).rejects.toThrow(message);
  expect((await call('history.status')).problem).toContain(message);
  expect(await run({ provider: PUPPET, prompt: 'say: fine' })).toMatchObject({ status: 'succeeded' });
  expect(readFileSync(path).equals(before)).toBe(true);

  rmSync(path);
  await expect.poll(sync).toMatchObject({ conversations: 1, problem: null });
});
