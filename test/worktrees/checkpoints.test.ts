import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, rmSync, statSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { expect, test } from 'vitest';
import type { CheckpointSummary } from '../../src/shared/changes.ts';
import { puppetHost, puppetWorld } from '../host/puppet-host.ts';
import type { World } from '../support/world.ts';
import { addSubmodule, makeRepository } from './repository.ts';
import { repositoryHost } from './support.ts';

/** Each file of a checkpoint as "mode path content", read from the data folder alone. */
function filesOf(world: World, { projectId, tree }: CheckpointSummary) {
  const bare = world.folder('bare');
  execFileSync('git', ['init', '--quiet', '--bare', bare], { env: world.env });
  const env = { ...world.env, GIT_OBJECT_DIRECTORY: join(world.dataFolder, 'checkpoints', String(projectId)) };
  const git = (...args: string[]) => execFileSync('git', args, { cwd: bare, env, encoding: 'latin1', stdio: 'pipe' });
  const entries = git('ls-tree', '-r', tree).trimEnd().split('\n');
  return entries
    .map((entry) => entry.split(/\s/))
    .map(([mode, , id = '', path]) => `${mode} ${path} ${git('cat-file', 'blob', id)}`);
}

test('checkpoints outlast a restart and the repository, and go with their run or with age', async () => {
  const host = await repositoryHost({ 'a.txt': 'a', 'run.sh': 'r' }, { trustedFolders: ['~/project'] });
  const { world } = host;
  host.write('mine.txt', 'm');
  const first = await host.run("exec: rm a.txt; chmod +x run.sh; ln -s run.sh link; printf 'a\\0\\377' > b.bin");
  const second = await host.isolated('exec: printf w > work.txt');
  const scope = { kind: 'project', folder: world.project } as const;
  const draft = { effect: 'deny', match: { kind: 'exact', command: 'x' }, scope, expiresAt: null } as const;
  await host.call('rules.save', { draft });
  expect(await host.call('projects.list')).toEqual([
    { id: 1, folder: world.project, trusted: true, scripts: {}, ruleIds: [1], worktrees: [second.cwd] },
  ]);
  await host.call('worktrees.discard', { id: second.id, confirmed: true });
  await host.host.stop();
  rmSync(join(world.project, '.git'), { recursive: true });

  const again = await puppetHost(world);
  const ofFirst = await again.call('changes.checkpoints', { id: first.id });
  const ofSecond = await again.call('changes.checkpoints', { id: second.id });
  expect(ofFirst).toMatchObject(['before', 'after'].map((moment) => ({ turn: 1, moment, restorable: true })));
  const inWorktree = [
    ['100644 a.txt a', '100644 run.sh r'],
    ['100644 a.txt a', '100644 run.sh r', '100644 work.txt w'],
  ];
  expect([...ofFirst, ...ofSecond].map((each) => filesOf(world, each))).toEqual([
    ['100644 a.txt a', '100644 mine.txt m', '100644 run.sh r'],
    ['100644 b.bin a\0\xff', '120000 link run.sh', '100644 mine.txt m', '100755 run.sh r'],
    ...inWorktree,
  ]);

  await again.call('history.delete', { id: (await again.call('history.get', { runId: first.id })).id });
  await again.host.stop();
  for (const each of ofFirst) expect(() => filesOf(world, each)).toThrow();
  expect(ofSecond.map((each) => filesOf(world, each))).toEqual(inWorktree);

  const database = new DatabaseSync(join(world.dataFolder, 'belay.db'));
  database.exec('UPDATE checkpoints SET taken_at = taken_at - 31 * 24 * 3600000');
  database.close();
  const later = await puppetHost(world);
  await expect.poll(() => readdirSync(join(world.dataFolder, 'checkpoints'))).toEqual([]);
  expect(await later.call('changes.checkpoints', { id: second.id })).toEqual([]);
  expect((await later.call('changes.get', { id: second.id })).sets[0]?.files).toMatchObject([{ path: 'work.txt' }]);
});

test('over the limit of size the oldest checkpoints go, and the others stay whole', async () => {
  const host = await repositoryHost({});
  const { world } = host;
  const { id } = await host.run('exec: printf 1 > a\nsay: done');
  await host.send(id, 'exec: printf 2 > b');
  const checkpoints = await host.call('changes.checkpoints', { id });
  expect(checkpoints.map(({ restorable }) => restorable)).toEqual([true, true, true, true]);
  await host.host.stop();
  const ballast = world.write(join(world.dataFolder, 'checkpoints', '1', 'pack', 'ballast.pack'), '');
  truncateSync(ballast, 2 * 1024 ** 3);
  const again = await puppetHost(world);
  await expect.poll(() => existsSync(ballast)).toBe(false);
  const left = await again.call('changes.checkpoints', { id });
  await again.host.stop();
  expect(left.map((each) => [each.turn, ...filesOf(world, each)])).toEqual([
    [2, '100644 a 1'],
    [2, '100644 a 1', '100644 b 2'],
  ]);
});

