import { strict as assert } from 'node:assert';
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { mcpClient, serve } from '../test/support/belay.ts';
import { codexFixture } from '../test/support/fixtures/codex.ts';
import { makeWorld } from '../test/support/world.ts';
import { type Figure, interleavedMedians, ratioOf, timed } from './measure.ts';

const prompt = 'say: hello';

export default async function (): Promise<Figure[]> {
  const world = makeWorld();
  try {
    await codexFixture.install(world);
    await serve(world);
    const { tool } = await mcpClient(world);
    const task = { provider: 'codex', prompt, cwd: world.project, waitMs: 60_000 };
    const open = await tool('run_agent', { ...task, keepOpen: true });

    async function timedTool(name: string, input: object) {
      let run = { id: 0, answer: '', status: '' };
      const elapsed = await timed(async () => {
        run = await tool(name, input);
      });
      assert.equal(run.answer, 'hello');
      // Its process must be gone before the next subject starts, or that one would pay for it.
      if (run.status !== 'idle') await tool('wait_for_completion', { id: run.id, waitUntilExit: true });
      return elapsed;
    }

    const { delegated, followUp, exec } = await interleavedMedians(21, {
      delegated: () => timedTool('run_agent', task),
      followUp: () => timedTool('send_message', { id: open.id, prompt, waitMs: 60_000 }),
      exec: () =>
        timed(async () => {
          const args = ['exec', '--skip-git-repo-check', prompt];
          const running = promisify(execFile)('codex', args, { env: world.env, cwd: world.project });
          running.child.stdin?.end();
          assert.equal((await running).stdout.trim(), 'hello');
        }),
    });
    const beside = '`codex exec`';
    return [
      { measure: 'A delegated Codex turn', beside, ...ratioOf(delegated, exec), target: { atMost: 1.1 } },
      { measure: 'A follow-up on an open run', beside, ...ratioOf(followUp, exec), target: { atMost: 0.5 } },
    ];
  } finally {
    await world.dispose();
  }
}
