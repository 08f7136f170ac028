import { readProcessTable } from '../../src/main/machines/process/process-table.ts';
import type { RunRequest } from '../../src/shared/run.ts';
import { installPuppet, PUPPET } from '../support/fixtures/puppet.ts';
import { startTestHost, useWorld } from '../support/host.ts';
import type { World } from '../support/world.ts';

export function puppetWorld(settings: object = {}) {
  const world = useWorld();
  installPuppet(world, settings);
  return world;
}

/** A host in this process whose runs are puppets. */
export async function puppetHost(world: World = puppetWorld()) {
  const host = await startTestHost(world, []);
  const start = (prompt: string, request: Partial<RunRequest> = {}) =>
    host.start({ provider: PUPPET, prompt, ...request });
  return {
    ...host,
    world,
    start,
    run: async (...args: Parameters<typeof start>) => host.settle((await start(...args)).id),
    get: (id: number) => host.call('runs.get', { id }),
    statusOf: async (id: number) => (await host.call('runs.get', { id })).status,
  };
}

export async function aliveAmong(...pids: number[]) {
  return (await readProcessTable()).map(({ pid }) => pid).filter((pid) => pids.includes(pid));
}
