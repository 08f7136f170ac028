import { expect, test } from 'vitest';
import { belay, mcpClient } from '../support/belay.ts';
import { TEN_LINES } from './repository.ts';
import { repositoryHost } from './support.ts';

const KEY = `-----BEGIN RSA PRIVATE KEY-----\n${`MI${'aB3x'.repeat(15)}Qk\n`.repeat(3)}-----END RSA PRIVATE KEY-----\n`;

test("a reviewer gets the task and the diff in the author's worktree, and its findings keep their lines", async () => {
  const host = await repositoryHost({ 'a.txt': KEY + TEN_LINES });
  const { world, call } = host;
  // The reviewer is a puppet too, and would act on the task if it still could.
  const author = await host.isolated("Add a fence\nexec: grep -q '`' a.txt || echo '```' >> a.txt; echo done", {
    name: 'author',
  });
  const { tool } = await mcpClient(world);
  const request = { provider: 'puppet', cwd: world.project, review: author.id };
  const reviewer = await tool('ask_agent', { ...request, prompt: 'prompt:' });
  expect(await host.get(reviewer.id)).toMatchObject({
    cwd: author.cwd,
    reviewOf: author.id,
    options: { access: { sandbox: 'read-only' } },
  });
  const { text } = await tool('read_output', { id: reviewer.id });
  expect(text).toMatch(/Add a fence.*diff --git a\/a\.txt.*\+```/s);
  expect((await tool('run_agent', { ...request, prompt: 'x', sandbox: 'workspace-write' })).error).toContain(
    'read-only',
  );

  await host.send(reviewer.id, 'say: - a.txt:16: Never closed.');
  expect(await call('diffs.reviews', { id: author.id })).toMatchObject([
    { reviewerId: reviewer.id, findings: [{ path: 'a.txt', line: 16, quote: '```', text: 'Never closed.' }] },
  ]);
  const lines = await call('diffs.fileLines', { id: author.id, turn: 0, path: 'a.txt' });
  expect([lines.join().includes('aB3x'), lines[5], lines[15]]).toEqual([false, 'line 1', '```']);

  const { stdout } = await belay(world, ['run', '-p', 'puppet', '--review', 'author', '--json']);
  expect(JSON.parse(stdout)).toMatchObject({ reviewOf: author.id, cwd: author.cwd });
  const idle = await host.run('say: nothing');
  await expect(host.start('x', { review: idle.id })).rejects.toThrow('no changes to review');
});
