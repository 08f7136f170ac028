// Ten runs left open in a repository of 20,000 files: what they hold, and how soon one answers again.
import { strict as assert } from 'node:assert';
import { setTimeout as sleep } from 'node:timers/promises';
import { mcpClient, serve } from '../test/support/belay.ts';
import { makeWorld, type World } from '../test/support/world.ts';
import { CLI_NAMES, type CliName, coldStart, FIXTURES, HELLO, openBareCli } from './bare-cli.ts';
import { megabytesOf, processesUnder } from './footprint.ts';
import { makeLargeRepository } from './large-repository.ts';
import { type Figure, interleavedMedians, ratioOf, timed } from './measure.ts';
import { chosen, isQuick, rounds } from './options.ts';

const RUNS = 10;
const MINUTE_MS = 60_000;

async function bareMegabytes(world: World, provider: CliName) {
  const clis = [];
  for (let count = 0; count < RUNS; count++) {
    clis.push(await openBareCli(world, provider));
    await clis.at(-1)?.turn();
  }
  await sleep(isQuick ? 5000 : 2 * MINUTE_MS);
  const megabytes = megabytesOf(await processesUnder(clis.map(({ pid }) => pid)));
  await Promise.all(clis.map(({ end }) => end()));
  return megabytes;
}

async function* measure(world: World, provider: CliName): AsyncGenerator<Figure> {
  const rows = chosen('row', ['memory', 'follow-up']);
  const { name } = FIXTURES[provider];
  // One after the other, since processes of one program share its pages.
  const bare = rows.includes('memory') && (await bareMegabytes(world, provider));
  const host = await serve(world);
  const { tool, client } = await mcpClient(world);
  const ids: number[] = [];
  const task = { provider, prompt: HELLO, cwd: world.project, keepOpen: true, waitMs: 120_000 };
  while (ids.length < RUNS) ids.push((await tool('run_agent', task)).id);

  await sleep(2 * MINUTE_MS);
  if (bare) {
    const figure = ratioOf(megabytesOf(await processesUnder([host.pid])), bare, 'MB');
    const measure = `Ten idle runs and the host, after two minutes: ${name}`;
    yield { measure, beside: 'ten bare processes', ...figure, target: { atMost: 0.7 } };
  }
  if (rows.includes('follow-up')) {
    if (!isQuick) await sleep(3 * MINUTE_MS);
    // The oldest first: those are the ones whose processes have been let go.
    const { ours, cold } = await interleavedMedians(rounds(7), {
      ours: () =>
        timed(async () => {
          const { answer } = await tool('send_message', { id: ids.shift(), prompt: HELLO, waitMs: 120_000 });
          assert.equal(answer, 'hello');
        }).finally(() => sleep(2000)),
      cold: () => coldStart(world, provider),
    });
    const measure = `A follow-up after ${isQuick ? 'two' : 'five'} idle minutes: ${name}`;
    yield { measure, beside: 'a cold start', ...ratioOf(ours, cold), target: { atMost: 0.6 } };
  }
  await client.close();
  await host.kill('SIGTERM');
}

export default async function* (): AsyncGenerator<Figure> {
  const world = makeWorld({ spares: true });
  try {
    await makeLargeRepository(world);
    for (const provider of chosen('provider', CLI_NAMES)) {
      await FIXTURES[provider].install(world);
      yield* measure(world, provider);
    }
  } finally {
    await world.dispose();
  }
}
