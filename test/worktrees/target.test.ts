import {
  chmodSync,
  existsSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  rmSync,
  statSync,
  symlinkSync,
  truncateSync,
} from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { PUPPET } from '../support/fixtures/puppet.ts';
import { leftOnTarget, setTargets } from '../targets/far-side.ts';
import { expectNothingLeft, hostOf, KINDS, useFarSide } from '../targets/puppet-target.ts';
import { makeRepository, TEN_LINES } from './repository.ts';

test.runIf(process.platform === 'linux')('changes on a target are read there and handed off there', async () => {
  const side = await useFarSide();
  const name = `it's "$HOME": a`;
  const project = join(side.itsFiles, name);
  side.world.write(join(project, 'a.txt'), '');
  const { write, git } = makeRepository({ ...side.world, project });
  write('a.txt', TEN_LINES.replace('line 1\n', 'mine\n'));
  truncateSync(write('large', ''), 200 * 1024 * 1024);
  const belay = await hostOf(side);
  const cwd = join(side.onlyThere, name);
  for (const kind of KINDS) {
    const { id } = await belay.run(kind, `exec: echo ${kind} >> a.txt; printf 'a\\0' > '${kind} é.bin'`, { cwd });
    const { sets } = await belay.call('changes.get', { id, fresh: true });
    const files = [
      { path: 'a.txt', additions: 1, deletions: 0 },
      { path: `${kind} é.bin`, kind: 'added', binary: true },
    ];
    expect(sets).toMatchObject([{ problem: null, files }]);
    expect(await belay.call('changes.diff', { id, turn: 1, path: 'a.txt' })).toContain(`\n+${kind}\n`);
    expect(await belay.call('changes.checkpoints', { id })).toMatchObject([
      { leftOut: ['large'] },
      { restorable: true },
    ]);
    const next = await belay.call('runs.handOff', { id, provider: PUPPET, prompt: 'say: mine' });
    expect(await belay.settle(next.id)).toMatchObject({ target: kind, cwd, answer: 'mine' });
    expect((await belay.events(next.id))[0]).toMatchObject({ text: expect.stringContaining('- modified a.txt') });
  }
  const cut = await belay.start('ssh', 'exec: touch begun\nhang:', { cwd });
  await expect.poll(() => existsSync(join(project, 'begun'))).toBe(true);
  side.relay.cut();
  await belay.settle(cut.id);
  const { sets } = await belay.call('changes.get', { id: cut.id });
  expect(sets[0]?.problem).toContain('The connection to ssh was lost');
  expect(git('count-objects')).toMatch(/^3 objects/);
  await belay.host.stop();
  await expectNothingLeft(side);
});

/** A repository that only the far side of SSH sees at `cwd`. The test sees it at `project`. */
async function farRepository(files: Record<string, string>, commands?: object) {
  const side = await useFarSide();
  const [project, cwd] = [join(side.itsFiles, "it's"), join(side.onlyThere, "it's")];
  side.world.write(join(project, 'a.txt'), '');
  const repository = makeRepository({ ...side.world, project }, { 'a.txt': TEN_LINES, ...files });
  setTargets(side.world, { ssh: { ...side.target, projects: commands && { [cwd]: commands } } });
  return { ...side, ...repository, side, project, cwd, belay: await hostOf(side) };
}

