import { join } from 'node:path';
import { expect, test } from 'vitest';
import { reservePort } from '../../src/main/machines/reserve-port.ts';
import { belay, serve } from '../support/belay.ts';
import { PUPPET } from '../support/fixtures/puppet.ts';
import { setTargets } from './far-side.ts';
import { useFarSide } from './puppet-target.ts';

test.runIf(process.platform === 'linux')('belay run, ls and doctor know targets', async () => {
  const { world, target, onlyThere, itsFiles } = await useFarSide();
  const down = { ...target, args: [...target.args, '-p', String(await reservePort())] };
  setTargets(world, { far: target, down, pool: ['down', 'far'] });
  world.write(join(itsFiles, 'orders.md'), 'Be brief.');
  const host = await serve(world);
  const run = (...args: string[]) => belay(world, ['run', '-p', PUPPET, '--target', 'pool', ...args, 'exec: pwd']);

  expect(await run()).toMatchObject({ code: 1, stderr: expect.stringContaining('give --cwd') });
  expect((await run('-C', 'project')).stderr).toContain('must be an absolute path on far');
  expect(await run('-C', onlyThere, '--instructions', 'orders.md')).toMatchObject({ code: 0, stderr: '' });
  expect((await run('-C', '~')).stdout.trim()).toBe(world.home);
  expect((await belay(world, ['ls'])).stdout).toContain(`far:${onlyThere}`);

  const { stdout } = await belay(world, ['doctor']);
  expect(stdout).toContain(`✓ Target far, with its home in ${world.home}\n  - Codex is not installed on far`);
  expect(stdout).toMatch(/✕ Target down cannot be reached.*Connection refused/);
  expect(await host.call('providers.status', { provider: PUPPET, target: 'down' })).toMatchObject({
    unreachable: true,
  });

  // A CLI that a new line of the profile brings into reach is found by a test, while the old connection is still open.
  world.write(join(world.home, 'new', 'codex'), '#!/bin/sh\necho 0.0.1', 0o700);
  world.write(join(world.home, '.bash_profile'), 'export PATH=$HOME/new:$PATH');
  expect((await belay(world, ['doctor'])).stdout).toContain('Codex 0.0.1 on far is too old');
});
