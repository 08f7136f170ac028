import { appendFileSync, globSync, mkdirSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { expect, test } from 'vitest';
import { installPuppet, PUPPET } from '../support/fixtures/puppet.ts';
import { useWorld } from '../support/host.ts';
import { claudeTurn, holders, jsonl, writeClaudeSession } from './records.ts';
import { useHistory } from './use-history.ts';

let count = 0;
const user = (content: unknown) => ({ type: 'user', uuid: `u${++count}`, message: { content } });
const block = (content: object) => ({
  type: 'assistant',
  uuid: `a${++count}`,
  message: { id: `m${count}`, stop_reason: null, content: [content] },
});
const said = (text: string) => block({ type: 'text', text });
const ran = (command: string, output: string) => [
  block({ type: 'tool_use', id: command, name: 'Bash', input: { command } }),
  user([{ type: 'tool_result', tool_use_id: command, content: output }]),
];

test("a run's new title is its conversation's, whatever the CLI calls it later", async () => {
  const world = useWorld();
  installPuppet(world);
  const { run, call, sync, titles, list } = await useHistory(world);
  const { id, conversationId } = await run({ provider: PUPPET, prompt: 'say: Hello' });
  await sync();
  for (const title of ['Zeppelin', 'Airship']) {
    await call('runs.rename', { id, title });
    await sync();
  }
  expect([await titles('airship'), await titles('zeppelin')]).toEqual([['Airship'], []]);

  // The puppet keeps no record, so its conversation is made one of Claude Code's.
  const database = new DatabaseSync(join(world.dataFolder, 'history.db'));
  database.exec("UPDATE conversations SET provider = 'claude'");
  database.close();
  const ownTitle = jsonl([{ type: 'custom-title', customTitle: 'Balloon' }]);
  writeClaudeSession(world, claudeTurn(world.project, 'More') + ownTitle, conversationId ?? '');
  await sync();
  expect(await list()).toMatchObject([{ title: 'Airship', turns: 2 }]);
});

test("after belay.db is moved away, a run's id names the new run, and the old conversation stays", async () => {
  const world = useWorld();
  installPuppet(world);
  const first = await useHistory(world);
  await first.run({ provider: PUPPET, prompt: 'say: Old' });
  await first.sync();
  await first.host.stop();
  for (const name of globSync('belay.db*', { cwd: world.dataFolder })) rmSync(join(world.dataFolder, name));

  const { run, call, list } = await useHistory(world);
  expect(await run({ provider: PUPPET, prompt: 'say: New' })).toMatchObject({ id: 1 });
  expect(await call('history.get', { runId: 1 })).toMatchObject({ title: 'say: New' });
  expect((await list()).map(({ title, runId }) => [title, runId])).toEqual([
    ['say: New', 1],
    ['say: Old', null],
  ]);
});

test('a glob excludes the folders that it matches, what is under them, and where their links lead', async () => {
  const { world, call, talk, sync, list } = await useHistory();
  mkdirSync(join(world.home, 'clients (old)'));
  symlinkSync(world.outside, join(world.home, 'clients (old)', 'acme-linked'), 'junction');
  const folders = ['clients (old)/acme-a', 'clients (old)/acme-b/.api', 'x/y/private', '[id]', 'clients (old)/other'];
  for (const folder of folders) talk(folder, 'OK', { cwd: join(world.home, folder) });
  talk('linked', 'OK', { cwd: world.outside });
  await sync();
  await call('settings.update', { historyExcludedFolders: ['~/clients (old)/acme-*/', '~/**/private', '~/[id]'] });
  talk('later', 'OK', { cwd: join(world.home, 'clients (old)', 'acme-c') });
  await sync();
  expect((await list()).map(({ title }) => title)).toEqual(['clients (old)/other']);
});

test('conversations that begin with boilerplate get titles that tell them apart', async () => {
  const { talk, sync, list } = await useHistory();
  const template = 'You are a careful reviewer.\nNever push.\n\n';
  talk('Implement the following plan:\n\n# Plan: Add retries\n\n## Context\nIt fails.');
  talk('<task>\nRename the queue\n</task>');
  talk('Fix the build\nIt is red.');
  talk(`${template}Review the cart`);
  await sync();
  talk(`${template}Review the login`);
  await sync();
  expect((await list()).map(({ title }) => title).sort()).toEqual([
    'Add retries',
    'Fix the build',
    'Rename the queue',
    'Review the cart',
    'Review the login',
  ]);
});

test('a search finds and marks the parts of an identifier, and still the whole', async () => {
  const { talk, sync, search } = await useHistory();
  talk('Why?', 'See refreshAccessToken and XMLHttpRequest');
  await sync();
  const marked = async (query: string) =>
    (await search(query)).flatMap(({ snippet, highlights }) => highlights.map((range) => snippet.slice(...range)));
  for (const part of ['AccessToken', 'Token', 'refreshAccess', 'refreshAccessToken', 'XML', 'HttpRequest']) {
    expect([await marked(part), await marked(part.toLowerCase())]).toEqual([[part], [part]]);
  }
  expect(await marked('access_token')).toEqual(['AccessToken']);
  expect([await search('cessTok'), await search('"XMLHttpRequest refresh"')]).toEqual([[], []]);
});

test('a Claude transcript with no stop reasons has its turns ended, and an end is taken back if the turn goes on', async () => {
  const { world, read } = await useHistory();
  const { id, path } = writeClaudeSession(world, jsonl([user('One'), said('Done'), user('Two'), said('Looking')]));
  const start = ['prompt: One', 'text: Done', 'end: succeeded', 'prompt: Two', 'text: Looking'];
  expect(await read(id)).toMatchObject({ status: 'succeeded', story: [...start, 'end: succeeded'] });
  appendFileSync(path, jsonl(ran('ls', 'a')));
  expect(await read(id)).toMatchObject({ status: null, story: [...start, 'run: ls', 'ok: a'] });
  appendFileSync(path, jsonl([said('One file')]));
  expect((await read(id)).status).toBe('succeeded');
});

test("Codex's calls that feed a command or update the plan are put into words", async () => {
  const { world, read } = await useHistory();
  const call = (name: string, input: object, output: string) =>
    [
      { type: 'function_call', name, arguments: JSON.stringify(input), call_id: `c${++count}` },
      { type: 'function_call_output', output, call_id: `c${count}` },
    ].map((payload) => ({ type: 'response_item', payload }));
  const plan = [
    { step: 'Read', status: 'completed' },
    { step: 'Fix', status: 'in_progress' },
  ];
  const records = [
    { type: 'session_meta', payload: { id: 'thread', cwd: world.project } },
    ...call('update_plan', { plan }, 'Plan updated'),
    ...call('write_stdin', { session_id: 7, chars: 'y\n' }, 'Process running with session ID 7\nOutput:\nsure'),
    ...call('write_stdin', { session_id: 7, chars: '' }, 'Process exited with code 9\nOutput:\nlate'),
  ];
  world.write(join(world.home, '.codex', 'sessions', 'rollout-1.jsonl'), jsonl(records));
  expect((await read('thread')).story).toEqual([
    'plan: - [x] Read\n- [ ] Fix',
    'run: Type "y\\n" into session 7',
    'ok: sure',
    'run: Wait for more output of session 7',
    'failed 9: late',
  ]);
});

test('a secret that a tool printed is masked where the agent repeats it, also after a restart', async () => {
  const secret = '9f2c41d7be08a653'.repeat(2);
  const code = 'token: OAuth2AccessTokenResponse';
  const first = await useHistory();
  const { world } = first;
  const records = [user('Look'), ...ran('cat .env', `DB_PASS=${secret}`), said(`It is ${secret}; ${code}`)];
  const { id, path } = writeClaudeSession(world, jsonl(records));
  expect((await first.read(id)).story.slice(2, 4)).toEqual([
    'ok: DB_PASS=[redacted]',
    `text: It is [redacted]; ${code}`,
  ]);
  await first.host.stop();

  appendFileSync(path, claudeTurn(world.project, 'Again?', `Still ${secret}`));
  const { story } = await (await useHistory(world)).read(id);
  expect(story.slice(4)).toEqual(['end: succeeded', 'prompt: Again?', 'text: Still [redacted]', 'end: succeeded']);
  expect(holders(world, secret)).toEqual([]);
});

test('a secret is masked in every conversation, whether that was read before or after the one that printed it', async () => {
  const secret = 'c41d7be08a6539f2'.repeat(2);
  const { world, read } = await useHistory();
  const repeat = () => writeClaudeSession(world, claudeTurn(world.project, `Use ${secret}`, `Used ${secret}`)).id;
  const masked = ['prompt: Use [redacted]', 'text: Used [redacted]'];
  const earlier = repeat();
  expect((await read(earlier)).story).toContain(`text: Used ${secret}`);

  await read(writeClaudeSession(world, jsonl([user('Look'), ...ran('cat .env', `DB_PASS=${secret}`)])).id);
  for (const id of [earlier, repeat()]) expect((await read(id)).story.slice(0, 2)).toEqual(masked);
  expect(holders(world, secret)).toEqual([]);
});
