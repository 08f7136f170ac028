import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { geminiFixture } from '../support/fixtures/gemini.ts';
import { startTestHost, useWorld } from '../support/host.ts';

test('drives an agent from Settings, and says which access it cannot vouch for', async () => {
  const world = useWorld();
  const model = await geminiFixture.install(world);
  const mine = { label: 'Mine', command: 'gemini', args: ['--acp'], passEnv: ['GEMINI_*', 'GOOGLE_*'] };
  world.writeSettings({ acpAgents: { mine } });
  const belay = await startTestHost(world);

  const status = await belay.call('providers.status', { provider: 'mine', refresh: true });
  expect(status).toMatchObject({ label: 'Mine', installed: true, signedIn: null, problem: null });
  expect(status.notice).toContain('vouch only for what Mine asks');
  expect(status.access.map(({ refusal }) => refusal !== null)).toEqual([true, false, true, false, false]);
  expect(model.requests).toEqual([]);

  const file = join(world.project, 'made');
  const { id } = await belay.start({ provider: 'mine', prompt: `run: touch ${file}` });
  const card = await belay.nextApproval(id);
  expect(card.request).toMatchObject({ kind: 'tool', input: expect.stringContaining(`touch ${file}`) });
  expect(existsSync(file)).toBe(false);
  await belay.decide(id, { verdict: 'allow' });
  expect((await belay.settle(id)).status).toBe('succeeded');
  expect(existsSync(file)).toBe(true);
  expect(await belay.send(id, 'say: again')).toMatchObject({ status: 'succeeded', answer: 'again' });
});
