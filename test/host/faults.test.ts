import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { describe, expect, test } from 'vitest';
import { readProcessTable } from '../../src/main/machines/process/process-table.ts';
import { belay, pidIn, serve } from '../support/belay.ts';
import { codexFixture } from '../support/fixtures/codex.ts';
import { installPuppet } from '../support/fixtures/puppet.ts';
import { startTestHost, useWorld } from '../support/host.ts';
import type { World } from '../support/world.ts';
import { aliveAmong, puppetHost, puppetWorld } from './puppet-host.ts';

describe('when the host is killed', () => {
  test('nothing of it is left, and after a restart its runs tell the truth and resume', async () => {
    const world = puppetWorld();
    await codexFixture.install(world);
    const [agent, grandchild] = [join(world.root, 'agent'), join(world.root, 'grandchild')];
    const before = await serve(world);
    const start = (provider: string, prompt: string, more = {}) =>
      before.call('runs.start', { provider, prompt, cwd: world.project, ...more });
    const idle = await start('puppet', 'say: finished', { keepOpen: true });
    await before.call('runs.wait', { id: idle.id, timeoutMs: 60_000 });
    const asking = await start('puppet', `stubborn:\npid: ${agent}\ndetach: ${grandchild}\nsay: partial\nrun: true`);
    const queued = await start('puppet', 'say: never began');
    const real = await start('codex', 'slow: 100', { sandbox: 'read-only' });
    await expect.poll(() => before.call('approvals.pending')).toHaveLength(1);
    await expect.poll(async () => (await before.call('runs.get', { id: real.id })).progress.action).toBe('writing');
    const shown = await before.call('runs.events', { id: asking.id, after: 0 });
    const table = await readProcessTable();
    const mark = table.find(({ pid }) => pid === pidIn(agent))?.marker?.split('.')[0];
    const family = table.filter((row) => row.parent === before.pid || row.marker?.startsWith(`${mark}.`));
    expect(family.map(({ pid }) => pid)).toContain(pidIn(grandchild));

    await before.kill('SIGKILL');
    await expect.poll(() => aliveAmong(...family.map(({ pid }) => pid))).toEqual([]);

    const { call } = await serve(world);
    const runs = await Promise.all([idle, asking, queued, real].map(({ id }) => call('runs.get', { id })));
    expect(runs.map(({ status }) => status)).toEqual(['succeeded', 'interrupted', 'interrupted', 'interrupted']);
    expect(runs[0]?.answer).toBe('finished');
    expect((await call('runs.events', { id: asking.id, after: 0 })).slice(0, shown.length)).toEqual(shown);
    expect(await call('approvals.pending')).toEqual([]);
    expect(await call('approvals.log', {})).toMatchObject([{ outcome: 'withdrawn', by: 'Belay stopped' }]);
    const unsent = runs[2]?.messages ?? [];
    expect([runs[1]?.messages, unsent]).toMatchObject([[], [{ state: 'unsent', preview: 'say: never began' }]]);
    await call('runs.send', { id: queued.id, resend: unsent.map(({ id }) => id) });
    expect((await call('runs.wait', { id: queued.id, timeoutMs: 60_000 })).answer).toBe('never began');
    await call('runs.send', { id: real.id, prompt: 'say: resumed' });
    expect(await call('runs.wait', { id: real.id, timeoutMs: 60_000 })).toMatchObject({
      answer: 'resumed',
      conversationId: runs[3]?.conversationId,
    });
  });

  test('together with its watchdog, the next host sweeps up, and spares what is not its own', async () => {
    const world = puppetWorld();
    const grandchild = join(world.root, 'grandchild');
    const stranger = spawn('sleep', ['600'], { env: { BELAY_PROCESS: 'another-folder.1.1.' } });
    world.onDispose(() => stranger.kill());
    const before = await serve(world);
    await before.call('runs.start', { provider: 'puppet', prompt: `detach: ${grandchild}\nhang:`, cwd: world.project });
    await expect.poll(() => pidIn(grandchild)).toBeGreaterThan(0);
    process.kill(before.pid, 'SIGSTOP');
    for (const { pid, parent } of await readProcessTable()) if (parent === before.pid) process.kill(pid, 'SIGKILL');
    await before.kill('SIGKILL');
    const pids = [pidIn(grandchild), stranger.pid as number];
    expect(await aliveAmong(...pids)).toHaveLength(2);
    await serve(world);
    expect(await aliveAmong(...pids)).toEqual([stranger.pid]);
  });
});

