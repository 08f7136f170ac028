import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { claudeTurn, writeClaudeSession } from './records.ts';
import { useHistory } from './use-history.ts';

test('words are found whatever their script, accents, case or punctuation', async () => {
  const { talk, sync, search } = await useHistory();
  const texts = [
    '请修复数据库连接的问题',
    'このテストはデータベースが必要です',
    'Le Café de São Paulo, Straße, ΟΔΌΣ, Ёлка'.normalize('NFD'),
    'see src/foo-bar.ts and \x1b[31mredword\x1b[0m',
    'the quick brown fox NEAR a "quoted" thing',
    'brown and quick',
  ];
  for (const [index, text] of texts.entries()) talk(`Case ${index}`, text, { at: Date.now() - index * 1000 });
  await sync();
  const marked = async (query: string, typing = false) =>
    (await search(query, { typing })).map(({ snippet, highlights }) =>
      highlights.map((range) => snippet.slice(...range).normalize()).join('|'),
    );

  const expected: Record<string, string[]> = {
    数据库: ['数据库'],
    连接: ['连接'],
    库数: [],
    データベース: ['データベース'],
    'CAFE sao': ['Café|São'],
    'café strasse οδος елка': ['Café|Straße|ΟΔΌΣ|Ёлка'],
    'foo-bar.ts': ['foo-bar.ts'],
    'bar-foo.ts': [],
    redword: ['redword'],
    'quick brown': ['quick|brown', 'brown|quick'],
    '"quick brown"': ['quick brown'],
    '"quick brown': ['quick|brown', 'brown|quick'],
    'quoted" NEAR (fox*': ['fox|NEAR|quoted'],
    'fox OR redword': [],
    qui: [],
    '"': [],
  };
  for (const [query, marks] of Object.entries(expected)) expect(await marked(query), query).toEqual(marks);
  expect(await marked('fox qui', true)).toEqual(['qui|fox']);
  expect(await search('redword')).toMatchObject([
    { title: 'Case 3', seq: 2, snippet: 'see src/foo-bar.ts and redword' },
  ]);

  const anything = fc.string({
    unit: fc.oneof(fc.constantFrom(...'"\'*^:(){}-+ \\'), fc.string({ unit: 'binary', maxLength: 1 })),
  });
  await fc.assert(
    fc.asyncProperty(anything, fc.boolean(), async (query, typing) => Array.isArray(await search(query, { typing }))),
  );
});

test('common and rare words page alike, last active first, under the filters', async () => {
  const { world, call, sync, titles } = await useHistory();
  const other = world.folder('home', 'project-two');
  const start = new Date(2026, 0, 1, 12).getTime();
  for (let day = 0; day < 12; day++) {
    const [cwd, at] = [day % 2 ? other : join(world.project, 'part'), start + day * 86_400_000];
    // The oldest has so much of one word that it counts as common, though the newest lack it.
    const answer = day === 0 ? 'common lopsided' : 'common';
    const turns = Array.from({ length: day === 0 ? 2100 : 1 }, () => claudeTurn(cwd, 'go on', answer, at));
    writeClaudeSession(world, claudeTurn(cwd, `day${day} rare`, 'OK', at) + turns.join(''));
  }
  await sync();

  for (const word of ['common', 'rare']) {
    expect(await titles(word, { limit: 2, offset: 1 })).toEqual(['day10 rare', 'day9 rare']);
    expect(await titles(word, { limit: 2, project: world.project })).toEqual(['day10 rare', 'day8 rare']);
    expect(await titles(word, { since: start + 1, until: start + 2 * 86_400_000 })).toEqual(['day1 rare']);
    expect(await call('history.search', { query: word, limit: 11 })).toMatchObject({ more: true });
    expect(await call('history.search', { query: word, limit: 12 })).toMatchObject({ more: false });
    expect([await titles(word, { provider: 'codex' }), await titles(word, { status: 'failed' })]).toEqual([[], []]);
  }
  expect(await titles('lopsided', { limit: 1 })).toEqual(['day0 rare']);
  expect(await call('history.list', { project: other, limit: 1 })).toMatchObject({
    total: 6,
    conversations: [{ title: 'day11 rare' }],
  });
  expect(await call('history.facets', { project: other })).toEqual({
    providers: [{ value: 'claude', count: 6 }],
    projects: [other, join(world.project, 'part')].map((value) => ({ value, count: 6 })),
    statuses: [{ value: 'succeeded', count: 6 }],
  });
  const usage = {
    inputTokens: 20,
    outputTokens: 4,
    cachedTokens: 0,
    reasoningTokens: 0,
    costUsd: null,
    estimatedUsd: 0,
    unpricedTokens: 24,
    approximatedTokens: 0,
  };
  expect(await call('history.usage', { by: ['day', 'model'], since: start + 10 * 86_400_000 })).toEqual(
    ['2026-01-11', '2026-01-12'].map((day) => ({ day, model: 'opus', provider: null, project: null, usage })),
  );
});
