import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { readLinuxRow } from '../../src/main/machines/process/process-table.ts';
import { pidIn } from '../support/belay.ts';
import { installPuppet, PUPPET } from '../support/fixtures/puppet.ts';
import { startTestHost, useWorld } from '../support/host.ts';
import { type FarSide, leftOnTarget, setTargets, splitWorld, startSshd } from './far-side.ts';

export const KINDS = ['ssh', 'bubblewrap'] as const;

/** A world in which the fake agent can run on the targets `ssh` and `bubblewrap`. */
export async function useFarSide(settings: object = {}) {
  const world = useWorld();
  world.env.FAR_ONLY = 'from the login';
  const side = splitWorld(world);
  const sshd = await startSshd(side);
  const targets = { ssh: sshd.target, bubblewrap: { command: side.bubblewrap } };
  installPuppet(world, settings);
  setTargets(world, targets);
  return { ...side, ...sshd, targets };
}

export async function hostOf({ world }: FarSide) {
  const belay = await startTestHost(world);
  const start = (target: string | undefined, prompt: string, more: object = {}) =>
    belay.start({ provider: PUPPET, target, prompt, ...more });
  const run = async (...args: Parameters<typeof start>) => belay.settle((await start(...args)).id);
  return { ...belay, start, run };
}

/** A turn that ignores every request to stop, with a grandchild in a session of its own. */
export function stubbornTurn({ world }: FarSide, name = 'turn') {
  const files = ['agent', 'grandchild'].map((who) => join(world.outside, `${name}-${who}`));
  return {
    prompt: `stubborn:\npid: ${files[0]}\ndetach: ${files[1]}\nhang:`,
    begun: () => expect.poll(() => files.every((file) => existsSync(file) && pidIn(file))).toBe(true),
    alive: () => files.filter((file) => readLinuxRow(pidIn(file))).length,
  };
}

export async function expectNothingLeft({ world, relay }: Awaited<ReturnType<typeof useFarSide>>) {
  await expect.poll(() => leftOnTarget(world)).toEqual([]);
  await expect.poll(relay.open).toBe(0);
}
