import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { PRICES } from '../../src/main/providers/cost/prices.ts';
import { useWorld } from '../support/host.ts';
import { REPO, type World } from '../support/world.ts';
import { jsonl, writeClaudeSession } from './records.ts';
import { useHistory } from './use-history.ts';

interface Call {
  model: string;
  /** Not from the cache. */
  input: number;
  /** More fields of Claude Code's record. */
  more?: object;
}

const CACHED = 30_000;
const OUTPUT = 7000;

function writeClaude(world: World, { model, input, more }: Call, timestamp: string): void {
  const sessionId = randomUUID();
  const common = { sessionId, timestamp, cwd: world.project, version: '2.1.0' };
  const usage = {
    ...{ input_tokens: input, output_tokens: OUTPUT, cache_read_input_tokens: CACHED },
    ...{ cache_creation_input_tokens: 9000, ...more },
  };
  const message = { id: randomUUID(), model, content: [{ type: 'text', text: 'OK' }], stop_reason: 'end_turn', usage };
  const records = [
    { type: 'user', ...common, uuid: randomUUID(), message: { role: 'user', content: 'Hello' } },
    { type: 'assistant', ...common, uuid: randomUUID(), requestId: randomUUID(), message },
  ];
  writeClaudeSession(world, jsonl(records), sessionId);
}

function writeCodex(world: World, { model, input }: Call, timestamp: string): void {
  const id = randomUUID();
  const tokens = {
    ...{ input_tokens: input + CACHED, cached_input_tokens: CACHED, output_tokens: OUTPUT },
    ...{ reasoning_output_tokens: 2000, total_tokens: input + CACHED + OUTPUT },
  };
  const records = [
    ['session_meta', { id, timestamp, cwd: world.project }],
    ['turn_context', { model, cwd: world.project }],
    ['event_msg', { type: 'user_message', message: 'Hello' }],
    ['event_msg', { type: 'token_count', info: { total_token_usage: tokens, last_token_usage: tokens } }],
  ].map(([type, payload]) => ({ timestamp, type, payload }));
  world.write(join(world.home, `.codex/sessions/2026/01/01/rollout-2026-01-01T12-00-00-${id}.jsonl`), jsonl(records));
}

function writeGemini(world: World, { model, input }: Call, timestamp: string): void {
  const sessionId = randomUUID();
  const total = input + CACHED + OUTPUT;
  const tokens = { input: input + CACHED, cached: CACHED, output: OUTPUT - 2000, thoughts: 2000, tool: 0, total };
  const records = [
    { sessionId, projectHash: 'project', startTime: timestamp, lastUpdated: timestamp, kind: 'main' },
    { id: randomUUID(), timestamp, type: 'user', content: [{ text: 'Hello' }] },
    { id: randomUUID(), timestamp, type: 'gemini', content: 'OK', model, tokens },
  ];
  const name = `session-2026-01-01T12-00-${sessionId.slice(0, 8)}.jsonl`;
  world.write(join(world.home, '.gemini/tmp/project/chats', name), jsonl(records));
}

/** The pinned ccusage has no price for these, being older than they are. */
const NEWER = /^(claude-(fable-5-1|\w+-5-[56])|gpt-6.*|gemini-(3\.8|4).*)$/;
/** Its prices for these are not those of the newer catalogue that the table follows. */
const OTHERWISE_PRICED = /^(gpt-5\.6(-sol)?|o3|o4-mini)$/;
/** It charges only the tokens past the limit at the long price, where the vendor charges the whole call. */
const LONG_OTHERWISE = /^claude-sonnet-4(-5)?$/;
const PREVIEWS = /^gemini-3(\.1)?-(pro|flash)$/;

function callsOf(prefix: RegExp): Call[] {
  return [...PRICES.keys()]
    .filter((model) => prefix.test(model) && !NEWER.test(model) && !OTHERWISE_PRICED.test(model))
    .flatMap((model) =>
      (LONG_OTHERWISE.test(model) ? [11_000] : [11_000, 400_000]).map((input) => ({
        model: model.replace(PREVIEWS, '$&-preview'),
        input,
      })),
    );
}

const hourCache = { cache_creation: { ephemeral_5m_input_tokens: 4000, ephemeral_1h_input_tokens: 5000 } };
const CASES = {
  claude: {
    write: writeClaude,
    calls: [
      ...callsOf(/^claude/),
      { model: 'claude-opus-4-8', input: 11_000, more: hourCache },
      ...['4-6', '4-7', '4-8', '5'].map((v) => ({ model: `claude-opus-${v}`, input: 11_000, more: { speed: 'fast' } })),
    ],
  },
  codex: { write: writeCodex, calls: callsOf(/^(gpt|o\d)/) },
  gemini: { write: writeGemini, calls: callsOf(/^gemini/) },
};

test.each(Object.entries(CASES))('%s: each model costs what ccusage says', async (provider, { write, calls }) => {
  const world = useWorld();
  // A day for each call, so that a difference names its model.
  const days = calls.map((_, index) => new Date(Date.UTC(2026, 0, 1 + index, 12)).toISOString());
  for (const [index, each] of calls.entries()) write(world, each, days[index] ?? '');
  const { call, sync } = await useHistory(world);
  await sync();
  const ours = await call('history.usage', { by: ['day'] });

  const ccusage = [join(REPO, 'node_modules', 'ccusage', 'src', 'cli.js'), provider, 'daily', '--json', '--offline'];
  const { stdout } = await promisify(execFile)(process.execPath, ccusage, { env: world.env, cwd: world.project });
  const theirs: { totalCost?: number; costUSD?: number }[] = JSON.parse(stdout).daily;

  const named = (costs: (number | undefined)[]) =>
    costs.map((usd, index) => `${JSON.stringify(calls[index])} ${usd?.toFixed(6)}`);
  expect(ours).toHaveLength(calls.length);
  expect(named(ours.map(({ usage }) => usage.estimatedUsd))).toEqual(
    named(theirs.map(({ totalCost, costUSD }) => totalCost ?? costUSD)),
  );
});
