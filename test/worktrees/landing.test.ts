import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { mcpClient } from '../support/belay.ts';
import { addSubmodule, COMMIT, TEN_LINES } from './repository.ts';
import { repositoryHost } from './support.ts';

test('a file written into a submodule is listed, and neither Apply nor Keep branch deletes it', async () => {
  const host = await repositoryHost();
  addSubmodule(host.world, 'vendor/lib');
  const { id, cwd } = await host.isolated('exec: echo fix > vendor/lib/fix.c; touch b.txt');
  async function expectRefused() {
    expect(await host.listed(id)).toEqual(['0 added b.txt', '0 added vendor/lib/fix.c']);
    await expect(host.apply(id)).rejects.toThrow('vendor/lib/fix.c would be left behind');
    await expect(host.call('worktrees.keep', { id })).rejects.toThrow('vendor/lib/fix.c would be left behind');
    expect([existsSync(join(cwd, 'vendor/lib/fix.c')), host.git('status', '-s')]).toEqual([true, '']);
  }
  await expectRefused();

  const checkOut = 'git -c protocol.file.allow=always submodule -q update --init';
  await host.send(id, `exec: rm vendor/lib/fix.c; ${checkOut}; echo fix > vendor/lib/fix.c`);
  await expectRefused();

  host.git('-C', cwd, 'submodule', '-q', 'deinit', '--force', '--all');
  expect([await host.apply(id), host.git('status', '-s')]).toEqual([{ conflicts: [] }, '?? b.txt']);
});

test.each([
  ['lfs', ['lfs', 'install', '--local']],
  ['git-crypt', ['crypt', 'init']],
])('a file under the %s filter arrives with its true content, or is refused', async (filter, setUp) => {
  const host = await repositoryHost({ '.gitattributes': `*.dat filter=${filter} -text\n` });
  host.git(...setUp);
  host.write('one.dat', 'true one\n');
  host.write('two.dat', 'true two\n');
  host.git('add', '.');
  host.git('commit', '-qm', 'Add');
  const { id, cwd } = await host.isolated('exec: git cat-file blob HEAD:two.dat > one.dat');
  const refused = async (path: string) => {
    await expect(host.apply(id)).rejects.toThrow(`stores ${path},`);
    await expect(host.call('worktrees.keep', { id })).rejects.toThrow(`${path} needs a Git filter`);
    expect(host.git('status', '-s')).toBe('');
  };
  await refused('one.dat');
  await host.send(id, 'exec: mv one.dat copy.txt; echo true one > one.dat');
  await refused('copy.txt');

  await host.send(id, 'exec: rm copy.txt; mv one.dat moved.dat; echo new > new.dat');
  if (filter === 'lfs') host.git('-C', cwd, 'add', 'new.dat');
  if (filter === 'lfs') host.git('-C', cwd, 'commit', '-qm', 'Through the filter');
  expect(await host.apply(id)).toEqual({ conflicts: [] });
  expect(['moved.dat', 'two.dat', 'new.dat'].map(host.read)).toEqual(['true one\n', 'true two\n', 'new\n']);
  expect(host.git('status', '-s')).toBe(' D one.dat\n?? moved.dat\n?? new.dat');
});

test('ignored files are named, and deleted only once a person has agreed to each', async () => {
  const host = await repositoryHost({ '.gitignore': 'lib/\nnode_modules\n', 'src/a.ts': '' });
  const make = 'mkdir src/lib node_modules; touch b.txt src/lib/util.ts; cd node_modules; touch $(seq 30)';
  const { id, cwd } = await host.isolated(`exec: ${make}`);
  const deleting = ['node_modules/', 'src/lib/util.ts'];
  const { tool } = await mcpClient(host.world);
  expect(await tool('wait_for_completion', { id })).toMatchObject({ changedFiles: ['b.txt'], ignoredFiles: deleting });
  await expect(host.call('worktrees.keep', { id })).rejects.toThrow('node_modules/, src/lib/util.ts');
  await expect(host.call('worktrees.keep', { id, deleting: ['node_modules/'] })).rejects.toThrow(
    'ignores src/lib/util.ts,',
  );
  expect([await host.apply(id), host.git('status', '-s')]).toEqual([{ conflicts: [] }, '?? b.txt']);
  expect(existsSync(join(cwd, 'src/lib/util.ts'))).toBe(true);
  await host.call('worktrees.keep', { id, deleting });
  expect(existsSync(cwd)).toBe(false);
  await host.call('worktrees.restore', { id });
  expect(['src/lib/util.ts', 'node_modules'].map((path) => existsSync(join(cwd, path)))).toEqual([true, false]);
});

