import { existsSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { antigravityFixture } from '../support/fixtures/antigravity.ts';
import { startTestHost, useFixture, useWorld } from '../support/host.ts';
import { REPO } from '../support/world.ts';

const PUPPET_SCRIPT = join(REPO, 'test', 'support', 'puppet', 'agent.mjs');

test('an agent of the catalogue is listed once it is installed, and one from Settings keeps its id', async () => {
  const world = useWorld();
  const { call, run } = await startTestHost(world);
  const labels = async () => (await call('providers.list')).map(({ label }) => label).slice(5);
  expect(await labels()).toEqual([]);
  expect((await call('providers.status', { provider: 'kilo' })).problem).toContain('npm install -g @kilocode/cli');

  world.write(join(world.bin, 'qwen'), '#!/bin/sh\necho 0.1.0\n', 0o755);
  expect(await labels()).toEqual(['Qwen Code']);
  expect((await call('providers.status', { provider: 'qwen' })).problem).toContain('too old');

  const qwen = { label: 'Mine', command: process.execPath, args: [PUPPET_SCRIPT], passEnv: [] };
  await call('settings.update', { acpAgents: { qwen } });
  expect(await labels()).toEqual(['Mine']);
  expect((await run({ provider: 'qwen', prompt: 'say: mine' })).answer).toBe('mine');
});

test('AGY_CLI_PATH leads to agy, unless Settings name another path', async () => {
  const { world, call, run } = await useFixture(antigravityFixture, (each) => {
    each.env.AGY_CLI_PATH = join(each.folder('my tools'), 'agy');
    renameSync(join(each.bin, 'agy'), each.env.AGY_CLI_PATH);
  });
  const status = () => call('providers.status', { provider: 'antigravity', refresh: true });
  expect((await run({ prompt: 'say: found' })).answer).toBe('found');

  const antigravity = join(world.outside, 'agy');
  renameSync(world.env.AGY_CLI_PATH ?? '', antigravity);
  expect((await status()).problem).toMatch(/is not at .*my tools.*Correct AGY_CLI_PATH/);
  await call('settings.update', { providerPaths: { antigravity } });
  expect(await status()).toMatchObject({ path: antigravity, problem: null });
});

test('an ACP agent signs in only by a method that a person chose', async () => {
  const world = useWorld();
  const token = join(world.home, 'token');
  world.env.PUPPET_SIGN_IN = token;
  const mine = { command: process.execPath, args: [PUPPET_SCRIPT], passEnv: ['PUPPET_*'] };
  world.writeSettings({ acpAgents: { mine, told: { ...mine, authMethod: 'browser' } } });
  const { call, run } = await startTestHost(world);
  const greet = (provider: string) => run({ provider, prompt: 'say: hi' });

  expect((await greet('mine')).error).toMatchObject({
    kind: 'signed-out',
    message: expect.stringContaining('acpAgents.mine.authMethod'),
  });
  expect((await greet('told')).answer).toBe('hi');

  const { signInMethods } = await call('providers.status', { provider: 'mine' });
  expect(signInMethods?.map(({ id }) => id)).toEqual(['browser', 'refused', 'typed']);
  const signIn = (method: string) => call('providers.authenticate', { provider: 'mine', method });
  await expect(signIn('refused')).rejects.toThrow('The key is spent');
  await expect(signIn('typed')).rejects.toThrow('Use one of: browser, refused.');
  expect(await call('providers.paused')).toEqual(['mine']);
  await signIn('browser');
  expect(await call('providers.paused')).toEqual([]);

  await call('terminals.open', { request: { kind: 'signIn', provider: 'mine', method: 'typed' } });
  await expect.poll(() => existsSync(token)).toBe(true);
  expect((await greet('mine')).answer).toBe('hi');
});
