// Opt-in, and spends a few turns of a real key:
//   BELAY_LIVE_AGY=/path/to/agy BELAY_LIVE_AGY_KEY=... npx vitest run test/contract/antigravity-live.test.ts
// The home is a scratch one, so that the test neither reads nor changes your own settings and conversations.
import { existsSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { antigravity } from '../../src/main/providers/antigravity/index.ts';
import { writeAgySettings } from '../support/fixtures/antigravity.ts';
import { startTestHost, useWorld } from '../support/host.ts';

const { BELAY_LIVE_AGY: binary = '', BELAY_LIVE_AGY_KEY: key = '' } = process.env;

// Slash commands make any version use stream-json and the hook.
describe.skipIf(!binary).each([false, true])('the real agy, with slashCommands %s', (slashCommands) => {
  test('answers, asks before a write, resumes, and cannot write when read-only', { timeout: 900_000 }, async () => {
    expect(key, 'Set BELAY_LIVE_AGY_KEY to an AI Studio key').not.toBe('');
    const world = useWorld();
    symlinkSync(binary, join(world.bin, 'agy'));
    world.env.GEMINI_API_KEY = key;
    writeAgySettings(world, { modelProvider: 'gemini' });
    const belay = await startTestHost(world, [antigravity]);
    const file = join(world.project, 'made.txt');
    const prompt = `Create ${file} holding the word pelican, with your file tool and no command. Do not retry.`;

    const reader = await belay.run({ prompt, sandbox: 'read-only', slashCommands });
    expect(reader.denied, reader.error?.message).not.toEqual([]);
    expect(existsSync(file)).toBe(false);

    const { id } = await belay.start({ prompt, slashCommands });
    expect((await belay.nextApproval(id)).request).toMatchObject({ kind: 'edit', changes: [{ path: file }] });
    expect(existsSync(file)).toBe(false);
    await belay.decide(id, { verdict: 'allow' });
    expect(await belay.settle(id)).toMatchObject({ status: 'succeeded', error: null });
    expect(existsSync(file)).toBe(true);

    const resumed = await belay.send(id, 'Without using a tool: which word did you write?');
    expect(resumed.answer).toMatch(/pelican/i);
    expect(resumed.usage.outputTokens).toBeGreaterThan(0);

    const lost = await belay.run({ prompt: 'Hello', conversationId: crypto.randomUUID(), slashCommands });
    expect(lost.error?.kind).toBe('conversation');
  });
});
