import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { geminiFixture } from '../support/fixtures/gemini.ts';
import { opencodeFixture } from '../support/fixtures/opencode.ts';
import { startTestHost, useWorld } from '../support/host.ts';
import { startChatModel } from '../support/models/chat-model.ts';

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

test('makes Qwen Code ask, counts its tokens, and stops it when its own rules let it write', async () => {
  const world = useWorld();
  const model = await startChatModel();
  world.onDispose(model.close);
  world.installCli('qwen');
  Object.assign(world.env, { OPENAI_API_KEY: 'made-up', OPENAI_BASE_URL: model.url, OPENAI_MODEL: 'test' });
  const settings = { privacy: { usageStatisticsEnabled: false }, permissions: { allow: ['Bash(mkdir *)'] } };
  world.write(join(world.home, '.qwen', 'settings.json'), JSON.stringify(settings));
  world.writeSettings({ acpAgents: { qwen: { command: 'qwen', args: ['--acp'], passEnv: ['OPENAI_*'] } } });
  const belay = await startTestHost(world);
  const run = (command: string) => `mcp: run_shell_command ${JSON.stringify({ command, is_background: false })}`;

  const file = join(world.project, 'made');
  const prompt = `mcp: write_file ${JSON.stringify({ file_path: file, content: 'hello' })}`;
  const { id } = await belay.start({ provider: 'qwen', prompt, keepOpen: true });
  expect((await belay.nextApproval(id)).request).toMatchObject({ kind: 'edit', changes: [{ path: file }] });
  expect(existsSync(file)).toBe(false);
  await belay.decide(id, { verdict: 'allow' });
  expect(await belay.settle(id)).toMatchObject({ usage: { inputTokens: 200, outputTokens: 40 }, warnings: [] });

  expect(await belay.send(id, run('ls missing'))).toMatchObject({ status: 'idle' });
  expect(await belay.events(id)).toContainEqual(expect.objectContaining({ status: 'failed', exitCode: 2 }));
  const error = { message: expect.stringContaining('ran "mkdir free" without asking') };
  expect(await belay.send(id, run('mkdir free'))).toMatchObject({ status: 'failed', error });
});

// Kilo is started in the same way, with variables and a default agent of its own.
test('makes an agent that is built on OpenCode ask', async () => {
  const world = useWorld();
  await opencodeFixture.install(world);
  world.writeSettings({ acpAgents: { fork: { command: 'opencode', args: ['acp'], passEnv: ['OPENCODE_*'] } } });
  const belay = await startTestHost(world);
  const { id } = await belay.start({ provider: 'fork', prompt: 'write: made hello' });
  expect((await belay.decide(id, { verdict: 'deny' })).request.kind).toBe('edit');
  expect((await belay.settle(id)).usage.inputTokens).toBe(200);
  expect(existsSync(join(world.project, 'made'))).toBe(false);
});