describe.runIf(process.platform === 'linux')('over SSH', () => {
  test('a worktree is furnished, set up, checked, ruled, applied, pushed, archived and restored', async () => {
    const commands = {
      setup: 'echo $BELAY_PORT > port.log; ! mkdir -p ~/escaped',
      check: 'grep -q new a.txt && ! mkdir -p ~/escaped',
    };
    const ignores = { '.gitignore': '.env\nlink\n*.log\nnode_modules\n', '.worktreeinclude': '.env\nlink\n' };
    const packages = { 'package.json': '{}', 'package-lock.json': '{}' };
    const { world, side, belay, cwd, project, write, read, git, branches } = await farRepository(
      { ...ignores, ...packages },
      commands,
    );
    write('.env', 'SECRET=1');
    write('node_modules/.bin/tool', 'tool');
    symlinkSync(join(cwd, '.env'), join(project, 'link'));
    const scope = { kind: 'project', folder: cwd, target: 'ssh' } as const;
    await belay.call('rules.save', {
      draft: { effect: 'deny', scope, match: { kind: 'prefix', prefix: 'touch' }, expiresAt: null },
    });

    const request = { cwd, isolation: 'worktree', check: true, keepOpen: true };
    const { id } = await belay.start('ssh', 'exec: echo new >> a.txt\nrun: touch denied\nsay: done', request);
    const { worktree, ...run } = await belay.settle(id);
    expect(run).toMatchObject({ status: 'idle', check: { status: 'passed' }, denied: ['touch denied'] });
    const path = worktree?.path ?? '';
    expect(worktree).toMatchObject({ target: 'ssh', project: cwd, setup: { status: 'done' } });
    expect(path).toContain(join(world.home, '.belay-kept', 'ssh-'));
    expect(readFileSync(join(path, 'port.log'), 'utf8')).toBe(`${worktree?.port}\n`);
    expect(readlinkSync(join(path, 'link'))).toBe('.env');
    expect(readdirSync(join(path, 'node_modules'), { recursive: true })).toEqual(['.bin', '.bin/tool']);
    expect(read('a.txt')).toBe(TEN_LINES);
    expect((await belay.call('diffs.text', { id, turn: 1 })).text).toContain('+new');

    const [set] = (await belay.call('changes.get', { id, fresh: true })).sets;
    expect(set).toMatchObject({ files: [{ path: 'a.txt' }], ignored: [], problem: null });
    expect(await belay.call('worktrees.apply', { id, tree: set?.tree ?? '' })).toEqual({ conflicts: [] });
    expect(read('a.txt')).toBe(`${TEN_LINES}new\n`);

    git('init', '--quiet', '--bare', world.outside);
    git('remote', 'add', 'origin', world.outside);
    world.write(join(world.home, '.gitconfig'), '[user]\nname = Far\nemail = far@example.com\n');
    const { version } = await belay.call('landing.plan', { id, act: 'push' });
    await belay.call('landing.push', { id, version, message: 'Add a line' });
    expect(git('-C', world.outside, 'log', '-1', '--format=%an: %s', worktree?.branch ?? '')).toBe('Far: Add a line');

    world.write(join(path, 'later'), 'kept');
    await belay.call('worktrees.discard', { confirmed: true, id });
    expect([existsSync(path), branches()]).toEqual([false, ['main']]);
    await belay.host.stop();
    const again = await hostOf(side);
    await again.call('worktrees.restore', { id });
    expect(readFileSync(join(path, 'later'), 'utf8')).toBe('kept');
    await again.call('worktrees.discard', { confirmed: true, id, forGood: true });
    await again.call('landing.removeRun', { id });
    const kept = () => readdirSync(join(world.home, '.belay-kept'), { recursive: true, withFileTypes: true });
    await expect.poll(() => kept().filter((entry) => !entry.isDirectory())).toEqual([]);
    await again.host.stop();
    await expectNothingLeft(side);
  });

  test('undo gives back the very bytes, names and modes, and all or none of them when the connection is cut', async () => {
    const big = `${'%s \\n\r\n'.repeat(9000)}`;
    const { world, belay, cwd, project, relay, write, read, git } = await farRepository({
      big,
      '-n\n': '100%\\0',
      'dir/c': 'c',
    });
    git('config', 'core.autocrlf', 'input');
    chmodSync(write('a.txt', 'mine\r\n'), 0o640);
    symlinkSync('a.txt', join(project, 'link'));
    const script = String.raw`echo more >> a.txt; rm -r big link dir ./-n*; echo file > dir; mkdir new; echo x > "new/$(printf '\377')"`;
    const { id } = await belay.run('ssh', `exec: ${script}`, { cwd });
    const names = () => readdirSync(project).sort();
    const after = names();
    expect(await belay.call('undo.apply', { id })).toMatchObject({ applied: true, conflicts: [] });
    expect(names()).toEqual(['-n\n', '.git', 'a.txt', 'big', 'dir', 'link']);
    expect(['a.txt', 'big', '-n\n', 'dir/c'].map(read)).toEqual(['mine\r\n', big, '100%\\0', 'c']);
    expect(readlinkSync(join(project, 'link'))).toBe('a.txt');
    expect(['a.txt', 'big', 'dir/c'].map((name) => statSync(join(project, name)).mode & 0o777)).toEqual([
      0o640, 0o644, 0o644,
    ]);
    await belay.call('undo.redo', { id });
    expect([names(), read('a.txt'), read('dir')]).toEqual([after, 'mine\r\nmore\n', 'file\n']);

    await belay.send(id, 'exec: for n in $(seq 100 300); do echo $n > new/$n; done');
    const count = () => readdirSync(join(project, 'new')).length;
    const undoing = belay.call('undo.apply', { id });
    await expect.poll(count, { interval: 5 }).toBeLessThan(200);
    relay.cut();
    await expect(undoing).rejects.toThrow(/connection to ssh was lost.*put back/);
    await expect.poll(() => leftOnTarget(world)).toEqual([]);
    expect([count(), names()]).toEqual([202, after]);
  });

  test("a project's file and level count there, and a check asks where there is no sandbox", async () => {
    const { world, side, belay, cwd, write } = await farRepository({ 'belay.json': '{"check":"test -f made"}' });
    const place = { cwd, target: 'ssh' };
    const commands = { check: 'test -f made' };
    expect(await belay.call('scripts.get', place)).toMatchObject({ scripts: {}, proposal: { commands } });
    await expect(belay.call('scripts.accept', { ...place, commands: { check: 'true' }, files: [] })).rejects.toThrow(
      'has changed',
    );
    await belay.call('scripts.accept', { ...place, commands, files: [] });
    expect((await belay.call('settings.get')).values.projects).toEqual({});
    write('belay.json', '{"check":"false"}');
    world.write(join(world.bin, 'bwrap'), '#!/bin/sh\necho "bwrap: No permissions" >&2; exit 1\n', 0o755);
    const { id } = await belay.start('ssh', 'exec: touch made\nsay: ok', { cwd, check: true, isolation: 'worktree' });
    expect((await belay.decide(id, { verdict: 'allow' })).request).toMatchObject({
      command: commands.check,
      outsideSandbox: true,
      note: expect.stringContaining('does not work on ssh: bwrap: No permissions'),
    });
    const { check, worktree } = await belay.settle(id);
    expect(check?.status).toBe('passed');

    rmSync(worktree?.path ?? '', { recursive: true });
    const gone = 'was deleted outside Belay';
    await expect(belay.call('runs.send', { id, prompt: 'say: more' })).rejects.toThrow(gone);
    await expect(belay.call('runs.handOff', { id, provider: PUPPET })).rejects.toThrow(gone);

    const access = { sandbox: 'danger-full-access', approvals: 'auto' };
    const giveLevel = (name: string) =>
      belay.call('settings.update', { targets: { ssh: { ...side.target, projects: { [name]: { access } } } } });
    symlinkSync(cwd, join(world.home, 'link'));
    await giveLevel('~/link');
    await expect(belay.start('ssh', 'say: x', { cwd })).rejects.toThrow(`rename "~/link" to "${cwd}"`);
    await giveLevel(cwd);
    expect((await belay.run('ssh', 'say: x', { cwd: '~/link' })).options.access).toEqual(access);
    expect((await belay.run('ssh', 'say: x', { cwd: world.outside })).options.access.approvals).toBe('ask');
    const levelOn = async (target?: string) => (await belay.call('access.ofFolder', { cwd, target })).level;
    expect([await levelOn('ssh'), await levelOn()]).toEqual([access, null]);
  });

  test('a check fails by its own status, and one that loses its connection fails the run', async () => {
    const { world, belay, cwd, project, relay } = await farRepository({});
    await expect(belay.start('ssh', 'say: x', { cwd, check: true })).rejects.toThrow(/under targets\.ssh\.projects/);
    const free = { cwd, sandbox: 'danger-full-access', approvals: 'auto', maxAttempts: 1 };
    expect(await belay.run('ssh', 'exec: touch one\nsay: ok', { ...free, check: 'exit 255' })).toMatchObject({
      error: { kind: 'check' },
      check: { status: 'failed', exitCode: 255 },
    });
    const { id } = await belay.start('ssh', 'exec: touch two\nsay: ok', { ...free, check: 'touch begun; sleep 600' });
    await expect.poll(() => existsSync(join(project, 'begun'))).toBe(true);
    relay.cut();
    expect(await belay.settle(id)).toMatchObject({
      status: 'failed',
      error: { kind: 'network', message: expect.stringContaining('connection to ssh was lost') },
    });
    await expect.poll(() => leftOnTarget(world)).toEqual([]);
  });
});
