import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { codex } from '../../src/main/providers/codex/index.ts';
import { aliveAmong } from '../host/puppet-host.ts';
import { pidIn } from '../support/belay.ts';
import { codexFixture, configureCodex } from '../support/fixtures/codex.ts';
import { startTestHost, useFixture, useWorld } from '../support/host.ts';
import { viewerOf } from './support.ts';

test("taking over gives a run's conversation to Codex's own interface, and closing gives it back", async () => {
  const host = await useFixture(codexFixture, (world) =>
    configureCodex(world, { projects: { [world.project]: { trust_level: 'trusted' } } }),
  );
  const { call, world } = host;
  const run = await host.run({ prompt: 'say: from the run', keepOpen: true });
  const conversationId = run.conversationId as string;
  const resume = (cwd: string) =>
    call('terminals.open', { request: { kind: 'resume', provider: 'codex', conversationId, cwd } });
  await expect(resume(world.project)).rejects.toThrow(`open in run ${run.id}. Take that run over`);

  const takeOver = () => call('terminals.open', { request: { kind: 'takeOver', runId: run.id } });
  const [terminal, again] = await Promise.all([takeOver(), takeOver()]);
  expect([again.id, (await resume(world.project)).id]).toEqual([terminal.id, terminal.id]);
  expect(await call('runs.get', { id: run.id })).toMatchObject({ status: 'succeeded' });
  await viewerOf(call, terminal.id).until(/say: from the run/);
  const refusal = 'open in "Codex terminal" in Belay\'s window. Close that terminal first.';
  await expect(call('runs.send', { id: run.id, prompt: 'say: no' })).rejects.toThrow(refusal);
  await expect(host.start({ prompt: 'say: no', conversationId })).rejects.toThrow(refusal);

  await call('terminals.close', { id: terminal.id });
  await expect(resume(world.outside)).rejects.toThrow(`began in ${world.project}`);
  expect(await host.send(run.id, 'say: back again')).toMatchObject({ answer: 'back again', conversationId });
});

/** Codex's adapter over a script that has the sign-in's side effects and nothing else. */
async function scriptedAccount(script: string) {
  const world = useWorld();
  world.env.MY_OWN = 'mine';
  const token = join(world.home, 'token');
  const provider = {
    ...codex,
    command: 'sh',
    minVersion: null,
    probe: async () => ({ signedIn: existsSync(token), payer: null, models: [], quota: [] }),
    terminal: { signIn: { args: ['-c', script] }, signOut: { args: ['-c', 'rm ~/token'] } },
  };
  const { call } = await startTestHost(world, [provider]);
  return {
    world,
    call,
    open: (kind: 'signIn' | 'signOut') => call('terminals.open', { request: { kind, provider: 'codex' } }),
    // Never refreshes by itself within the poll's deadline, since a status is kept for a minute.
    signedIn: async () => (await call('providers.status', { provider: 'codex' })).signedIn,
  };
}

test('the status follows a sign-in that stays open, and a sign-out that ends', async () => {
  const { call, open, signedIn } = await scriptedAccount('echo "<$MY_OWN>"; read key; touch ~/token; echo ok; read x');
  expect(await signedIn()).toBe(false);
  const viewer = viewerOf(call, (await open('signIn')).id);
  await viewer.until(/<>/);
  await viewer.type('key\r');
  await expect.poll(signedIn, { timeout: 30_000 }).toBe(true);

  await open('signOut');
  expect(await call('terminals.list')).toMatchObject([{ kind: 'signOut' }]);
  await expect.poll(signedIn, { timeout: 20_000 }).toBe(false);
});

test.runIf(process.platform === 'linux')('a browser that a sign-in starts outlives it', async () => {
  const { world, call, open } = await scriptedAccount('"$BROWSER" http://127.0.0.1/; read x');
  const pidFile = join(world.home, 'browser');
  world.write(join(world.bin, 'xdg-open'), `#!/bin/sh\necho $$ >${pidFile}; exec sleep 999`, 0o755);
  const { id } = await open('signIn');
  await expect.poll(() => pidIn(pidFile)).not.toBe(0);
  const browser = pidIn(pidFile);
  world.onDispose(() => process.kill(browser));
  await call('terminals.close', { id });
  expect(await aliveAmong(browser)).toEqual([browser]);
});
