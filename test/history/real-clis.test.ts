import { execFile } from 'node:child_process';
import { globSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test, vi } from 'vitest';
import type { Fixture } from '../support/fixture.ts';
import { claudeFixture } from '../support/fixtures/claude.ts';
import { codexFixture } from '../support/fixtures/codex.ts';
import { geminiFixture, writeGeminiSettings } from '../support/fixtures/gemini.ts';
import { opencodeFixture } from '../support/fixtures/opencode.ts';
import { useWorld } from '../support/host.ts';
import type { Director } from '../support/models/director.ts';
import { REPO, type World } from '../support/world.ts';
import { useHistory } from './use-history.ts';

interface Case {
  fixture: Fixture;
  /** The arguments for one turn outside Belay. */
  args(prompt: string, resumed?: string): string[];
  /** More conversations for the comparison with ccusage. */
  more?(id: string): string[][];
  /** Plays those conversations, where the model's own script will not do. */
  directMore?(world: World): Director;
  prepare?(world: World): void;
}

/** Holds Codex's last reply until its sub-agent has finished, so that the sub-agent's tokens are compared too. */
function answerAfterSubAgent({ home }: World): Director {
  const rollouts = () =>
    globSync('.codex/sessions/**/*.jsonl', { cwd: home }).map((path) => readFileSync(join(home, path), 'utf8'));
  return async ({ prompt, results }) => {
    if (results.length === 0) return prompt;
    await vi.waitUntil(() => rollouts().some((text) => text.includes('"last_agent_message":"helped"')), 60_000);
    return 'say: done';
  };
}

const CASES: Record<string, Case> = {
  claude: {
    fixture: claudeFixture,
    args: (prompt, id) => ['-p', prompt, '--allowedTools', 'Bash', ...(id ? ['--resume', id] : [])],
    more: (id) => [['-p', 'spawn: say: helped', '--resume', id, '--fork-session']],
  },
  codex: {
    fixture: codexFixture,
    args: (prompt, id) => ['exec', '--skip-git-repo-check', ...(id ? ['resume', id] : []), prompt],
    more: () => [['exec', '--skip-git-repo-check', 'spawn: say: helped']],
    directMore: answerAfterSubAgent,
  },
  gemini: {
    fixture: geminiFixture,
    args: (prompt, id) => ['--skip-trust', '--yolo', '-p', prompt, ...(id ? ['--resume', id] : [])],
    prepare: (world) => writeGeminiSettings(world, { security: { auth: { selectedType: 'gemini-api-key' } } }),
  },
  opencode: {
    fixture: opencodeFixture,
    args: (prompt, id) => ['run', ...(id ? ['--session', id] : []), ...prompt.split(' ')],
  },
};

async function execute(world: World, file: string, args: string[]) {
  const running = promisify(execFile)(file, args, { env: { ...world.env, PWD: world.project }, cwd: world.project });
  running.child.stdin?.end();
  world.onDispose(() => running.child.kill());
  return (await running).stdout;
}

test.each(Object.entries(CASES))(
  '%s: a conversation begun outside is found, resumed in Belay, continued outside, and stays one',
  async (provider, { fixture, args, more, directMore, prepare }) => {
    const world = useWorld();
    const model = await fixture.install(world);
    prepare?.(world);
    const outside = (words: string[]) => execute(world, join(world.bin, provider), words);
    const { call, read, sync, search, list, start, decide, settle } = await useHistory(world);

    await outside(args('run: expr 4000 + 711'));
    await sync();
    const [hit] = await search('4711');
    const first = await read(hit?.conversationId ?? '');
    expect(first).toMatchObject({ provider, cwd: world.project, status: 'succeeded', runId: null, damagedLines: 0 });
    expect(first.story).toEqual([
      ...['prompt: run: expr 4000 + 711', 'run: expr 4000 + 711', 'ok: 4711'],
      ...[expect.stringMatching(/^text: .*4711/s), 'end: succeeded'],
    ]);

    if (!first.resume.possible) throw new Error(first.resume.reason);
    const { conversationId, cwd } = first.resume;
    model.requests.length = 0;
    const { id } = await start({ provider, cwd, conversationId, prompt: 'run: touch inside' });
    await decide(id, { verdict: 'allow' });
    expect(await settle(id)).toMatchObject({ status: 'succeeded', conversationId });
    expect(JSON.stringify(model.requests)).toContain('4711');
    await call('runs.wait', { id, timeoutMs: 60_000, untilExit: true });
    await outside(args('say: afterwards', conversationId));

    const whole = await read(conversationId);
    expect(whole).toMatchObject({ id: first.id, runId: id, turns: 3, status: 'succeeded', damagedLines: 0 });
    expect(whole.story.filter((line) => /^(prompt|approval|decision|end)/.test(line))).toEqual([
      ...['prompt: run: expr 4000 + 711', 'end: succeeded'],
      ...['prompt: run: touch inside', 'approval', 'decision', 'end: succeeded'],
      ...['prompt: say: afterwards', 'end: succeeded'],
    ]);
    expect(whole.usage.inputTokens).toBe(5 * fixture.tokensPerReply.inputTokens);
    // Every reply costs the same, whether a run or the CLI's file tells of it.
    expect(first.usage.estimatedUsd).toBeGreaterThan(0);
    expect(whole.usage).toMatchObject({
      estimatedUsd: expect.closeTo(((first.usage.estimatedUsd ?? 0) * 5) / 2, 9),
      unpricedTokens: 0,
    });
    expect(await list()).toHaveLength(1);
    await call('history.rebuild');
    expect((await read(conversationId)).story).toEqual(whole.story);

    if (!more) return;
    model.director = directMore?.(world);
    // ccusage takes a Codex sub-agent's call for a copy of its parent's if their counts are equal.
    model.variesUsage = true;
    for (const words of more(conversationId)) await outside(words);
    expect(await sync()).toMatchObject({ conversations: 2, damagedFiles: 0 });
    const [latest] = await list();
    expect((await call('history.get', { id: latest?.id })).subAgents).toHaveLength(1);
    const ccusage = [join(REPO, 'node_modules', 'ccusage', 'src', 'cli.js'), provider, 'daily', '--json', '--offline'];
    const { totals } = JSON.parse(await execute(world, process.execPath, ccusage));
    expect((await call('history.usage', { by: [] }))[0]?.usage).toMatchObject({
      // ccusage gives the cache apart from the input.
      inputTokens: totals.inputTokens + totals.cacheReadTokens + totals.cacheCreationTokens,
      cachedTokens: totals.cacheReadTokens,
      outputTokens: totals.outputTokens,
    });
  },
  240_000,
);
