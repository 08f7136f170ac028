import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { belay, mcpClient } from '../support/belay.ts';
import { codexFixture } from '../support/fixtures/codex.ts';
import { installPuppet, PUPPET } from '../support/fixtures/puppet.ts';
import { useFixture } from '../support/host.ts';
import { makeRepository, TEN_LINES } from './repository.ts';

const KEY = `-----BEGIN RSA PRIVATE KEY-----\n${`MI${'aB3x'.repeat(15)}Qk\n`.repeat(3)}-----END RSA PRIVATE KEY-----\n`;

test("a reviewer gets the task and the diff in the author's worktree, and its findings keep their lines", async () => {
  const host = await useFixture(codexFixture, (world) => {
    installPuppet(world);
    makeRepository(world, { 'a.txt': KEY + TEN_LINES });
  });
  const { world, call, model } = host;
  const prompt = "Add a fence\nexec: echo '```' >> a.txt; echo done";
  const author = await host.run({ provider: PUPPET, prompt, isolation: 'worktree', name: 'author' });
  const { tool } = await mcpClient(world);
  const request = { provider: 'codex', cwd: world.project, review: author.id };
  const reviewer = await tool('ask_agent', { ...request, prompt: 'Look closely.' });
  expect(reviewer.changedFiles).toEqual([]);
  expect((await tool('wait_for_completion', { id: author.id })).changedFiles).toEqual(['a.txt']);
  expect(await call('runs.get', { id: reviewer.id })).toMatchObject({
    cwd: author.cwd,
    reviewOf: author.id,
    options: { access: { sandbox: 'read-only' } },
  });
  expect(JSON.stringify(model.requests)).toMatch(/Add a fence.*diff --git a\/a\.txt.*\+```/s);
  expect((await tool('run_agent', { ...request, prompt: 'x', sandbox: 'workspace-write' })).error).toContain(
    'read-only',
  );

  await host.send(reviewer.id, 'say: - a.txt:16: Never closed.');
  expect(await call('diffs.reviews', { id: author.id })).toMatchObject([
    { reviewerId: reviewer.id, findings: [{ path: 'a.txt', line: 16, quote: '```', text: 'Never closed.' }] },
  ]);
  const lines = await call('diffs.fileLines', { id: author.id, turn: 0, path: 'a.txt' });
  expect([lines.join().includes('aB3x'), lines[5], lines[15]]).toEqual([false, 'line 1', '```']);

  const { stdout } = await belay(world, ['run', '-p', 'codex', '--review', 'author', '--json']);
  expect(JSON.parse(stdout)).toMatchObject({ reviewOf: author.id, cwd: author.cwd, title: 'Review: Add a fence' });
  await call('landing.removeRun', { id: JSON.parse(stdout).id });
  expect(await call('runs.get', { id: author.id })).toMatchObject({
    worktree: { state: 'open' },
    changes: { files: 1 },
  });
  expect(existsSync(author.cwd)).toBe(true);
  const idle = await host.run({ provider: PUPPET, prompt: 'say: nothing' });
  await expect(host.start({ prompt: 'x', review: idle.id })).rejects.toThrow('no changes to review');
});