test('work is listed in a submodule, in any other inner repository, and in a file that Git is told not to watch', async () => {
  const host = await repositoryHost({ 'local.cfg': 'x\n', '.gitignore': 'apart/\n' });
  addSubmodule(host.world, 'vendor/lib');
  host.git('update-index', '--skip-worktree', 'local.cfg');
  host.git('init', '-q', 'vendor/lib/deep');
  host.write('vendor/lib/deep/mine.txt', 'mine\n');
  host.write('vendor/lib/two.c', 'mine\n');
  host.git('init', '-q', 'apart');
  const { id } = await host.run(
    `exec: touch apart/a; echo y >> local.cfg; git init -q fresh; echo f > fresh/f; cd vendor/lib; rm one.c; echo more >> deep/mine.txt`,
  );
  expect(await host.listed(id)).toEqual([
    ...['1 added apart/a', '1 added fresh/f', '1 modified local.cfg'],
    ...['1 modified vendor/lib/deep/mine.txt', '1 deleted vendor/lib/one.c'],
  ]);
  const diff = await host.call('changes.diff', { id, turn: 1, path: 'vendor/lib/deep/mine.txt' });
  expect(diff).toBe('@@ -1 +1,2 @@\n mine\n+more\n');
  const [before] = await host.call('changes.checkpoints', { id });
  expect(before && filesOf(host.world, before)).toContain('100644 vendor/lib/one.c one\n');
});

test('a file that a turn has Git ignore is not listed as deleted', async () => {
  const host = await repositoryHost();
  host.write('.env', 'mine\n');
  host.write('notes/a', 'mine\n');
  const { id } = await host.run('exec: echo .env > .gitignore; mv notes moved; ln -s moved notes');
  expect(await host.listed(id)).toEqual(['1 added .gitignore', '1 renamed moved/a', '1 added notes']);
});

test('a large untracked file is never read, yet listed when it changes, and an idle turn only asks for the status', async () => {
  const world = puppetWorld();
  const { write, git } = makeRepository(world);
  const real = execFileSync('sh', ['-c', 'command -v git'], { env: world.env, encoding: 'utf8' }).trim();
  const calls = join(world.root, 'calls');
  const note = `for word; do case $word in -* | *=*) ;; *) echo "$word" >> ${calls}; break ;; esac; done`;
  world.write(join(world.bin, 'git'), `#!/bin/sh\n${note}\nexec ${real} "$@"\n`, 0o755);
  for (const name of ['big', 'gone', 'grown']) truncateSync(write(name, ''), 200 * 1024 * 1024);
  const host = await puppetHost(world);
  const { id } = await host.run('say: one', { keepOpen: true });
  const checkpoints = () => host.call('changes.checkpoints', { id });
  expect((await checkpoints())[1]).toMatchObject({
    tree: git('rev-parse', 'HEAD^{tree}'),
    leftOut: ['big', 'gone', 'grown'],
  });
  rmSync(calls);
  await host.send(id, 'say: two');
  await checkpoints();
  expect(readFileSync(calls, 'utf8')).toBe('status\nstatus\n');

  await host.send(
    id,
    'exec: rm gone; echo x >> grown; echo big > .gitignore; dd if=/dev/zero of=new bs=1 count=0 seek=9999999',
  );
  const { sets } = await host.call('changes.get', { id });
  expect(sets[2]?.files.map(({ kind, path }) => `${kind} ${path}`)).toEqual([
    ...['added .gitignore', 'deleted gone', 'modified grown', 'added new'],
  ]);
});

test('a worktree of many files has them all, and its index is refreshed once its second is over', async () => {
  const names = Array.from({ length: 150 }, (_, index) => `f${index}.txt`);
  const { isolated, listed } = await repositoryHost(Object.fromEntries(names.map((name) => [name, name])));
  const { id, cwd, worktree } = await isolated('exec: printf c > f0.txt; sleep 1.1');
  expect(await listed(id)).toEqual(['0 modified f0.txt']);
  expect(names.slice(1).map((name) => readFileSync(join(cwd, name), 'utf8'))).toEqual(names.slice(1));
  const secondOf = (path: string) => Math.floor(statSync(path).mtimeMs / 1000);
  const newest = Math.max(...names.slice(1).map((name) => secondOf(join(cwd, name))));
  expect(secondOf(join(worktree?.gitDir ?? '', 'index'))).toBeGreaterThan(newest);
});

test.each([
  ['a split index', ['core.splitIndex', 'true']],
  ['the settings for many files', ['feature.manyFiles', 'true']],
])('a repository with %s has its changes read, also in a worktree, and stays whole', async (_, setting) => {
  const { git, run, isolated, listed } = await repositoryHost({ 'a.txt': 'a', 'b.txt': 'b' });
  git('config', ...setting);
  git('read-tree', '--reset', '-u', 'HEAD');
  const edit = 'exec: printf c > a.txt; git add a.txt';
  const [own, apart] = await Promise.all([run(edit), isolated(edit)]);
  expect([await listed(own.id), await listed(apart.id)]).toEqual([['1 modified a.txt'], ['0 modified a.txt']]);
  for (const { cwd } of [own, apart]) expect(git('-C', cwd, 'status', '--short')).toBe('M  a.txt');
});
