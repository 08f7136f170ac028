import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { connectToHost } from '../../src/client/connection.ts';
import { findExecutable } from '../../src/main/machines/process/lookup.ts';
import { accountVariables } from '../../src/main/machines/process/windows/account-variables.ts';
import { BELAY, belay, quitOnDispose } from '../support/belay.ts';
import { claudeFixture } from '../support/fixtures/claude.ts';
import { codexFixture } from '../support/fixtures/codex.ts';
import { installPuppet, PUPPET } from '../support/fixtures/puppet.ts';
import { startTestHost, useWorld } from '../support/host.ts';
import type { World } from '../support/world.ts';
import { aliveAmong, endlessCommand, FULL_ACCESS, inPowerShell, makeProject } from './support.ts';

/** Codex as a person would run it for one prompt, with Belay's tools allowed. */
async function codexCalls(world: World, cwd: string, tool: string, input: object) {
  const { file = '', args = [] } = (await findExecutable('codex', world.env)) ?? {};
  const allowed = 'mcp_servers.belay.default_tools_approval_mode="approve"';
  const words = [...args, 'exec', '--skip-git-repo-check', '--config', allowed];
  return new Promise<string>((resolve, reject) => {
    const child = execFile(file, words, { env: world.env, cwd }, (error, said) =>
      error ? reject(error) : resolve(said),
    );
    child.stdin?.end(`mcp: ${tool} ${JSON.stringify(input)}`);
  });
}

test('after "belay connect", Codex delegates through the launcher, and the host that it starts outlives it', {
  timeout: 300_000,
}, async () => {
  const world = useWorld();
  const cwd = makeProject(world);
  await codexFixture.install(world);
  await claudeFixture.install(world);
  installPuppet(world);
  quitOnDispose(world);
  expect(await belay(world, ['connect', 'codex', '--yes'])).toMatchObject({ code: 0 });
  expect(existsSync(join(world.dataFolder, 'host.json'))).toBe(false);
  const task = { cwd, prompt: 'say: délégué', keepOpen: true, waitMs: 100_000 };
  const delegateTo = (provider: string) => codexCalls(world, cwd, 'run_agent', { ...task, provider });

  // A host on demand has the account's variables and not the world's, so it is given no real CLI to start.
  expect(await delegateTo(PUPPET)).toContain('"answer":"délégué"');
  const { call, close } = await connectToHost(world.dataFolder, 'terminal');
  await expect.poll(async () => (await call('host.status')).clients).toEqual([]);
  expect((await call('runs.list', {})).runs).toMatchObject([{ status: 'idle' }]);
  const { pid } = await call('host.status');
  close();
  await belay(world, ['quit']);
  await expect.poll(() => aliveAmong([pid])).toEqual([]);

  await startTestHost(world, [claudeFixture.provider]);
  expect(await delegateTo('claude')).toContain('"answer":"délégué"');
});

test('a host that crashes leaves no command running, and the next one starts and knows the run', async () => {
  const world = useWorld();
  const cwd = makeProject(world);
  await claudeFixture.install(world);
  world.writeSettings({ ceiling: FULL_ACCESS });
  // Neither may be taken for the real one.
  for (const name of ['git', 'claude', 'node']) world.write(join(cwd, `${name}.cmd`), '@echo x>"%~dp0planted"\r\n');
  const host = spawn(process.execPath, [BELAY, 'serve'], { env: world.env, cwd, stdio: ['ignore', 'pipe', 'inherit'] });
  world.onDispose(() => host.kill());
  await once(host.stdout, 'data');

  const endless = endlessCommand(world, cwd, 'endless');
  const { call } = await connectToHost(world.dataFolder, 'terminal');
  const { id } = await call('runs.start', {
    provider: 'claude',
    cwd,
    ...FULL_ACCESS,
    prompt: inPowerShell(endless.command),
  });
  const pids = await endless.pids();
  host.kill('SIGKILL');
  await expect.poll(() => aliveAmong(pids)).toEqual([]);
  expect(existsSync(join(cwd, 'planted'))).toBe(false);

  const inScratch = world.folder('home', '.belay', 'scratch', 'busy');
  const squatter = spawn(process.execPath, ['-e', 'console.log(); setInterval(() => {}, 1000)'], { cwd: inScratch });
  world.onDispose(() => squatter.kill() && once(squatter, 'exit'));
  await once(squatter.stdout, 'data');
  const next = await startTestHost(world, [claudeFixture.provider]);
  expect((await next.call('runs.get', { id })).status).toBe('interrupted');
});

test("the account's variables come from Windows, and not from this process", () => {
  const variables = accountVariables();
  expect(variables.PATH).toMatch(/\\system32/i);
  expect(variables).not.toHaveProperty('VITEST');
});
