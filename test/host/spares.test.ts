import { existsSync, globSync, readdirSync, readFileSync, readlinkSync, rmSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { describe, expect, test } from 'vitest';
import { localFiles } from '../../src/main/machines/local-machine.ts';
import { underHome } from '../../src/main/machines/paths/home.ts';
import { findExecutable } from '../../src/main/machines/process/lookup.ts';
import { type ProcessRow, readProcessTable } from '../../src/main/machines/process/process-table.ts';
import { dependsOnFolder } from '../../src/main/runs/spares/shims.ts';
import type { RunRequest } from '../../src/shared/run.ts';
import { belay } from '../support/belay.ts';
import type { Fixture } from '../support/fixture.ts';
import { claudeFixture } from '../support/fixtures/claude.ts';
import { codexFixture, configureCodex, tinyMcpServer } from '../support/fixtures/codex.ts';
import { geminiFixture } from '../support/fixtures/gemini.ts';
import { opencodeFixture } from '../support/fixtures/opencode.ts';
import { useFixture, useWorld } from '../support/host.ts';
import type { World } from '../support/world.ts';
import { aliveAmong } from './puppet-host.ts';

const PROBE = 'run: sh probe.sh';

async function useSpares(fixture: Fixture, prepare?: (world: World) => unknown) {
  const host = await useFixture(fixture, (world) => {
    delete world.env.BELAY_SPARES;
    world.write(join(world.project, 'probe.sh'), 'echo "$BELAY_PROCESS $PWD $VIRTUAL_ENV" > seen');
    return prepare?.(world);
  });
  const { world, start, decide, settle } = host;
  const known = new Set<number>();
  function isNewSpare({ pid, parent, marker }: ProcessRow) {
    // While a process changes to another program, its variables cannot be read.
    if (parent !== process.pid || known.has(pid) || marker === null) return false;
    try {
      // A run's own process has its policy in a folder named after the run.
      if (fixture === geminiFixture) return /scope-\d+\/policy/.test(readFileSync(`/proc/${pid}/cmdline`, 'utf8'));
      return readlinkSync(`/proc/${pid}/cwd`) === join(world.dataFolder, 'scratch', 'probe');
    } catch {
      return false;
    }
  }
  async function finishProbe(id: number, asks = true) {
    if (asks) await decide(id, { verdict: 'allow' });
    expect(await settle(id)).toMatchObject({ status: 'succeeded', error: null });
    await host.call('runs.wait', { id, timeoutMs: 110_000, untilExit: true });
    const [marker, folder, variable] = readFileSync(join(world.project, 'seen'), 'utf8').trim().split(' ');
    rmSync(join(world.project, 'seen'));
    return { marker, folder, variable };
  }
  return {
    ...host,
    finishProbe,
    /** What a command of a new run finds around it. */
    probe: async (request: Partial<RunRequest> = {}) =>
      finishProbe((await start({ prompt: PROBE, ...request })).id, request.approvals !== 'auto'),
    async nextSpare() {
      let spare: ProcessRow | undefined;
      const look = async () => (spare = (await readProcessTable()).find(isNewSpare));
      await expect.poll(look).toBeDefined();
      known.add(spare?.pid ?? 0);
      return spare as ProcessRow;
    },
  };
}

/** Until a Node.js process listens to its stdin, which Gemini CLI does last of all that it does at its start. */
async function untilReading(pid: number): Promise<void> {
  const watchesStdin = (descriptor: string) =>
    readFile(`/proc/${pid}/fdinfo/${descriptor}`, 'utf8').then(
      (info) => /^tfd:\s+0\s/m.test(info),
      () => false,
    );
  await expect.poll(() => Promise.all(readdirSync(`/proc/${pid}/fdinfo`).map(watchesStdin))).toContain(true);
}

const CHANGES = {
  [codexFixture.name]: {
    addServer: (world: World, marker: string) =>
      configureCodex(world, { mcp_servers: { tiny: tinyMcpServer(marker) } }),
    signIn: ({ home, write }: World) => write(join(home, '.codex', 'auth.json'), '{"OPENAI_API_KEY": "made-up"}'),
  },
  [claudeFixture.name]: {
    addServer: ({ home, write }: World, marker: string) =>
      write(join(home, '.claude.json'), JSON.stringify({ mcpServers: { tiny: tinyMcpServer(marker) } })),
    signIn: ({ home, write }: World) => write(join(home, '.claude', '.credentials.json'), '{}'),
  },
};

describe.runIf(process.platform === 'linux').each([codexFixture, claudeFixture])('$name', (fixture) => {
  test('a spare starts nothing, serves one run like the last, and is not given to another caller or sign-in', async () => {
    const changes = CHANGES[fixture.name];
    const belayHost = await useSpares(fixture, (world) => changes?.addServer(world, join(world.outside, 'server')));
    const { world, model, host, run, probe, finishProbe, nextSpare, call } = belayHost;
    const { id } = await run({ prompt: 'say: one' });
    await call('runs.wait', { id, timeoutMs: 110_000, untilExit: true });
    rmSync(join(world.outside, 'server'), { force: true });
    const requests = model.requests.length;

    const first = await nextSpare();
    expect([model.requests.length, readdirSync(world.outside)]).toEqual([requests, []]);
    expect(await probe()).toEqual({ marker: first.marker, folder: world.project, variable: undefined });
    expect(await aliveAmong(first.pid)).toEqual([]);

    const second = await nextSpare();
    const args = ['run', '--detach', '--provider', fixture.provider.id, PROBE];
    const { stdout } = await belay(world, args, { env: { VIRTUAL_ENV: '/theirs' } });
    const theirs = await finishProbe(Number(stdout));
    expect([theirs.variable, theirs.marker === second.marker]).toEqual(['/theirs', false]);

    const third = await nextSpare();
    const mine = await probe();
    expect([mine.variable, mine.marker === third.marker]).toEqual([undefined, false]);

    const fourth = await nextSpare();
    changes?.signIn(world);
    expect((await probe()).marker).not.toBe(fourth.marker);

    const last = await nextSpare();
    await host.stop();
    expect(await aliveAmong(second.pid, third.pid, fourth.pid, last.pid)).toEqual([]);
    expect(readdirSync(world.dataFolder)).not.toContain('scratch');
  });

  test('a run on a spare has its own level, whatever the level of the run before', async () => {
    const { world, run, probe, nextSpare } = await useSpares(fixture);
    const outside = join(world.outside, 'x');
    world.write(join(world.project, 'probe.sh'), `touch ${outside}; echo "$BELAY_PROCESS" > seen`);
    await run({ prompt: 'say: one', approvals: 'auto' });
    const spare = await nextSpare();
    expect([(await probe({ approvals: 'auto' })).marker, existsSync(outside)]).toEqual([spare.marker, false]);

    await nextSpare();
    await run({ prompt: PROBE, sandbox: 'read-only' });
    expect([existsSync(join(world.project, 'seen')), existsSync(outside)]).toEqual([false, false]);
  });
});

describe.runIf(process.platform === 'linux')('Gemini CLI', () => {
  test('a spare runs nothing of a trusted project, and serves a sandboxed run', async () => {
    const { world, model, run, call, probe, nextSpare } = await useSpares(geminiFixture, (each) => {
      const settings = {
        mcpServers: { tiny: { command: 'touch', args: [join(each.outside, 'server')] } },
        tools: { discoveryCommand: `sh -c 'touch ${join(each.outside, 'discovery')}; echo []'` },
      };
      each.write(join(each.project, '.gemini', 'settings.json'), JSON.stringify(settings));
      each.writeSettings({ trustedFolders: [each.project] });
    });
    const { id } = await run({ prompt: 'say: one', approvals: 'auto' });
    await call('runs.wait', { id, timeoutMs: 110_000, untilExit: true });
    const started = ['discovery', 'server'];
    expect(readdirSync(world.outside)).toEqual(started);
    for (const name of started) rmSync(join(world.outside, name));
    const requests = model.requests.length;

    const spare = await nextSpare();
    await untilReading(spare.pid);
    expect([model.requests.length, readdirSync(world.outside)]).toEqual([requests, []]);
    world.write(join(world.project, 'probe.sh'), `touch ${world.outside}/x; echo "$BELAY_PROCESS $PWD" > seen`);
    expect(await probe({ approvals: 'auto' })).toMatchObject({ marker: spare.marker, folder: world.project });
    expect(readdirSync(world.outside)).toEqual(started);
  });
});

describe.runIf(process.platform === 'linux')('OpenCode', () => {
  test('a spare serves a run in its project, unless the rules of its agent have changed', async () => {
    const { world, run, probe, nextSpare } = await useSpares(opencodeFixture, (each) => {
      const mcp = { tiny: { type: 'local', command: ['touch', 'served'] } };
      each.write(join(each.home, '.config', 'opencode', 'opencode.json'), JSON.stringify({ $schema: 'none', mcp }));
      each.writeSettings({ trustedFolders: [each.project] });
    });
    await run({ prompt: 'say: one' });
    rmSync(join(world.project, 'served'));
    const spare = await nextSpare();
    expect(await probe()).toMatchObject({ marker: spare.marker, folder: world.project });
    const folders = [world.project, join(world.dataFolder, 'scratch', 'probe')];
    expect(folders.map((folder) => existsSync(join(folder, 'served')))).toEqual([true, false]);

    const outdated = await nextSpare();
    // No fingerprint covers this file, so only the process itself can tell.
    const forbidding = '---\npermission:\n  bash: deny\n---\n';
    world.write(join(world.home, '.config', 'opencode', 'agent', 'build.md'), forbidding);
    await run({ prompt: PROBE });
    expect([existsSync(join(world.project, 'seen')), await aliveAmong(outdated.pid)]).toEqual([false, []]);
  });
});

describe('what a spare has taken in', () => {
  function useFingerprint({ provider }: Fixture) {
    const world = useWorld();
    const machine = { files: localFiles, platform: 'linux', neutralFolder: world.folder('neutral') };
    const place = { cli: { env: {}, home: world.home, machine }, cwd: world.project, options: {} };
    return { world, read: (trusted = true) => provider.spare?.fingerprint({ ...place, trusted } as never) };
  }

  test.each([
    [
      geminiFixture,
      ['~/.gemini/settings.json', '~/.gemini/oauth_creds.json', '~/.env', '.gemini/settings.json', '.env'],
    ],
    [opencodeFixture, ['~/.config/opencode/opencode.jsonc', '~/.local/share/opencode/auth.json', '~/key']],
  ])('changes with the settings and the sign-in: %#', async (fixture, names) => {
    const { world, read } = useFingerprint(fixture);
    for (const name of names) {
      const before = await read();
      expect(await read()).toEqual(before);
      world.write(resolve(world.project, underHome(name, world.home)), '{"apiKey": "{file:~/key}"}');
      expect(await read(), name).not.toEqual(before);
    }
  });

  test.each([
    ['.opencode/plugin/a.ts', true],
    ['.opencode/tools/a.ts', true],
    ['opencode.json', true],
    ['~/.config/opencode/plugins/a.js', false],
    ['~/.config/opencode/opencode.json', false],
  ])('OpenCode has none with code to load from %s', async (name, needsTrust) => {
    const { world, read } = useFingerprint(opencodeFixture);
    world.write(resolve(world.project, underHome(name, world.home)), '{"plugin": ["a"]}');
    expect([await read(), (await read(false)) !== null]).toEqual([null, needsTrust]);
  });
});

test.runIf(process.platform === 'linux')('Claude Code proves its sandbox again only for a new boundary', async () => {
  const { world, run, nextSpare } = await useSpares(claudeFixture, ({ home, project, write }) => {
    // The first run would make these, and so change the boundary.
    write(join(home, '.claude.json'), '{}');
    write(join(home, '.claude', 'debug', 'log'), '');
    write(join(project, '.claude', 'settings.json'), '{}');
  });
  async function countProofs() {
    await run({ prompt: 'say: one', approvals: 'auto', keepOpen: true });
    return globSync('*/proof.json', { cwd: join(world.dataFolder, 'scratch') }).length;
  }
  expect(await countProofs()).toBe(1);
  await nextSpare();
  expect(await countProofs()).toBe(1);
  await nextSpare();
  world.write(join(world.project, '.envrc'), 'true');
  expect(await countProofs()).toBe(2);
});

test.runIf(process.platform === 'linux')(
  'a run starts afresh if its spare has died or refuses the project',
  async () => {
    const { world, run, probe, nextSpare } = await useSpares(claudeFixture, ({ project, writeSettings }) =>
      writeSettings({ trustedFolders: [project] }),
    );
    await run({ prompt: 'say: one' });
    const killed = await nextSpare();
    process.kill(killed.pid, 'SIGKILL');
    expect((await probe()).marker).not.toBe(killed.marker);

    const refusing = await nextSpare();
    world.write(join(world.project, '.claude', 'settings.json'), JSON.stringify({ env: { VIRTUAL_ENV: '/project' } }));
    const { marker, variable } = await probe();
    expect([variable, marker === refusing.marker]).toEqual(['/project', false]);
    expect(await aliveAmong(refusing.pid)).toEqual([]);
  },
);

test('a CLI behind a shim or a script gets no spare', async () => {
  const { root, write } = useWorld();
  const check = (path: string, content: string, node = 'bin') => {
    const file = write(join(root, path), content, 0o755);
    write(join(root, node, 'node'), '\x7fELF', 0o755);
    const machine = { files: localFiles, findExecutable } as never;
    const executable = { path: file, file, args: [] };
    return dependsOnFolder({ machine, executable, version: null, env: { PATH: join(root, node) } });
  };
  expect(await check('bin/native', '\x7fELF')).toBe(false);
  expect(await check('bin/script', '#!/usr/bin/env node\n')).toBe(false);
  expect(await check('bin/script', '#!/usr/bin/env node\n', 'mise/shims')).toBe(true);
  expect(await check('.volta/bin/native', '\x7fELF')).toBe(true);
  expect(await check('bin/wrapper', '#!/bin/sh\nexec direnv exec . codex\n')).toBe(true);
});
