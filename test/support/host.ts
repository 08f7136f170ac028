import { expect, onTestFinished } from 'vitest';
import { startHost } from '../../src/main/host/host.ts';
import type { Provider } from '../../src/main/providers/provider.ts';
import type { Decision } from '../../src/shared/approval.ts';
import type { RunEvent } from '../../src/shared/event.ts';
import type { RunRequest } from '../../src/shared/run.ts';
import type { Fixture } from './fixture.ts';
import { makeWorld, type World } from './world.ts';

/** A world that ends with the current test. */
export function useWorld() {
  const world = makeWorld();
  onTestFinished(() => world.dispose());
  return world;
}

export type TestHost = Awaited<ReturnType<typeof startTestHost>>;

/** A real host in this process, called as the window calls it. Without `providers` it has the app's own. */
export async function startTestHost(world: World, providers?: Provider[], target?: string) {
  const host = await startHost({ dataFolder: world.dataFolder, env: world.env, mode: 'desktop', providers });
  world.onDispose(() => host.stop());
  const { call } = host.connect({ kind: 'window' });

  const start = (request: Partial<RunRequest> & { prompt: string }) =>
    call('runs.start', { provider: providers?.[0]?.id ?? '', cwd: world.project, target, ...request });

  /** Waits until the run is idle or has ended. */
  const settle = (id: number) => call('runs.wait', { id, timeoutMs: 110_000 });

  async function events(id: number) {
    const all: RunEvent[] = [];
    for (;;) {
      const page = await call('runs.events', { id, after: all.length });
      if (page.length === 0) return all;
      all.push(...page.map(({ event }) => event));
    }
  }

  /** The run's oldest pending card. Fails at once if the run settles without one. */
  async function nextApproval(id: number) {
    for (let seen: object = { runs: -1 }; ; ) {
      seen = await call('host.watch', seen);
      const approval = (await call('approvals.pending')).find(({ runId }) => runId === id);
      if (approval) return approval;
      const run = await call('runs.get', { id });
      if (!['queued', 'running', 'waiting'].includes(run.status)) {
        throw new Error(`Run ${id} is ${run.status} and asked nothing: ${run.error?.message ?? run.answer}`);
      }
    }
  }

  return {
    host,
    call,
    start,
    settle,
    events,
    nextApproval,
    run: async (request: Parameters<typeof start>[0]) => settle((await start(request)).id),
    async send(id: number, prompt: string) {
      await call('runs.send', { id, prompt });
      return settle(id);
    },
    async decide(id: number, decision: Decision) {
      const approval = await nextApproval(id);
      await call('approvals.decide', { id: approval.id, decision });
      return approval;
    },
    async waitForEvent(id: number, matches: (event: RunEvent) => boolean) {
      await expect.poll(async () => (await events(id)).some(matches)).toBe(true);
    },
  };
}

/** A world with the fixture's CLI signed in, and a host that has only that provider. */
export async function useFixture(fixture: Fixture, prepare?: (world: World) => unknown) {
  const world = useWorld();
  const model = await fixture.install(world);
  await prepare?.(world);
  return { world, model, ...(await startTestHost(world, [fixture.provider], fixture.target)) };
}
