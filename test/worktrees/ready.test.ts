import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, realpathSync, statSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { addSubmodule, TEN_LINES } from './repository.ts';
import { repositoryHost } from './support.ts';

const LOCK = JSON.stringify({ packages: { '': {}, 'node_modules/dep': { version: '1.0.0' } } });
const read = (...path: string[]) => readFileSync(join(...path), 'utf8');

async function nodeProject() {
  const host = await repositoryHost({
    '.gitignore': 'node_modules/\n.env*\n*.log\n',
    'package.json': JSON.stringify({ scripts: { test: 'node test.js', dev: 'node .' } }),
    'package-lock.json': LOCK,
  });
  host.write('.env', 'COLOUR=blue\n');
  host.write('debug.log', '');
  host.write('node_modules/.package-lock.json', LOCK);
  host.write('node_modules/dep/index.js', 'original');
  return host;
}

test('one click makes worktrees that have the files, the packages and ports of their own', async () => {
  const host = await nodeProject();
  const { project: cwd, outside } = host.world;
  symlinkSync(join(cwd, 'node_modules/dep'), join(cwd, 'node_modules/alias'));
  const { proposal } = await host.call('scripts.get', { cwd });
  const commands = { setup: 'npm ci', run: 'npm run dev', check: 'npm test' };
  expect(proposal).toEqual({ source: 'files', commands, files: ['.env'] });
  await expect(host.call('scripts.accept', { cwd, commands, files: [] })).rejects.toThrow(/has changed/);
  expect((await host.call('scripts.accept', { cwd, commands, files: ['.env'] })).proposal).toBeNull();

  const prompt = 'exec: echo changed > node_modules/alias/index.js; echo $BELAY_PORT';
  const [one, two] = await Promise.all([host.isolated(prompt), host.isolated('say: x')]);
  expect([one.warnings, one.worktree?.setup?.status]).toEqual([[], 'done']);
  expect(one.answer).toBe(String(one.worktree?.port));
  expect(Math.abs((one.worktree?.port ?? 0) - (two.worktree?.port ?? 0))).toBeGreaterThanOrEqual(10);
  expect([read(two.cwd, '.env'), existsSync(join(two.cwd, 'debug.log'))]).toEqual(['COLOUR=blue\n', false]);
  expect([one.cwd, two.cwd, cwd].map((top) => read(top, 'node_modules/dep/index.js'))).toEqual([
    'changed\n',
    'original',
    'original',
  ]);
  expect(statSync(join(two.cwd, 'node_modules/dep/index.js')).nlink).toBe(1);
  expect(realpathSync(join(two.cwd, 'node_modules/alias'))).toBe(join(two.cwd, 'node_modules/dep'));
  expect((await host.review(two.id)).sets[0]).toMatchObject({ files: [], ignored: [] });
  const child = await host.isolated('say: x', { cwd: one.cwd });
  expect(read(child.cwd, 'node_modules/dep/index.js')).toBe('original');

  await host.call('settings.update', { projects: {} });
  host.write('.worktreeinclude', '\ufeff# Secrets\r\n.env*\r\n');
  symlinkSync(outside, join(cwd, '.env.elsewhere'));
  host.write('node_modules/.package-lock.json', LOCK.replace('1.0.0', '0.9.0'));
  const outdated = await host.isolated('say: x');
  expect(['node_modules', '.env.elsewhere', '.env'].map((name) => existsSync(join(outdated.cwd, name)))).toEqual([
    false,
    false,
    true,
  ]);
  expect(outdated.warnings).toEqual([expect.stringMatching(/leads out.*\.env\.elsewhere/)]);
});

