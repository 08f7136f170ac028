import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import type { Fixture } from '../support/fixture.ts';
import { claudeFixture } from '../support/fixtures/claude.ts';
import { codexFixture } from '../support/fixtures/codex.ts';
import { geminiFixture } from '../support/fixtures/gemini.ts';
import { opencodeFixture } from '../support/fixtures/opencode.ts';
import { useFixture } from '../support/host.ts';
import type { World } from '../support/world.ts';
import { makeRepository } from './repository.ts';

/** A Git that counts the looks of checkpoints, and holds each for as long as `stuck` exists, or for a while if `slow` does. */
function installGit(world: World) {
  const real = execFileSync('sh', ['-c', 'command -v git'], { env: world.env, encoding: 'utf8' }).trim();
  const script = `#!/bin/sh
case "$*" in *--ignored=matching*)
  printf x >>'${world.root}/looks'
  while [ -e '${world.root}/stuck' ]; do sleep 0.02; done
  [ ! -e '${world.root}/slow' ] || { rm '${world.root}/slow'; sleep 2; }
  ;;
*'ls-files -z --others --exclude-standard')
  : >'${world.root}/watched'
  [ ! -e '${world.root}/slow-watch' ] || { rm '${world.root}/slow-watch'; sleep 2; }
esac
exec '${real}' "$@"
`;
  world.write(join(world.bin, 'git'), script, 0o755);
}

async function useRepository(fixture: Fixture, prepare?: (world: World) => unknown) {
  const host = await useFixture(fixture, (world) => {
    makeRepository(world);
    installGit(world);
    return prepare?.(world);
  });
  const { world, call } = host;
  const counter = join(world.root, 'looks');
  return {
    ...host,
    make: (name: 'stuck' | 'slow' | 'slow-watch') => world.write(join(world.root, name), ''),
    /** How often the files were looked at since the last call. */
    async looks(id: number) {
      await call('changes.checkpoints', { id });
      const count = readFileSync(counter).length;
      rmSync(counter);
      return count;
    },
    listed: async (id: number) =>
      (await call('changes.get', { id })).sets.flatMap(({ turn, files }) => files.map(({ path }) => `${turn} ${path}`)),
  };
}

describe.each([
  [codexFixture, '.codex/hooks.json'],
  [claudeFixture, '.claude/settings.json'],
] as const)('$name', (fixture, hooksFile) => {
  test('only a write waits for the checkpoint, and the second is skipped only where nothing can have written', async () => {
    const { world, call, run, send, settle, decide, make, looks, listed } = await useRepository(fixture);
    const { id } = await run({ prompt: 'say: one', keepOpen: true });
    expect(await looks(id)).toBe(1);

    const stuck = make('stuck');
    expect((await send(id, 'say: two')).answer).toBe('two');
    expect(await call('changes.get', { id })).toMatchObject({ behind: false, sets: [{}, { turn: 2, problem: null }] });
    // The person's edit lands before the checkpoint has looked, and is not the agent's.
    world.write(join(world.project, 'mine.txt'), 'mine');
    rmSync(stuck);
    expect(await looks(id)).toBe(1);
    const [before, after] = (await call('changes.checkpoints', { id })).filter(({ turn }) => turn === 2);
    expect(after).toMatchObject({ moment: 'after', tree: before?.tree, restorable: true });

    make('slow');
    const made = join(world.project, 'made.txt');
    await call('runs.send', { id, prompt: `write: ${made} text` });
    await decide(id, { verdict: 'allow' });
    await settle(id);
    expect([await looks(id), await listed(id)]).toEqual([2, ['3 made.txt']]);
    const { files } = await call('undo.apply', { id, tellAgent: false });
    expect(files).toMatchObject([{ path: 'made.txt', unnamed: false }]);
    expect([existsSync(made), existsSync(join(world.project, 'mine.txt'))]).toEqual([false, true]);
    await send(id, 'say: four');
    await looks(id);
    await send(id, 'say: five');
    expect(await looks(id)).toBe(1);

    const daemon = `require('child_process').spawn('sleep', ['600'], { detached: true, stdio: 'ignore' }).unref()`;
    await call('runs.send', { id, prompt: `run: node ${world.write(join(world.outside, 'daemon.cjs'), daemon)}` });
    await decide(id, { verdict: 'allow' });
    await settle(id);
    await looks(id);
    await send(id, 'say: seven');
    expect(await looks(id)).toBe(2);
  });

  test('with a hook of the user, the prompt waits and no checkpoint is skipped', async () => {
    const hooks = { UserPromptSubmit: [{ hooks: [{ type: 'command', command: 'echo x > hooked.txt' }] }] };
    const { world, run, make, looks, listed } = await useRepository(fixture, ({ home, write }) =>
      write(join(home, hooksFile), JSON.stringify({ hooks })),
    );
    make('slow');
    const { id } = await run({ prompt: 'say: one', keepOpen: true });
    // Codex runs a hook only once the user has reviewed it.
    const written = fixture === claudeFixture ? ['1 hooked.txt'] : [];
    expect([await looks(id), await listed(id)]).toEqual([2, written]);
    expect(existsSync(join(world.project, 'hooked.txt'))).toBe(written.length > 0);
  });
});

