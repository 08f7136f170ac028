import { strict as assert } from 'node:assert';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { mcpClient, serve } from '../test/support/belay.ts';
import { codexFixture } from '../test/support/fixtures/codex.ts';
import { makeWorld, type World } from '../test/support/world.ts';
import { type Figure, interleavedMedians, ratioOf, timed } from './measure.ts';

const prompt = 'say: hello';

/** Not until it exits: offline it lingers for five seconds, which would flatter us. */
async function untilExecAnswers(world: World) {
  const start = performance.now();
  const args = ['exec', '--json', '--skip-git-repo-check', prompt];
  const exec = spawn('codex', args, { env: world.env, cwd: world.project, stdio: ['ignore', 'pipe', 'ignore'] });
  const exited = once(exec, 'exit');
  for await (const line of createInterface({ input: exec.stdout })) {
    if (JSON.parse(line).type !== 'turn.completed') continue;
    const elapsed = performance.now() - start;
    exec.kill();
    await exited;
    return elapsed;
  }
  throw new Error('codex exec did not finish its turn');
}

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

    const { delegated, followUp, exec } = await interleavedMedians(81, {
      delegated: () => timedTool('run_agent', task),
      followUp: () => timedTool('send_message', { id: open.id, prompt, waitMs: 60_000 }),
      exec: () => untilExecAnswers(world),
    });
    const beside = '`codex exec`, until its answer';
    return [
      { measure: 'A delegated Codex turn', beside, ...ratioOf(delegated, exec), target: { atMost: 1.1 } },
      { measure: 'A follow-up on an open run', beside, ...ratioOf(followUp, exec), target: { atMost: 0.5 } },
    ];
  } finally {
    await world.dispose();
  }
}