test('belay.json counts as accepted; its set-up is confined but has the network, and can be retried', async () => {
  const server = createServer((_, response) => response.end('fetched')).listen(0, '127.0.0.1');
  onTestFinished(() => void server.close());
  await once(server, 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const script = `echo x > "$HOME/escaped"; git branch mine; node -e "fetch('${url}').then(r => r.text()).then(console.log)" > got.log; test -e fixed.log`;
  const host = await repositoryHost({ 'setup.sh': script, '.gitignore': '*.log\n' });
  const cwd = host.world.project;
  host.write('belay.json', '{ "setup": "sh setup.sh", /* ignored */ "access": {} }');
  const early = await host.isolated('say: x');
  expect([early.warnings, existsSync(join(early.cwd, 'got.log'))]).toEqual([
    [expect.stringMatching(/not count yet/)],
    false,
  ]);

  await host.call('scripts.accept', { cwd, commands: { setup: 'sh setup.sh' }, files: [] });
  host.write('belay.json', '{ "setup": "touch other.log" }');
  const run = await host.isolated('exec: cat got.log; touch fixed.log');
  expect(run).toMatchObject({ answer: 'fetched', worktree: { setup: { status: 'failed' } } });
  expect(run.warnings).toEqual([
    expect.stringMatching(/last accepted/),
    expect.stringMatching(/set-up failed.*code 1/),
  ]);
  expect([existsSync(join(host.world.home, 'escaped')), host.branches().includes('mine')]).toEqual([false, false]);
  const again = await host.call('scripts.setUpAgain', { id: run.id });
  expect([again.status, again.worktree?.setup?.status, again.warnings.length]).toEqual(['succeeded', 'done', 1]);
});

test('what a set-up installed or made goes with the worktree unasked, until an agent changes it', async () => {
  const host = await repositoryHost({ '.gitignore': 'node_modules/\ndata/\n*.log\n' });
  const setup = 'mkdir -p web/node_modules data; touch a.log b.log web/node_modules/x; cd data; touch $(seq 30)';
  await host.call('settings.update', { projects: { [host.world.project]: { setup } } });
  const { id } = await host.isolated('exec: echo mine > b.log; touch c.log web/node_modules/y; echo ok');
  const ignored = async () => (await host.review(id)).sets[0]?.ignored;
  expect(await ignored()).toEqual(['b.log', 'c.log', 'data/']);
  await host.call('scripts.setUpAgain', { id });
  expect(await ignored()).toEqual(['b.log', 'c.log', 'data/']);
});

test('hooks in an ignored folder, as Husky keeps them, come along and run at a commit', async () => {
  const host = await repositoryHost({ '.husky/pre-commit': 'echo lint failed; exit 1' });
  host.write('.husky/_/.gitignore', '*');
  host.world.write(join(host.world.project, '.husky/_/pre-commit'), '#!/bin/sh\nsh .husky/pre-commit\n', 0o755);
  host.world.write(join(host.world.home, '.gitconfig'), '[user]\nname = Ada\nemail = ada@example.com\n');
  host.git('config', 'core.hooksPath', '.husky/_');
  const { id, warnings } = await host.isolated('exec: echo x > new.txt; echo ok');
  expect([warnings, (await host.review(id)).sets[0]?.ignored, await host.listed(id)]).toEqual([
    [],
    [],
    ['0 added new.txt'],
  ]);
  const { version, hooks } = await host.call('landing.plan', { id, act: 'commit' });
  expect(hooks).toMatchObject([{ event: 'pre-commit', isInWorktree: true }]);
  await expect(host.call('landing.commit', { id, version, message: 'Add' })).rejects.toThrow('lint failed');
});

test("outside the sandbox, a set-up asks first on any commit but the checkout's, and Stop ends it", async () => {
  const host = await repositoryHost();
  host.git('branch', 'older');
  host.git('commit', '--allow-empty', '-qm', 'Newer');
  const setup = 'echo begun; test -e "$HOME/once" && sleep 600; touch "$HOME/once"';
  await host.call('settings.update', { projects: { [host.world.project]: { setup, confineSetup: false } } });
  expect((await host.isolated('say: x')).worktree?.setup?.status).toBe('done');
  const { id } = await host.start('say: x', { isolation: 'worktree', base: 'older' });
  expect((await host.decide(id, { verdict: 'allow' })).request).toMatchObject({ command: setup, outsideSandbox: true });
  await host.waitForEvent(id, ({ type }) => type === 'tool-output');
  expect(await host.call('runs.stop', { id })).toMatchObject({
    status: 'cancelled',
    worktree: { baseBranch: 'older', base: host.git('rev-parse', 'older'), setup: { status: 'pending' } },
    messages: [{ state: 'unsent' }],
  });
});

test('uncommitted work comes along, and a queued run moves to a worktree', async () => {
  const host = await repositoryHost();
  await expect(host.isolated('say: x', { base: 'absent' })).rejects.toThrow(/no branch or commit "absent"/);
  await expect(host.start('say: x', { base: 'main' })).rejects.toThrow(/isolation/);
  host.write('a.txt', `mine\n${TEN_LINES}`);
  host.write('new.txt', 'new\n');
  const run = await host.isolated('exec: cat new.txt >> a.txt', { uncommitted: true });
  expect([await host.listed(run.id), host.git('status', '-s')]).toEqual([['0 modified a.txt'], ' M a.txt\n?? new.txt']);
  expect(await host.apply(run.id)).toEqual({ conflicts: [] });
  expect(host.read('a.txt')).toBe(`mine\n${TEN_LINES}new\n`);

  const holder = await host.start('hang:');
  const { id } = await host.start('exec: pwd');
  await host.call('scripts.moveToWorktree', { id });
  const moved = await host.settle(id);
  expect([moved.answer, moved.worktree?.state]).toEqual([moved.worktree?.path, 'open']);
  await expect(host.call('scripts.moveToWorktree', { id: holder.id })).rejects.toThrow(/cannot move/);
});

test('submodules, LFS and git-crypt are checked out, and edits to their true content are applied', async () => {
  const host = await repositoryHost();
  const { world } = host;
  host.git('lfs', 'install', '--local', '--skip-repo');
  execFileSync('git-crypt', ['init'], { cwd: world.project, env: world.env, stdio: 'ignore' });
  host.write('.gitattributes', '*.big filter=lfs -text\n*.secret filter=git-crypt\n');
  for (const name of ['a.big', 'b.big', 'a.secret']) host.write(name, TEN_LINES);
  host.git('add', '.');
  host.git('commit', '-qm', 'Filtered');
  addSubmodule(world, 'vendor/lib');
  host.write('b.secret', 'uncommitted\n');

  const run = await host.isolated('exec: git status -s; cat b.secret vendor/lib/one.c', { uncommitted: true });
  expect([run.warnings, run.answer, await host.listed(run.id)]).toEqual([[], 'uncommitted\none', []]);
  expect(host.git('show', `${run.worktree?.base}:b.secret`)).toContain('GITCRYPT');
  await host.send(run.id, 'exec: echo more >> a.big; echo more >> a.secret; rm b.big');
  host.write('a.secret', `mine\n${TEN_LINES}`);
  expect(await host.apply(run.id)).toEqual({ conflicts: [] });
  expect([host.read('a.big'), host.read('a.secret')]).toEqual([`${TEN_LINES}more\n`, `mine\n${TEN_LINES}more\n`]);
  expect(host.git('status', '-s')).toBe(' M a.big\n M a.secret\n D b.big\n?? b.secret');
});
