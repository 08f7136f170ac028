import { createHash } from 'node:crypto';
import { appendFileSync, cpSync, globSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { pathToFileURL } from 'node:url';
import { zstdCompressSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { useWorld } from '../support/host.ts';
import { jsonl } from './records.ts';
import { useHistory } from './use-history.ts';

// The samples are what the pinned CLIs wrote against the scripted models, without their longest boilerplate.
const SAMPLES = join(import.meta.dirname, 'samples');
const PROJECT = '/home/user/project';

test('Claude Code: sub-agents, titles, compaction, injected text and failures, under CLAUDE_CONFIG_DIR', async () => {
  const world = useWorld();
  world.env.CLAUDE_CONFIG_DIR = world.folder('elsewhere');
  cpSync(join(SAMPLES, 'claude'), world.folder('elsewhere', 'projects', 'p'), { recursive: true });
  const { read, story, list, search } = await useHistory(world);

  const notes = await read('3807e3bb-cc06-4915-ade1-ea88d387b2d3');
  expect(notes).toMatchObject({ title: 'Notes file', cwd: PROJECT, turns: 2, status: 'succeeded' });
  expect(notes.story.slice(1, 7)).toEqual([
    'reasoning: A file is needed.',
    'text: I will create it.',
    'run: touch notes.txt && echo created',
    'ok: created',
    'text: created',
    'end: succeeded',
  ]);
  expect(notes.story.filter((line) => line.startsWith('sub-agent'))).toEqual([
    'sub-agent running',
    'sub-agent succeeded',
  ]);
  // Five replies of its own and two of the sub-agent's, each counted once however many lines repeat it.
  expect(notes.usage).toMatchObject({
    inputTokens: 7 * 160,
    outputTokens: 7 * 20,
    costUsd: expect.closeTo(0.00688, 6),
    // Seven calls at Claude Code's own $0.00086. Its total has an eighth, which is in no transcript.
    estimatedUsd: expect.closeTo(0.00602, 6),
  });
  expect(notes.subAgents).toMatchObject([{ title: 'Scripted task', parentId: notes.id }]);
  expect(await story(notes.subAgents[0]?.id ?? 0)).toContain('ok: from-sub-agent');
  expect(await list()).toHaveLength(2);
  expect(await search('from-sub-agent')).toHaveLength(1);

  const compacted = await read('16706e4d-2a72-49e8-bb45-59027f0bdea0');
  expect(compacted).toMatchObject({ title: 'say: First answer', status: 'failed' });
  expect(compacted.story).toEqual([
    ...['prompt: say: First answer', 'text: First answer', 'end: succeeded'],
    ...['notice: The conversation was summarized to free up context.', 'notice: /compact'],
    ...['prompt: say: After compaction', 'text: After compaction', 'end: succeeded', 'notice: /usage'],
    ...['prompt: slow: 9', 'text: tick tick ', 'end: cancelled', 'prompt: fail: 500', 'end: failed'],
  ]);
});

test('Codex: paginated, legacy, forked, renamed, compressed and archived rollouts, under CODEX_HOME', async () => {
  const world = useWorld();
  world.env.CODEX_HOME = world.folder('codex');
  const day = world.folder('codex', 'sessions', '2026', '12', '31');
  cpSync(join(SAMPLES, 'codex'), day, { recursive: true });
  const { read, list, titles } = await useHistory(world);
  const [paginated = '', fork = '', legacy = ''] = readdirSync(day).map((name) => name.slice(-42, -6));
  const withoutAnswers = (story: string[]) => story.filter((line) => !/^(text|end: succ|prompt)/.test(line));

  const first = await read(paginated);
  expect(first).toMatchObject({ title: 'think: Hello there', turns: 6, status: 'cancelled', model: 'gpt-6.3-astra' });
  expect(first.usage).toEqual({
    inputTokens: 900,
    outputTokens: 180,
    cachedTokens: 360,
    reasoningTokens: 45,
    costUsd: null,
    // At the prices of gpt-6-astra: 540 × $10, 360 × $1 and 180 × $50 a million.
    estimatedUsd: expect.closeTo(0.01476, 8),
    unpricedTokens: 0,
    approximatedTokens: 1080,
  });
  expect(withoutAnswers(first.story)).toEqual([
    ...['reasoning: Thinking about Hello there', 'run: echo hi', 'ok: hi'],
    ...[`edit: ${PROJECT}/paginated.txt`, `add ${PROJECT}/paginated.txt: +hello`, 'ok: '],
    ...['run: touch denied.txt', 'denied: ', 'tool: tiny/report', 'ok: TEXT-PART', 'end: cancelled'],
  ]);
  const old = await read(legacy);
  expect(old).toMatchObject({ turns: 6, usage: { inputTokens: 1000 } });
  expect(old.story.slice(0, 4)).toEqual(first.story.slice(0, 4));
  expect(withoutAnswers(old.story).slice(1, 8)).toEqual([
    ...['run: echo hi', 'ok: hi', `edit: ${PROJECT}/legacy.txt`, `add ${PROJECT}/legacy.txt: +hello`],
    ...[expect.stringMatching(/^ok: Success/), 'run: touch denied.txt', expect.stringMatching(/^denied: /)],
  ]);
  const forked = await read(fork);
  expect(forked).toMatchObject({ title: 'say: in the fork', usage: { inputTokens: 200 } });
  expect(forked.story[0]).toContain(`Forked from conversation ${paginated}`);
  expect(forked.story).toContain('notice: Codex compacted the conversation.');

  const [name = ''] = globSync(`*${paginated}*`, { cwd: day });
  const packed = zstdCompressSync(readFileSync(join(day, name)));
  writeFileSync(join(world.folder('codex', 'archived_sessions'), `${name}.zst`), packed);
  rmSync(join(day, name));
  const names = [paginated, fork].map((id, index) => ({ id, thread_name: `Named ${index}` }));
  world.write(join(world.root, 'codex', 'session_index.jsonl'), jsonl(names));
  expect(await read(paginated)).toEqual({ ...first, title: 'Named 0' });
  expect(await titles('named')).toEqual(['Named 1', 'Named 0']);
  expect(await list()).toHaveLength(3);
});

test('Codex: a rollout with no envelope, an IDE prompt, and a compressed file that is damaged', async () => {
  const { world, read, sync } = await useHistory();
  const message = (role: string, text: string) => ({ type: 'message', role, content: [{ type: 'input_text', text }] });
  const records = [
    { id: 'old', timestamp: '2025-08-01T10:00:00.000Z', instructions: null },
    { record_type: 'state' },
    message('user', `<environment_context>\n<cwd>${world.project}</cwd>\n</environment_context>`),
    message('user', '# Context from my IDE setup:\n\n## Open tabs\n\n## My request for Codex:\nagain'),
    { type: 'function_call', name: 'shell', call_id: 'c', arguments: '{"command":["bash","-lc","false"]}' },
    { type: 'function_call_output', call_id: 'c', output: '{"output":"no","metadata":{"exit_code":1}}' },
    message('assistant', 'It failed'),
    message('assistant', 'It failed'),
  ];
  world.write(join(world.home, '.codex', 'sessions', 'rollout-old.jsonl'), jsonl(records));
  const path = world.write(join(world.home, '.codex', 'sessions', 'rollout-bad.jsonl.zst'), 'not zstd');
  expect(await read('old')).toMatchObject({
    cwd: world.project,
    startedAt: Date.parse('2025-08-01T10:00Z'),
    story: ['prompt: again', 'run: false', 'failed 1: no', 'text: It failed', 'text: It failed'],
  });
  expect((await sync()).damaged).toEqual([{ provider: 'codex', path, lines: 0, problem: expect.any(String) }]);
});

test('Codex: a torn line is counted, also where it is one that History has no use for', async () => {
  const { world, read } = await useHistory();
  const record = (type: string, payload: object) =>
    JSON.stringify({ timestamp: '2026-05-01T10:00:00.000Z', ordinal: 1, type, payload });
  const copy = record('response_item', { type: 'message', content: [{ text: 'for the model' }] });
  const said = (text: string) =>
    record('event_msg', { type: 'item_completed', item: { type: 'UserMessage', content: [{ text }] } });
  const torn = copy.slice(0, -10);
  const damaged = [torn, torn + said('lost'), `${torn}\0\0${said('lost').slice(20)}`];
  const lines = [record('session_meta', { id: 'torn' }), copy, ...damaged, copy, said('kept'), ''];
  world.write(join(world.home, '.codex', 'sessions', 'rollout-torn.jsonl'), lines.join('\n'));
  expect(await read('torn')).toMatchObject({ damagedLines: 3, story: ['prompt: kept'] });
});

test('Gemini CLI: the change log, a rewind, compaction, sub-agents and the older document', async () => {
  const { world, read, list, titles } = await useHistory();
  const chats = world.folder('home', '.gemini', 'tmp', 'project', 'chats');
  cpSync(join(SAMPLES, 'gemini'), chats, { recursive: true });
  const log = join(chats, readdirSync(chats)[0] ?? '');
  world.write(join(chats, '..', '.project_root'), PROJECT);
  const context = { id: 'c', type: 'user', content: [{ text: '<session_context>\n…' }] };
  world.write(join(chats, 'session-empty.jsonl'), jsonl([{ sessionId: 'empty' }, context]));
  const id = '0d008740-d1c0-423f-a292-912a29bec459';

  const whole = await read(id);
  expect(whole).toMatchObject({ cwd: PROJECT, turns: 5, usage: { inputTokens: 800, outputTokens: 160 } });
  expect(whole.story.filter((line) => !/^(text: Result|end)/.test(line))).toEqual([
    ...['prompt: say: Hello from the model', 'text: Hello from the model'],
    ...['prompt: run: touch a.txt && echo created', 'run: touch a.txt && echo created', 'ok: created'],
    ...[
      'prompt: write: notes.txt hello',
      'edit: notes.txt',
      `add ${PROJECT}/notes.txt: +hello`,
      expect.stringMatching(/^ok/),
    ],
    ...['prompt: run: mkdir build', 'run: mkdir build', expect.stringMatching(/^denied/)],
    ...['prompt: say: Goodbye', 'text: Goodbye'],
  ]);
  expect(await list()).toHaveLength(1);

  const hello = 'da2c2147-9101-42e7-9d34-6e7c1833a00c';
  appendFileSync(
    log,
    jsonl([
      { $rewindTo: '8bb048e0-5cc4-4b8f-9dd5-afd46ff40c67' },
      { id: 'summary', type: 'user', content: '<state_snapshot>…' },
      { $patch: { updates: [{ id: hello, content: [{ text: 'Amended' }] }], removeIds: [hello] } },
      { $set: { summary: 'A greeting' } },
    ]),
  );
  world.write(
    join(chats, id, 'child.jsonl'),
    jsonl([{ sessionId: 'child' }, { id: 'a', type: 'user', content: 'Look' }]),
  );
  const rewound = await read(id);
  expect(rewound.story).toEqual(['prompt: say: Hello from the model', 'text: Amended', 'end: succeeded']);
  expect(rewound).toMatchObject({ title: 'A greeting', turns: 1, usage: whole.usage, subAgents: [{ title: 'Look' }] });
  expect(rewound.edition).toBeGreaterThan(whole.edition);
  expect(await titles('goodbye')).toEqual([]);

  const hash = createHash('sha256').update(world.project).digest('hex');
  const messages = [{ id: 'm', type: 'user', content: 'From before' }];
  world.write(join(world.home, '.gemini', 'projects.json'), JSON.stringify({ projects: { [world.project]: 'slug' } }));
  world.write(
    join(world.home, '.gemini', 'tmp', hash, 'chats', 'session-1.json'),
    JSON.stringify({ sessionId: 'old', messages }, null, 2),
  );
  expect(await read('old')).toMatchObject({ cwd: world.project, story: ['prompt: From before'] });
});

test('OpenCode: its database is left as it was, and its credentials unread', async () => {
  const { world, read, titles } = await useHistory();
  const folder = world.folder('home', '.local', 'share', 'opencode');
  const change = (sql: string) => {
    using database = new DatabaseSync(join(folder, 'opencode.db'));
    database.exec(sql);
  };
  change(`PRAGMA journal_mode = WAL; ${readFileSync(join(SAMPLES, 'opencode.sql'), 'utf8')}
    CREATE TABLE credential (value); INSERT INTO credential VALUES ('hunter2')`);
  const before = readFileSync(join(folder, 'opencode.db'));
  const id = 'ses_d319e92f2ffekzFOSQBq1GMOtn';

  const found = await read(id);
  expect(found).toMatchObject({ title: 'Scripted session', cwd: PROJECT, turns: 6, model: 'test' });
  expect(found.usage).toMatchObject({ inputTokens: 800, outputTokens: 160, costUsd: expect.closeTo(0.00112, 6) });
  expect(found.story.filter((line) => !/^(text|prompt|end: succ)/.test(line))).toEqual([
    ...['run: touch a.txt && echo created', 'ok: created'],
    ...['edit: notes.txt', `add ${PROJECT}/notes.txt: +hello`, 'ok: Wrote file successfully.'],
    ...['run: mkdir build', expect.stringMatching(/^denied/), 'end: cancelled'],
  ]);
  expect(await titles('hunter2')).toEqual([]);
  expect(readdirSync(folder)).toEqual(['opencode.db']);
  expect(readFileSync(join(folder, 'opencode.db')).equals(before)).toBe(true);

  change(
    `UPDATE part SET data = replace(data, '"Goodbye"', '"Goodbye for now"'); UPDATE session SET time_updated = 1 + time_updated`,
  );
  expect((await read(id)).story).toEqual(found.story.with(-2, 'text: Goodbye for now'));
});

test('Antigravity: steps, sub-agents, the summaries, and a file that compaction rewrote', async () => {
  const { world, read, list } = await useHistory();
  const folder = world.folder('home', '.gemini', 'antigravity-cli');
  const generated = (id: string, ...parts: string[]) => join(folder, 'brain', id, '.system_generated', ...parts);
  const write = (id: string, minute: number, rows: object[]) => {
    const common = { source: 'MODEL', status: 'DONE', created_at: `2026-11-25T13:${minute}:00Z` };
    world.write(
      generated(id, 'logs', 'transcript.jsonl'),
      jsonl(rows.map((row, step) => ({ step_index: step, ...common, ...row }))),
    );
  };
  const asks = (text: string) => ({
    type: 'USER_INPUT',
    content: `<USER_REQUEST>\n${text}\n</USER_REQUEST>\n<ADDITIONAL_METADATA>…`,
  });
  const calls = [
    { name: 'run_command', args: { CommandLine: '"ls -l"' } },
    { name: 'invoke_subagent', args: { Role: 'Counter' } },
  ];
  write('parent', 10, [
    asks('Count the files'),
    {
      type: 'PLANNER_RESPONSE',
      thinking: 'Hm',
      tool_calls: calls,
      input_tokens: 5,
      cache_read_tokens: 7,
      output_tokens: 3,
    },
    { type: 'GENERIC', status: 'ERROR', content: 'Created At: now\nCompleted At: now\nno such folder' },
    { type: 'GENERIC', content: 'Created the following subagent:\n{ "conversationId":  "child" }' },
    { type: 'SYSTEM_MESSAGE', source: 'SYSTEM', content: 'content=Subagent child has gone idle.' },
    { type: 'PLANNER_RESPONSE', content: 'Three' },
  ]);
  write('child', 11, [asks('Count')]);
  world.write(generated('parent', 'subagents', 'child.json'), '{}');
  using summaries = new DatabaseSync(join(folder, 'conversation_summaries.db'));
  summaries.exec(
    'CREATE TABLE conversation_summaries (conversation_id, title, workspace_uris, parent_conversation_id)',
  );
  summaries
    .prepare("INSERT INTO conversation_summaries VALUES ('parent', 'Counting', ?, '')")
    .run(JSON.stringify([pathToFileURL(world.project)]));

  const found = await read('parent');
  expect(found).toMatchObject({
    title: 'Counting',
    cwd: world.project,
    usage: { inputTokens: 12 },
    subAgents: [{ title: 'Count' }],
  });
  expect(found.story).toEqual([
    ...['prompt: Count the files', 'reasoning: Hm', 'run: ls -l', 'agent: Counter', 'failed: no such folder'],
    ...[
      expect.stringMatching(/^ok: Created the/),
      'sub-agent running',
      'sub-agent succeeded',
      'text: Three',
      'end: succeeded',
    ],
  ]);
  expect(await list()).toHaveLength(1);

  write('parent', 20, [asks('And now?')]);
  expect((await read('parent')).story).toEqual([...found.story, 'prompt: And now?']);
});
