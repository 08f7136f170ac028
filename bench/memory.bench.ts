// What the app's own processes grow by for each agent at work, with the window open.
import { setTimeout as sleep } from 'node:timers/promises';
import { mcpClient } from '../test/support/belay.ts';
import { installPuppet, PUPPET } from '../test/support/fixtures/puppet.ts';
import { makeWorld } from '../test/support/world.ts';
import { openWindow } from './app.ts';
import { megabytesOf, ownProcessesOf } from './footprint.ts';
import { type Figure, median, ratioOf } from './measure.ts';

const MOST_MEGABYTES = 5;

export default async function (): Promise<Figure[]> {
  const world = makeWorld();
  try {
    installPuppet(world, { maxRuns: 50 });
    const { pid } = await openWindow(world);
    const { tool } = await mcpClient(world);
    let live = 0;

    /** Memory rises and falls with each garbage collection, so this is the middle of twenty seconds. */
    async function megabytesWith(runs: number) {
      for (; live < runs; live++)
        await tool('run_agent', { provider: PUPPET, prompt: 'stream:', cwd: world.folder(`p${live}`) });
      await sleep(10_000);
      const { total } = await tool('list_terminals', { status: 'running' });
      if (total !== runs) throw new Error(`${total} of ${runs} agents are at work`);
      const samples: number[] = [];
      while (samples.length < 20)
        samples.push(await sleep(1000).then(async () => megabytesOf(await ownProcessesOf(pid))));
      return median(samples);
    }

    const idle = await megabytesWith(0);
    const few = ((await megabytesWith(5)) - idle) / 5;
    const many = ((await megabytesWith(50)) - idle) / 50;
    const measure = 'Memory per live run, at 50 runs';
    return [
      { measure, beside: 'the same at 5 runs', ...ratioOf(many, few, 'MB'), target: { atMost: 1 } },
      { measure, beside: `${MOST_MEGABYTES} MB`, ...ratioOf(many, MOST_MEGABYTES, 'MB'), target: { atMost: 1 } },
    ];
  } finally {
    await world.dispose();
  }
}
