import { join } from 'node:path';
import { openDatabase } from '../src/main/storage/database.ts';
import { RunStore } from '../src/main/storage/run-store.ts';
import { MIGRATIONS } from '../src/main/storage/schema.ts';
import type { RunEvent } from '../src/shared/event.ts';
import type { Run } from '../src/shared/run.ts';
import { mcpClient, serve } from '../test/support/belay.ts';
import { PUPPET } from '../test/support/fixtures/puppet.ts';
import type { World } from '../test/support/world.ts';

/** Plays one run, and stores it again and again. Each of `more` is stored after those, pinned, with its own name and events. */
export async function storeRuns(world: World, count: number, more: { name: string; events: RunEvent[] }[] = []) {
  const host = await serve(world);
  const { client, tool } = await mcpClient(world);
  const prompt = 'Why does the cart expire early?\nexec: ls /\nsay: It compares local time with UTC.';
  const { id } = await tool('run_agent', { provider: PUPPET, prompt, cwd: world.project, waitMs: 60_000 });
  await client.close();
  await host.kill('SIGTERM');

  const database = openDatabase(join(world.dataFolder, 'belay.db'), MIGRATIONS);
  const store = new RunStore(database);
  const { id: _, ...played } = store.get(id) as Run;
  const events = store.eventsAfter(id, 0, 100);
  const copy = (index: number) => ({ run: store.create({ ...played, conversationId: `copy-${index}` }), events });
  store.save(Array.from({ length: count - 1 }, (_, index) => copy(index)));
  const others = more.map(({ name, events }) => ({
    run: store.create({ ...played, name, title: name, pinned: true, conversationId: name, lastSeq: events.length }),
    events: events.map((event, index) => ({ seq: index + 1, at: played.createdAt, event })),
  }));
  store.save(others);
  database.close();
  return others.map(({ run }) => run);
}
