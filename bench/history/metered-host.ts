import { fork } from 'node:child_process';
import { once } from 'node:events';
import { BELAY, windowless } from '../../test/support/belay.ts';
import { attachWindow, windowStandIn } from '../../test/support/window.ts';
import type { World } from '../../test/support/world.ts';

const METER = "process.on('message', () => process.send(process.resourceUsage())).channel?.unref()";

/** `belay serve`, which also tells what it has used, on all its threads. */
export async function meteredHost(world: World) {
  const child = fork(BELAY, ['serve'], {
    env: { ...windowless(world), ...windowStandIn(world) },
    execArgv: ['--import', `data:text/javascript,${encodeURIComponent(METER)}`],
    stdio: ['ignore', 'pipe', 'inherit', 'ipc'],
  });
  const exited = once(child, 'exit');
  const stop = () => child.kill() && exited;
  world.onDispose(stop);
  await Promise.race([once(child.stdout as NodeJS.ReadableStream, 'data'), exited]);
  const { call } = await attachWindow(world);

  async function used() {
    child.send('');
    const [usage] = (await once(child, 'message')) as [NodeJS.ResourceUsage];
    return { cpuMs: (usage.userCPUTime + usage.systemCPUTime) / 1000, peakMb: usage.maxRSS / 1024 };
  }
  return {
    call,
    stop,
    /** The host's CPU time for each repeat of the work, and its peak memory so far. */
    async cost(work: () => Promise<unknown>, repeats = 1) {
      const before = await used();
      for (let done = 0; done < repeats; done++) await work();
      const { cpuMs, peakMb } = await used();
      return { cpuMs: (cpuMs - before.cpuMs) / repeats, peakMb };
    },
  };
}