describe('a database that cannot be used', () => {
  async function expectRefusal(world: World, cause: RegExp) {
    const path = join(world.dataFolder, 'belay.db');
    const bytes = readFileSync(path);
    for (const command of ['serve', 'mcp']) {
      expect(await belay(world, [command])).toMatchObject({
        code: 1,
        stdout: '',
        stderr: expect.stringMatching(cause),
      });
    }
    expect(readFileSync(path).equals(bytes)).toBe(true);
  }

  test('because it is damaged is named and left alone', async () => {
    const world = puppetWorld();
    world.write(join(world.dataFolder, 'belay.db'), 'this was once a database'.repeat(500));
    await expectRefusal(world, /belay\.db is damaged.*left as it is/);
  });

  test('because a page is damaged is named and left alone, and a copy made after quitting restores it', async () => {
    const world = puppetWorld();
    const before = await puppetHost(world);
    const { id } = await before.run('say: kept');
    await before.host.stop();
    const path = join(world.dataFolder, 'belay.db');
    const backup = readFileSync(path);
    writeFileSync(path, Buffer.from(backup).fill(7, 4096, 5 * 4096));
    await expectRefusal(world, /belay\.db is damaged.*left as it is/);
    writeFileSync(path, backup);
    expect((await (await puppetHost(world)).get(id)).answer).toBe('kept');
  });

  test('because it is newer is named and left alone', async () => {
    const world = puppetWorld();
    const database = new DatabaseSync(join(world.dataFolder, 'belay.db'));
    database.exec('CREATE TABLE future (x); PRAGMA user_version = 99');
    database.close();
    await expectRefusal(world, /a newer Belay wrote it \(format 99/);
  });
});

const canMount = spawnSync('unshare', ['-rm', 'true']).status === 0;

/** A small disk in a mount namespace of its own, which other processes reach through /proc. */
async function smallDisk(world: World) {
  const folder = world.folder('disk');
  const holder = spawn('unshare', [
    '-rm',
    'sh',
    '-c',
    'mount -t tmpfs -o size=4m none "$0" && echo && exec cat',
    folder,
  ]);
  world.onDispose(() => holder.kill());
  await once(holder.stdout, 'data');
  const inside = ['-t', String(holder.pid), '-U', '-m', '--preserve-credentials'];
  return { folder, fromOutside: `/proc/${holder.pid}/root${folder}`, enter: ['nsenter', ...inside] };
}

describe.runIf(canMount)('a disk', () => {
  test('that fills up stops the work with a clear message, and loses nothing once there is room', async () => {
    const world = useWorld();
    const disk = await smallDisk(world);
    world.env.BELAY_HOME = disk.folder;
    installPuppet(world);
    writeFileSync(join(disk.fromOutside, 'settings.json'), readFileSync(join(world.dataFolder, 'settings.json')));
    const inside = (...args: string[]) => belay(world, args, { prefix: disk.enter });
    world.onDispose(() => inside('quit'));
    const run = (prompt: string) => inside('run', '-p', 'puppet', '-C', world.project, prompt);
    expect((await run('say: kept')).code).toBe(0);

    const ballast = join(disk.fromOutside, 'ballast');
    writeFileSync(ballast, Buffer.alloc(3 * 2 ** 20));
    expect(await run('flood: 1\nhang:')).toMatchObject({ code: 1, stderr: expect.stringMatching(/failed.*is full/) });
    expect((await run('say: refused')).stderr).toContain('is full');

    rmSync(ballast);
    await expect.poll(async () => (await inside('show', '2')).stdout).toMatch(/line 400 [\s\S]*\[failed\]/);
    expect((await inside('show', '1')).stdout).toContain('kept');
    expect((await run('say: room again')).stdout).toBe('room again\n');
  });

  test('that is read-only is named', async () => {
    const world = useWorld();
    const disk = await smallDisk(world);
    world.env.BELAY_HOME = disk.folder;
    execFileSync('nsenter', [...disk.enter.slice(1), 'mount', '-o', 'remount,ro', disk.folder]);
    for (const command of ['serve', 'mcp']) {
      const { code, stderr } = await belay(world, [command], { prefix: disk.enter });
      expect([code, stderr]).toEqual([1, expect.stringMatching(/cannot write to .*BELAY_HOME/)]);
    }
  });
});

test('a CLI that is absent, too old or has dropped a subcommand is named with its remedy', async () => {
  const world = puppetWorld();
  const { call } = await serve(world);
  const start = () => call('runs.start', { provider: 'codex', prompt: 'say: hi', cwd: world.project });
  await expect(start()).rejects.toThrow(/Codex is not installed.*npm/);

  const install = (version: string) =>
    world.write(
      join(world.bin, 'codex'),
      `#!/bin/sh\n[ "$1" = --version ] && echo codex-cli ${version} && exit\necho "error: unrecognized subcommand '$1'" >&2; exit 2`,
      0o755,
    );
  install('0.20.0');
  await expect(start()).rejects.toThrow(/Codex 0\.20\.0 is too old/);
  install('9.0.0');
  const { status, error } = await call('runs.wait', { id: (await start()).id, timeoutMs: 60_000 });
  expect([status, error?.message]).toEqual(['failed', expect.stringMatching(/9\.0\.0[\s\S]*app-server/)]);
});

test.each(['claude', 'gemini', 'opencode', 'agy'])(
  'a newer %s that has dropped a flag is named with it',
  async (cli) => {
    const world = puppetWorld();
    const rejectFirstFlag = `for word; do case $word in --*|debug|acp) echo "unknown option '$word'" >&2; exit 1;; esac; done`;
    const script = `#!/bin/sh\n[ "$1" = --version ] && echo 99.0.0 && exit\n${rejectFirstFlag}`;
    world.write(join(world.bin, cli), script, 0o755);
    const provider = cli === 'agy' ? 'antigravity' : cli;
    const { status, error } = await (await startTestHost(world)).run({ provider, prompt: 'say: hi' });
    expect([status, error?.message]).toEqual(['failed', expect.stringMatching(/99\.0\.0[\s\S]*unknown option '.+'/)]);
  },
);

test('a CLI is found through the login shell when the host has no terminal', async () => {
  const world = puppetWorld();
  const tools = world.folder('tools with space');
  world.write(join(tools, 'my-agent'), '#!/bin/sh\n', 0o755);
  world.write(join(world.home, '.bash_profile'), `echo Welcome\nexport PATH="${tools}:$PATH"\n`);
  world.writeSettings({ acpAgents: { mine: { command: 'my-agent' } } });
  delete world.env.TERM;
  const { call } = await puppetHost(world);
  expect((await call('providers.status', { provider: 'mine' })).path).toBe(join(tools, 'my-agent'));
});
