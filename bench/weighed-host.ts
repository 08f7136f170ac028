import { once } from 'node:events';
import { serve } from '../test/support/belay.ts';
import type { World } from '../test/support/world.ts';

/** In bytes, after a full collection. */
export interface Memory {
  heap: number;
  /** Without V8's young generation, which grows up to its limit whenever it likes, leak or not. */
  resident: number;
}

const SCALES = `
  import { getHeapSpaceStatistics } from 'node:v8';
  process.on('SIGUSR2', () => {
    gc();
    const young = getHeapSpaceStatistics().find((space) => space.space_name === 'new_space').physical_space_size;
    const { heapUsed, rss } = process.memoryUsage();
    console.log(JSON.stringify({ heap: heapUsed, resident: rss - young }));
  });`;

/** `belay serve`, which also tells how much memory it holds. */
export async function weighedHost(world: World) {
  const host = await serve(world, ['--expose-gc', '--import', `data:text/javascript,${encodeURIComponent(SCALES)}`]);
  let weighing: Promise<Memory> | undefined;
  async function weighNow(): Promise<Memory> {
    process.kill(host.pid, 'SIGUSR2');
    const [line] = await once(host.stdout, 'data');
    weighing = undefined;
    return JSON.parse(String(line));
  }
  return { ...host, weigh: () => (weighing ??= weighNow()) };
}
