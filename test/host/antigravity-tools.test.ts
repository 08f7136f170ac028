import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { mcpClient } from '../support/belay.ts';
import { antigravityFixture } from '../support/fixtures/antigravity.ts';
import { useFixture } from '../support/host.ts';

async function connected(env: object = {}) {
  const belay = await useFixture(antigravityFixture);
  return { ...belay, ...(await mcpClient(belay.world, { args: ['--tools', 'antigravity'], env })) };
}

test('serves the eight tools, and its default of skipping permissions waits for a person', async () => {
  const { client, tool, decide, world } = await connected();
  expect((await client.listTools()).tools.map(({ name }) => name).sort()).toEqual([
    'antigravity_status',
    'cancel_gemini_task',
    'delegate_to_gemini',
    'finish_gemini_task',
    'get_gemini_task',
    'interact_gemini_task',
    'open_dashboard',
    'start_gemini_task',
  ]);
  expect(await tool('antigravity_status')).toMatchObject({
    status: 'READY',
    default_model_available: true,
    default_permission_mode: 'auto-approve',
    errors: [],
  });

  const { job_id, ...job } = await tool('start_gemini_task', { prompt: 'run: touch made' });
  expect(job).toMatchObject({ state: 'running', working_directory: world.project, progress: { phase: 'waiting' } });
  expect(job).not.toHaveProperty('result');
  expect((await decide(1, { verdict: 'allow' })).request.kind).toBe('access');
  await expect
    .poll(() => tool('get_gemini_task', { job_id }))
    .toMatchObject({ state: 'success', session_mode: 'print' });
  expect(existsSync(join(world.project, 'made'))).toBe(true);
  expect((await tool('interact_gemini_task', { job_id, input: 'say: hi' })).error).toContain('session_mode "stream"');
  expect((await tool('get_gemini_task', { job_id: crypto.randomUUID() })).error).toContain('There is no job');
});

test('delegates, continues the latest conversation, streams several turns, and cancels', async () => {
  const { tool } = await connected({ ANTIGRAVITY_PERMISSION_MODE: 'default' });
  const first = await tool('delegate_to_gemini', { prompt: 'say: one', model: '', agent: '', conversation_id: '' });
  expect(first).toMatchObject({ state: 'success', attempts: 1, result: { status: 'SUCCESS', response: 'one' } });

  const { job_id } = await tool('start_gemini_task', {
    prompt: 'say: two',
    session_mode: 'stream',
    continue_latest: true,
  });
  await expect
    .poll(() => tool('get_gemini_task', { job_id }))
    .toMatchObject({ state: 'running', result: { response: 'two' } });
  await tool('interact_gemini_task', { job_id, input: 'say: three' });
  expect(await tool('finish_gemini_task', { job_id })).toMatchObject({
    state: 'success',
    num_turns: 2,
    conversation_id: first.conversation_id,
    result: { response: 'three' },
  });

  const slow = await tool('start_gemini_task', { prompt: 'slow: 100', session_mode: 'stream' });
  await tool('interact_gemini_task', { job_id: slow.job_id, input: 'say: later' });
  expect(await tool('cancel_gemini_task', { job_id: slow.job_id })).toMatchObject({
    state: 'cancelled',
    warnings: expect.arrayContaining([expect.stringContaining('not sent to the agent: “say: later”')]),
    isError: false,
  });
  expect((await tool('delegate_to_gemini', { prompt: 'x', project: 'a', new_project: true })).error).toContain(
    'not both',
  );
});