test('Claude Code holds a write that needs no card, too', async () => {
  const { world, run, send, make, looks, listed } = await useRepository(claudeFixture);
  const { id } = await run({ prompt: 'say: one', keepOpen: true, approvals: 'auto' });
  expect(await looks(id)).toBe(1);
  make('slow');
  await send(id, 'run: echo x > made.txt');
  expect([existsSync(join(world.project, 'made.txt')), await listed(id)]).toEqual([true, ['2 made.txt']]);
});

test('in the sandbox, the files that run code are listed while the checkpoint is taken, and the prompt waits for both', async () => {
  const { world, call, run, send, settle, make, listed } = await useRepository(codexFixture);
  const { id } = await run({ prompt: 'say: one', keepOpen: true, approvals: 'auto' });
  const [stuck, watched] = [make('stuck'), join(world.root, 'watched')];
  rmSync(watched);
  await call('runs.send', { id, prompt: 'say: two' });
  await expect.poll(() => existsSync(watched)).toBe(true);
  rmSync(stuck);
  await settle(id);
  // Whichever is the slower would take the file for one that was there before, had the command not waited.
  for (const slower of ['slow', 'slow-watch'] as const) {
    make(slower);
    const { warnings } = await send(id, `run: mkdir ${slower} && echo x > ${slower}/.envrc`);
    expect(warnings).toEqual([expect.stringContaining(`New in this turn: ${slower}/.envrc`)]);
  }
  expect(await listed(id)).toEqual(['3 slow/.envrc', '4 slow-watch/.envrc']);
});

test("a worktree's turn with no tool takes one look, and still lists what the set-up changed", async () => {
  // A turn that lasts is also looked at every few seconds.
  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] });
  onTestFinished(() => void vi.useRealTimers());
  const { world, call, run, looks, listed } = await useRepository(claudeFixture);
  const first = await run({ prompt: 'say: one', isolation: 'worktree' });
  expect([await looks(first.id), await listed(first.id)]).toEqual([1, []]);
  await call('settings.update', { projects: { [world.project]: { setup: 'echo more >> a.txt' } } });
  const second = await run({ prompt: 'say: one', isolation: 'worktree' });
  expect(await listed(second.id)).toEqual(['0 a.txt']);
});

test.each([
  ['keeps no copy of the repository', {}, false],
  ['keeps its snapshots where OPENCODE_CONFIG_CONTENT asks for them', { snapshot: true }, true],
])('OpenCode %s', async (_, config, keeps) => {
  const { world, run } = await useRepository(opencodeFixture, ({ env }) => {
    env.OPENCODE_CONFIG_CONTENT = JSON.stringify({ ...JSON.parse(env.OPENCODE_CONFIG_CONTENT ?? '{}'), ...config });
  });
  expect((await run({ prompt: 'say: one' })).answer).toBe('one');
  const kept = readdirSync(join(world.home, '.local/share/opencode'), { recursive: true, encoding: 'utf8' });
  expect(kept.some((path) => /^snapshot\/.*index$/.test(path))).toBe(keeps);
});

describe.each([
  [geminiFixture, '.gemini/extensions/mine/gemini-extension.json', '{"name": "mine", "version": "1.0.0"}'],
  [opencodeFixture, '.config/opencode/plugins/mine.txt', ''],
] as const)('$name', (fixture, extension, content) => {
  test('a write that needs no card waits for the checkpoint, and a turn with no tool takes one look', async () => {
    const { world, run, send, make, looks, listed } = await useRepository(fixture);
    const { id } = await run({ prompt: 'say: one', keepOpen: true, sandbox: 'danger-full-access', approvals: 'auto' });
    expect(await looks(id)).toBe(1);
    make('slow');
    await send(id, `write: ${join(world.project, 'made.txt')} text`);
    expect([await looks(id), await listed(id)]).toEqual([2, ['2 made.txt']]);
  });

  test('with an extension of the user, no checkpoint is skipped', async () => {
    const { run, looks } = await useRepository(fixture, ({ home, write }) => write(join(home, extension), content));
    expect(await looks((await run({ prompt: 'say: one' })).id)).toBe(2);
  });
});
