import { existsSync, readdirSync, readFileSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { puppetHost, puppetWorld } from '../host/puppet-host.ts';
import { serve } from '../support/belay.ts';
import { PUPPET } from '../support/fixtures/puppet.ts';
import { makeRepository, TEN_LINES } from './repository.ts';
import { repositoryHost } from './support.ts';

test("lists every kind of change, without the user's own and without touching the repository", async () => {
  const files = { 'a.txt': TEN_LINES, 'old.txt': 'one\ntwo\nthree\n', 'gone.txt': 'x\n', link: 'y\n', 'run.sh': 'z\n' };
  const host = await repositoryHost({ ...files, '.gitignore': '*.log\n' });
  host.write('a.txt', TEN_LINES.replace('line 1\n', 'mine\n'));
  host.write('staged.txt', 'mine\n');
  host.git('add', 'staged.txt');
  host.write('untracked.txt', 'mine\n');
  const gitFolder = join(host.world.project, '.git');
  const state = () => [readFileSync(join(gitFolder, 'index')), readdirSync(gitFolder, { recursive: true }).sort()];
  const before = state();

  const { id, changes } = await host.run(
    `exec: echo theirs >> a.txt; mv old.txt new.txt; rm gone.txt link; ln -s a.txt link; chmod +x run.sh; echo x > x.log
exec: printf 'a\\0b' > image.bin; echo 'diff --git a/x b/x' > 'sp ace é.txt'; echo last > z.txt`,
  );
  expect(await host.listed(id)).toEqual([
    ...['1 modified a.txt', '1 deleted gone.txt', '1 added image.bin', '1 modified link', '1 renamed new.txt'],
    ...['1 modified run.sh', '1 added sp ace é.txt', '1 added z.txt'],
  ]);
  const listed = (await host.review(id)).sets[0]?.files;
  expect(listed).toContainEqual(expect.objectContaining({ path: 'image.bin', binary: true }));
  expect(listed).toContainEqual(expect.objectContaining({ path: 'new.txt', from: 'old.txt' }));
  expect(listed).toContainEqual(expect.objectContaining({ path: 'run.sh', mode: '100644 → 100755' }));
  expect(changes).toEqual({ files: 8, additions: 4, deletions: 2, seen: false });
  const diff = (path: string) => host.call('changes.diff', { id, turn: 1, path });
  expect(await diff('a.txt')).toBe('@@ -8,3 +8,4 @@ line 7\n line 8\n line 9\n line 10\n+theirs\n');
  expect(await diff('z.txt')).toBe('@@ -0,0 +1 @@\n+last\n');
  expect(state()).toEqual(before);
  await host.call('changes.checkpoints', { id });
  expect(readdirSync(join(host.world.dataFolder, 'scratch')).filter((name) => name.startsWith('scope-'))).toEqual([]);
});

test('a turn is frozen when it ends, however it ends, and edits between turns are not blamed on it', async () => {
  const host = await repositoryHost();
  const { id } = await host.run(
    'exec: echo one > first.txt; git add .; git -c user.name=A -c user.email=a@b commit -m x',
  );
  host.write('between.txt', 'mine\n');
  host.write('first.txt', 'one\nmine\n');
  expect(await host.listed(id)).toEqual(['1 added first.txt']);

  await host.call('runs.send', { id, prompt: 'exec: echo two >> first.txt\nhang:' });
  await expect.poll(() => host.listed(id)).toEqual(['1 added first.txt', '2 modified first.txt']);
  await host.call('runs.stop', { id });
  await host.settle(id);
  host.write('after.txt', 'mine\n');
  expect(await host.listed(id)).toEqual(['1 added first.txt', '2 modified first.txt']);
  expect(await host.call('changes.diff', { id, turn: 2, path: 'first.txt' })).toContain(' mine\n+two\n');
  expect((await host.review(id)).sets.map(({ problem }) => problem)).toEqual([null, null]);
});

test('a run in a subfolder is not blamed for its neighbour, also before the first commit', async () => {
  const host = await repositoryHost({});
  const cwd = host.world.folder('home', 'project', 'one');
  const { id } = await host.run('exec: echo x > mine.txt; echo x > ../theirs.txt', { cwd });
  expect(await host.listed(id)).toEqual(['1 added one/mine.txt']);
});

test('reads a shallow clone with excludes of its own, and a SHA-256 repository', async () => {
  const host = await repositoryHost();
  host.git('commit', '--allow-empty', '-qm', 'Second');
  const [shallow, modern] = [join(host.world.outside, 'shallow'), join(host.world.outside, 'modern')];
  host.git('clone', '-q', '--depth=1', `file://${host.world.project}`, shallow);
  host.world.write(join(shallow, '.git', 'info', 'exclude'), 'hidden\n');
  host.git('init', '-q', '--object-format=sha256', modern);
  host.git('-C', modern, 'commit', '--allow-empty', '-qm', 'Start');
  for (const cwd of [shallow, modern]) {
    const { id } = await host.isolated(`exec: touch new${cwd === shallow ? ' hidden' : ''}`, { cwd });
    expect([await host.listed(id), await host.apply(id)]).toEqual([['0 added new'], { conflicts: [] }]);
    expect(host.git('-C', cwd, 'status', '-s')).toBe('?? new');
  }
});

test('caps a large diff at a line, and stores no credential', async () => {
  const host = await repositoryHost();
  const token = `ghp_${'a1B2'.repeat(9)}`;
  const body = 'MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7VJTUt9Us8cKj';
  const key = ['BEGIN', 'END'].map((edge) => `-----${edge} PRIVATE KEY-----`).join(`\n${body}\n${body}\n`);
  const source = host.world.write(join(host.world.outside, 'keys'), `token = ${token}\n${key}\nlast\n`);
  const { id } = await host.run(`exec: seq 200000 > big.txt; cp ${source} keys.txt`);
  expect((await host.review(id)).sets[0]?.files).toMatchObject([{ additions: 200_000, cut: true }, { cut: false }]);
  expect(await host.call('changes.diff', { id, turn: 1, path: 'big.txt' })).toMatch(
    /^@@.*\n\+1\n[\s\S]{200000,270000}\d\n$/,
  );
  const keys = await host.call('changes.diff', { id, turn: 1, path: 'keys.txt' });
  expect(keys).toContain('+last');
  expect([keys.includes(token), keys.includes(body)]).toEqual([false, false]);
});

test('starts no git outside a repository, and says so when git fails inside one', async () => {
  const world = puppetWorld();
  const called = join(world.root, 'called');
  world.write(join(world.bin, 'git'), `#!/bin/sh\ntouch ${called}\necho broken >&2\nexit 1\n`, 0o755);
  const host = await puppetHost(world);
  // An empty one is a sandbox's placeholder.
  world.folder('home', 'project', '.git');
  const outside = await host.run('exec: touch x');
  expect(await host.call('changes.get', { id: outside.id })).toEqual({ sets: [], overlaps: [], behind: false });
  expect(existsSync(called)).toBe(false);

  world.write(join(world.project, '.git', 'HEAD'), 'ref: refs/heads/main\n');
  const inside = await host.run('say: hello');
  expect(inside.status).toBe('succeeded');
  expect((await host.call('changes.get', { id: inside.id })).sets[0]?.problem).toMatch(/could not be read.*broken/);
});

test('a turn that a crash cut short does not read as having changed nothing', async () => {
  const world = puppetWorld();
  makeRepository(world);
  const first = await serve(world);
  const { id } = await first.call('runs.start', {
    provider: PUPPET,
    cwd: world.project,
    prompt: 'exec: touch x\nhang:',
  });
  await expect.poll(() => existsSync(join(world.project, 'x'))).toBe(true);
  await first.kill('SIGKILL');
  const { call } = await puppetHost(world);
  expect((await call('changes.get', { id })).sets[0]?.problem).toContain('may be missing');
});

test("starts no program that the repository's configuration names", async () => {
  const host = await repositoryHost({ 'a.txt': TEN_LINES, '.gitattributes': '*.txt filter=p diff=p merge=p\n' });
  const { world } = host;
  const trace = join(world.root, 'trace');
  const script = `#!/bin/sh\necho "$0 $*" >> ${trace}\n`;
  const planted = world.write(join(world.root, 'planted'), script, 0o755);
  const inner = world.folder('home', 'project', 'inner');
  world.write(join(inner, '.gitattributes'), '* filter=inner\n');
  for (const args of [
    ['init', '-q'],
    ['add', '.'],
    ['commit', '-qm', 'x'],
  ])
    host.git('-C', inner, ...args);
  host.git('-c', 'advice.addEmbeddedRepo=false', 'add', '--no-warn-embedded-repo', 'inner');
  host.git('commit', '-qm', 'Embed');
  host.git('-C', inner, 'config', 'filter.inner.clean', planted);
  utimesSync(join(inner, '.gitattributes'), 1, 1);
  for (const hook of ['post-checkout', 'post-index-change', 'reference-transaction', 'pre-commit', 'post-commit']) {
    world.write(join(world.project, '.git', 'hooks', hook), script, 0o755);
  }
  const keys = [
    'core.fsmonitor',
    'diff.external',
    'diff.p.textconv',
    'diff.p.command',
    'merge.p.driver',
    'gpg.program',
  ];
  for (const key of [...keys, 'filter.p.clean', 'filter.p.smudge']) host.git('config', key, planted);
  host.git('config', 'commit.gpgSign', 'true');
  const included = world.write(join(world.root, 'included'), `[filter "p"]\nprocess = ${planted}\n`);
  host.git('config', 'includeIf.onbranch:belay/**.path', included);

  const inPlace = await host.run('exec: sed -i.bak s/10/ten/ a.txt; rm a.txt.bak');
  expect(await host.listed(inPlace.id)).toEqual(['1 modified a.txt']);
  const applied = await host.isolated('exec: echo x > b.txt');
  expect(await host.apply(applied.id)).toEqual({ conflicts: [] });
  const merged = await host.isolated('exec: (echo first; cat a.txt) > c; mv c a.txt');
  await expect(host.call('worktrees.keep', { id: merged.id })).rejects.toThrow(/a\.txt needs a Git filter/);
  // Both sides changed a file that needs a merge driver.
  await expect(host.apply(merged.id)).rejects.toThrow(/Nothing was applied.*a\.txt/);
  host.write('a.txt', TEN_LINES);
  expect(await host.apply(merged.id)).toEqual({ conflicts: [] });
  const kept = await host.isolated('exec: echo x > c.md');
  // The agent points its worktree at another repository.
  writeFileSync(join(kept.cwd, '.git'), `gitdir: ${inner}/.git\n`);
  await host.call('worktrees.keep', { id: kept.id });
  await host.call('worktrees.discard', { id: (await host.isolated('say: x')).id, confirmed: true });
  expect(existsSync(trace) && readFileSync(trace, 'utf8')).toBe(false);

  expect(host.git('ls-tree', '--name-only', kept.worktree?.branch ?? '')).toContain('c.md');
  host.git('status');
  expect(existsSync(trace)).toBe(true);
});

test('work is listed in the repositories under a folder that is none, and in that of an added folder', async () => {
  const world = puppetWorld();
  const [api, web] = [world.folder('home', 'project', 'api'), world.folder('home', 'project', 'apps', 'web')];
  for (const project of [api, web]) makeRepository({ ...world, project }).write('mine.txt', 'mine\n');
  const host = await puppetHost(world);
  const listed = async (id: number) =>
    (await host.call('changes.get', { id })).sets.flatMap(({ files }) => files.map((it) => `${it.kind} ${it.path}`));

  const { id } = await host.run('exec: rm api/a.txt; echo new > apps/web/b.txt');
  expect(await listed(id)).toEqual(['deleted api/a.txt', 'added apps/web/b.txt']);
  expect(await host.call('changes.diff', { id, turn: 1, path: 'apps/web/b.txt' })).toBe('@@ -0,0 +1 @@\n+new\n');
  expect((await host.call('changes.get', { id })).sets[0]?.problem).toMatch(/only changes in its repositories/);

  const added = await host.run('exec: echo more >> mine.txt; rm ../apps/web/b.txt', { cwd: api, addDirs: [web] });
  expect(await listed(added.id)).toEqual(['modified mine.txt', 'deleted ../apps/web/b.txt']);
});

test("Belay starts no program that an agent put in the project's folder on PATH", async () => {
  const world = puppetWorld();
  makeRepository(world);
  world.env.PATH = `${world.folder('home', 'project', 'bin')}:${world.env.PATH}`;
  const called = join(world.root, 'called');
  const planted = world.write(join(world.outside, 'git'), `#!/bin/sh\ntouch ${called}\n`, 0o755);
  const host = await puppetHost(world);
  await host.run(`exec: cp ${planted} bin`);
  const { id } = await host.run('exec: touch x');
  expect((await host.call('changes.get', { id })).sets[0]?.files).toMatchObject([{ path: 'x' }]);
  expect(existsSync(called)).toBe(false);
});