test('Apply goes to another branch only if that is named, and ends no idle run', async () => {
  const host = await repositoryHost({ 'a.txt': TEN_LINES, 'b.txt': 'b\n' });
  host.git('branch', 'belay');
  const hidden = 'git update-index --assume-unchanged b.txt; echo hidden > b.txt';
  const { id, worktree } = await host.isolated(`exec: echo theirs >> a.txt; ${hidden}\nsay: done`, { keepOpen: true });
  expect(host.branches()).toEqual(['belay', worktree?.branch, 'main']);
  host.git('switch', '-qc', 'hotfix');
  expect((await host.review(id)).checkoutBranch).toBe('hotfix');
  await expect(host.apply(id)).rejects.toThrow('is on hotfix and not on main');
  host.git('switch', '-q', '--detach');
  await expect(host.apply(id, { onto: 'hotfix' })).rejects.toThrow('is on a detached HEAD and not on hotfix');
  host.git('switch', '-q', 'hotfix');
  await expect(host.apply(id, { onto: 'hotfix', tree: 'older' })).rejects.toThrow(/changed since/);
  host.write('a.txt', `${TEN_LINES}mine\n`);
  expect(await host.apply(id, { onto: 'hotfix' })).toEqual({ conflicts: ['a.txt'] });
  expect([await host.statusOf(id), host.git('status', '-s')]).toEqual(['idle', ' M a.txt']);

  host.write('a.txt', TEN_LINES);
  expect(await host.apply(id, { onto: 'hotfix' })).toEqual({ conflicts: [] });
  expect([await host.statusOf(id), host.read('b.txt')]).toEqual(['idle', 'hidden\n']);
});

test('a file that needs a merge driver is not merged as plain text', async () => {
  const host = await repositoryHost({ 'a.txt': TEN_LINES, '.gitattributes': 'a.txt merge=lock\n' });
  host.git('config', 'merge.lock.driver', 'true');
  const { id } = await host.isolated('exec: echo theirs >> a.txt');
  host.write('a.txt', `mine\n${TEN_LINES}`);
  expect([await host.apply(id), host.git('status', '-s')]).toEqual([{ conflicts: ['a.txt'] }, ' M a.txt']);
});

test('after a rebase the base is the merge base, so only its own work is shown and applied', async () => {
  const host = await repositoryHost({ 'a.txt': 'start\n' });
  const first = await host.isolated('exec: echo first > a.txt; touch other.txt');
  const second = await host.isolated(`exec: echo second > a.txt; ${COMMIT}`);
  await host.apply(first.id);
  host.git('add', '.');
  host.git('commit', '-qm', 'First');
  expect(await host.apply(second.id)).toEqual({ conflicts: ['a.txt'] });

  host.git('-C', second.cwd, 'rebase', '-q', '--strategy-option=theirs', 'main');
  expect(await host.listed(second.id)).toEqual(['0 modified a.txt']);
  expect((await host.get(second.id)).worktree?.base).toBe(host.git('rev-parse', 'main'));
  expect(await host.apply(second.id)).toEqual({ conflicts: [] });
  expect([host.read('a.txt'), host.git('status', '-s')]).toEqual(['second\n', ' M a.txt']);
});
