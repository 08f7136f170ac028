import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import type { Fixture } from '../support/fixture.ts';
import { geminiFixture, writeGeminiSettings } from '../support/fixtures/gemini.ts';
import { opencodeFixture } from '../support/fixtures/opencode.ts';
import { startTestHost, useWorld } from '../support/host.ts';
import { leftOnTarget, setTargets, splitWorld, startSshd } from './far-side.ts';

async function overSsh(fixture: Fixture) {
  const world = useWorld();
  await fixture.install(world);
  const side = splitWorld(world);
  setTargets(world, { far: (await startSshd(side)).target });
  return { ...side, belay: await startTestHost(world, [fixture.provider], 'far') };
}

describe.runIf(process.platform === 'linux')('on a target', () => {
  test("Gemini CLI obeys Belay's policy and the user's denials there, and tells its account and models", async () => {
    const { world, belay, onlyThere, itsFiles } = await overSsh(geminiFixture);
    const rules = [
      '[[rule]]\ntoolName = "*"\ndecision = "allow"\npriority = 900',
      '[[rule]]\ntoolName = "run_shell_command"\ncommandPrefix = "mkdir"\ndecision = "deny"\npriority = 950',
    ];
    world.write(join(itsFiles, 'mine.toml'), rules.join('\n'));
    writeGeminiSettings(world, { policyPaths: [onlyThere] });
    const { id, answer } = await belay.run({ prompt: 'run: mkdir denied', keepOpen: true });
    expect(answer).toMatch(/denied by policy/i);
    await belay.call('runs.send', { id, prompt: 'run: touch asked', finish: true });
    expect((await belay.decide(id, { verdict: 'allow' })).request).toMatchObject({ command: 'touch asked' });
    await belay.settle(id);
    expect(['denied', 'asked'].map((name) => existsSync(join(world.project, name)))).toEqual([false, true]);

    const status = await belay.call('providers.status', { provider: 'gemini', target: 'far' });
    expect(status).toMatchObject({ signedIn: true, problem: null });
    expect(status.models).not.toEqual([]);
    await expect.poll(() => leftOnTarget(world).join()).not.toMatch(/gemini|\.belay-run/);
  });

  test('OpenCode runs only what was asked about there, and every model call is counted', async () => {
    const { world, belay } = await overSsh(opencodeFixture);
    await expect(belay.start({ prompt: 'say: x', approvals: 'auto' })).rejects.toThrow(/sandbox .* not on far/);
    const { id, answer } = await belay.run({ prompt: 'run: > unasked', keepOpen: true });
    expect(answer).toContain('nobody was asked');
    await belay.call('runs.send', { id, prompt: 'run: touch asked' });
    await belay.decide(id, { verdict: 'allow' });
    const { usage } = await belay.settle(id);
    expect(['unasked', 'asked'].map((name) => existsSync(join(world.project, name)))).toEqual([false, true]);
    expect(usage.inputTokens).toBe(400);
  });
});
