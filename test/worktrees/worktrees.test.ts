import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { connectToHost } from '../../src/client/connection.ts';
import { puppetHost, puppetWorld } from '../host/puppet-host.ts';
import { belay, mcpClient, serve } from '../support/belay.ts';
import { PUPPET } from '../support/fixtures/puppet.ts';
import { makeRepository, TEN_LINES } from './repository.ts';
import { repositoryHost } from './support.ts';

const replace = (from: string, to: string) => `exec: sed 's/^${from}$/${to}/' a.txt > new; mv new a.txt`;

test('refuses what cannot have a worktree, and a request that does not go ahead leaves nothing', async () => {
  const host = await repositoryHost({});
  const { world } = host;
  await expect(host.isolated('say: x', { cwd: world.outside })).rejects.toThrow(/not in a Git repository/);
  await expect(host.isolated('say: x')).rejects.toThrow(/has no commit/);
  host.git('commit', '--allow-empty', '-qm', 'Start');
  const cwd = world.folder('home', 'project', 'new');
  await expect(host.isolated('say: x', { cwd })).rejects.toThrow(/no committed file/);
  await expect(host.isolated('say: x', { instructionsFile: 'absent.md' })).rejects.toThrow();
  const request = { cwd: world.project, prompt: 'say: x' };
  await expect(
    host.call('worktrees.compare', { agents: [{ provider: PUPPET }, { provider: 'absent' }], request }),
  ).rejects.toThrow(/absent/);
  expect((await host.call('runs.list', {})).total).toBe(0);

  const { tool } = await mcpClient(world);
  const wide = { provider: PUPPET, isolation: 'worktree', sandbox: 'danger-full-access' };
  const { id } = await tool('run_agent', { ...request, ...wide });
  await host.decide(id, { verdict: 'deny' });
  expect((await host.settle(id)).worktree?.state).toBe('planned');
  expect([host.branches(), existsSync(join(world.dataFolder, 'worktrees'))]).toEqual([['main'], false]);
});

test('two runs write at once, are warned of a shared file, and both merge into a checkout with its own edits', async () => {
  const host = await repositoryHost({ 'a.txt': TEN_LINES, 'old.txt': 'a\nb\n', 'sub/keep.txt': 'x\n' });
  host.write('a.txt', TEN_LINES.replace('line 5', 'mine'));
  host.write('staged.txt', 'mine\n');
  host.git('add', 'staged.txt');
  expect(await host.call('worktrees.preview', { cwd: host.world.project })).toEqual({ uncommitted: 2 });
  const gate = join(host.world.root, 'gate');
  const isolation = 'worktree';
  const one = await host.start(`${replace('line 1', 'one')}; mv old.txt new.txt\nuntil: ${gate}`, { isolation });
  const cwd = join(host.world.project, 'sub');
  const two = await host.run(`exec: printf 'a\\0b' > x.bin; echo two >> ../a.txt`, { isolation, cwd });
  expect(two.cwd).toBe(join(two.worktree?.path ?? '', 'sub'));
  expect(two.worktree).toMatchObject({
    project: host.world.project,
    base: host.git('rev-parse', 'HEAD'),
    state: 'open',
  });
  expect(two.cwd.startsWith(host.world.dataFolder)).toBe(true);
  await expect.poll(async () => (await host.get(two.id)).worktree?.overlaps).toEqual([one.id]);
  expect((await host.review(one.id)).overlaps).toEqual([{ runId: two.id, paths: ['a.txt'] }]);
  await expect(host.apply(one.id)).rejects.toThrow(/still working/);

  host.world.write(gate, '');
  await host.settle(one.id);
  const index = readFileSync(join(host.world.project, '.git', 'index'));
  expect(await host.apply(one.id)).toEqual({ conflicts: [] });
  expect((await host.get(two.id)).worktree?.overlaps).toEqual([]);
  expect(await host.apply(two.id)).toEqual({ conflicts: [] });
  expect(readFileSync(join(host.world.project, '.git', 'index'))).toEqual(index);
  expect(host.read('a.txt')).toBe(`${TEN_LINES.replace('line 5', 'mine').replace('line 1', 'one')}two\n`);
  expect(host.read('sub/x.bin')).toBe('a\0b');
  expect(host.git('status', '-s')).toBe(' M a.txt\n D old.txt\nA  staged.txt\n?? new.txt\n?? sub/x.bin');
  for (const { id } of [one, two]) await host.call('worktrees.discard', { id, confirmed: true });
  expect([host.branches(), existsSync(one.cwd), host.git('worktree', 'list').includes('\n')]).toEqual([
    ['main'],
    false,
    false,
  ]);
  expect(await host.listed(one.id)).toEqual(['0 modified a.txt', '0 renamed new.txt']);
  await expect(host.send(one.id, 'say: more')).rejects.toThrow(/worktree is gone: its changes were applied/);
});

test('an apply that cannot be whole leaves the checkout and the worktree as they were', async () => {
  const host = await repositoryHost();
  const { id, cwd } = await host.isolated(
    `${replace('line 1', 'theirs')}; echo x > b.txt; mkdir z; echo x > z/new.txt`,
  );
  const untouched = (status: string) => expect(host.git('status', '-s')).toBe(status);

  host.write('a.txt', TEN_LINES.replace('line 1', 'mine'));
  expect(await host.apply(id)).toEqual({ conflicts: ['a.txt'] });
  expect(host.read('a.txt')).toBe(TEN_LINES.replace('line 1', 'mine'));
  untouched(' M a.txt');
  host.git('checkout', '-q', 'a.txt');

  host.write('.git/info/exclude', 'b.txt\n');
  host.write('b.txt', 'ignored\n');
  host.world.write(join(cwd, '.gitignore'), '!b.txt\n');
  expect(await host.apply(id)).toEqual({ conflicts: ['b.txt'] });
  rmSync(join(host.world.project, 'b.txt'));
  host.write('.git/info/exclude', '');

  await expect(host.call('worktrees.apply', { id, tree: 'older' })).rejects.toThrow(/changed since it was shown/);
  const writer = await host.start('hang:');
  await expect(host.apply(id)).rejects.toThrow(`Run ${writer.id} is writing`);
  await host.call('runs.stop', { id: writer.id });

  host.git('init', '-q', join(cwd, 'inner'));
  await expect(host.apply(id)).rejects.toThrow(/inner\/ in .* is a repository of its own/);
  rmSync(join(cwd, 'inner'), { recursive: true });

  // An ignored file stands where a folder is needed, which git finds only after it has written the others.
  host.write('.git/info/exclude', '/z\n!/z/\n');
  host.write('z', 'ignored\n');
  await expect(host.apply(id)).rejects.toThrow(/could not be written/);
  expect(host.read('z')).toBe('ignored\n');
  rmSync(join(host.world.project, 'z'));
  untouched('');
  expect(await host.apply(id)).toEqual({ conflicts: [] });
  untouched(' M a.txt\n?? .gitignore\n?? b.txt\n?? z/');
});

test('applies to a checkout whose files Git converts to CRLF', async () => {
  const host = await repositoryHost({ '.gitattributes': '*.txt text eol=crlf\n' });
  host.git('config', 'core.safecrlf', 'false');
  host.write('a.txt', 'one\r\n');
  host.git('add', '.');
  host.git('commit', '-qm', 'Add');
  const { id, changes } = await host.isolated("exec: printf 'two\\r\\n' >> a.txt");
  expect(changes).toMatchObject({ additions: 1, deletions: 0 });
  await host.apply(id);
  expect(host.read('a.txt')).toBe('one\r\ntwo\r\n');
});

test('keeping commits uncommitted work where git has no identity, also after the agent left the branch', async () => {
  const host = await repositoryHost();
  const commit = 'git add .; git -c user.name=A -c user.email=a@b commit -qm own';
  const run = await host.isolated(
    `Add notes\nexec: git checkout -q --detach; touch one; ${commit}; touch two\nsay: done`,
    {
      keepOpen: true,
    },
  );
  const branch = run.worktree?.branch ?? '';
  expect(branch).toMatch(/^belay\/add-notes-\w+$/);
  await host.call('worktrees.keep', { id: run.id });
  expect(host.git('log', '--format=%an: %s', branch)).toBe('Belay: Add notes\nA: own\nTester: Start');
  expect(host.git('ls-tree', '--name-only', branch)).toBe('a.txt\none\ntwo');
  expect([existsSync(run.cwd), host.git('status', '-s'), await host.statusOf(run.id)]).toEqual([
    false,
    '',
    'succeeded',
  ]);
  await expect(host.send(run.id, 'say: x')).rejects.toThrow(branch);
});

test('uncommitted work outlasts a crash, a prune and a hundred newer runs, and only a confirmation discards it', async () => {
  const world = puppetWorld({ maxRuns: 1 });
  const { git, branches } = makeRepository(world);
  const first = await serve(world);
  const request = { provider: PUPPET, cwd: world.project, prompt: 'exec: echo work > new.txt\nhang:' };
  const { id, cwd } = await first.call('runs.start', { ...request, isolation: 'worktree' });
  await expect.poll(() => existsSync(join(cwd, 'new.txt'))).toBe(true);
  await first.kill('SIGKILL');
  git('worktree', 'prune');
  git('gc', '--quiet', '--prune=now');

  const host = await puppetHost(world);
  await host.call('runs.close', { id });
  await host.start('hang:');
  for (let count = 0; count < 100; count++) await host.call('runs.stop', { id: (await host.start('say: x')).id });
  expect((await host.call('runs.updates', { since: 0 })).runs.map((run) => run.id)).toContain(id);
  expect((await host.call('changes.get', { id, fresh: true })).sets[0]?.files).toMatchObject([{ path: 'new.txt' }]);
  await expect(host.call('worktrees.discard', { id } as never)).rejects.toThrow(/confirmed/);
  expect(readFileSync(join(cwd, 'new.txt'), 'utf8')).toBe('work\n');
  await host.call('worktrees.discard', { id, confirmed: true });
  expect([existsSync(cwd), branches()]).toEqual([false, ['main']]);
  await expect(host.send(id, 'say: x')).rejects.toThrow(/it was discarded/);
});

test('runs inside a worktree share it, and discarding stops them', async () => {
  const host = await repositoryHost();
  const first = await host.isolated('exec: touch one');
  const second = await host.call('runs.handOff', { id: first.id, provider: PUPPET });
  await host.settle(second.id);
  const third = await host.start('exec: touch two\nhang:', { cwd: first.cwd });
  expect([second.worktree, third.worktree]).toEqual([first.worktree, first.worktree]);
  await expect.poll(() => host.listed(first.id)).toEqual(['0 added one', '0 added two']);
  await host.call('worktrees.discard', { id: first.id, confirmed: true });
  expect(await host.get(third.id)).toMatchObject({ status: 'cancelled', worktree: { state: 'discarded' } });
});

test("a delegated run stays out of the checkout, and one that asks for isolation gets the project's", async () => {
  const host = await repositoryHost();
  const { project } = host.world;
  const delegate = (file: string, more: object) =>
    `mcp: run_agent ${JSON.stringify({ provider: PUPPET, cwd: project, prompt: `exec: touch ${file}`, waitMs: 60_000, ...more })}`;
  const parent = await host.isolated(`${delegate('shared', {})}\n${delegate('apart', { isolation: 'worktree' })}`);
  const [sharer, apart] = [await host.get(parent.id + 1), await host.get(parent.id + 2)];
  expect([sharer.cwd, await host.listed(parent.id), host.git('status', '-s')]).toEqual([
    parent.cwd,
    ['0 added shared'],
    '',
  ]);
  expect(apart).toMatchObject({ parentId: parent.id, worktree: { project } });

  await host.call('worktrees.discard', { id: parent.id, confirmed: true });
  await expect(host.call('runs.handOff', { id: parent.id, provider: PUPPET })).rejects.toThrow(/it was discarded/);
  const shell = await host.call('terminals.open', { request: { kind: 'shell', cwd: apart.cwd } });
  await host.apply(apart.id);
  await expect(host.call('worktrees.keep', { id: apart.id })).rejects.toThrow(/terminal .* is open in that worktree/);
  await host.call('terminals.close', { id: shell.id });
  expect(host.git('status', '-s')).toBe('?? apart');
});

test('a hand-off before the first turn gets a worktree too', async () => {
  const host = await repositoryHost({ 'app/a.txt': 'x' }, { maxRuns: 1 });
  const { project } = host.world;
  const blocker = await host.start('hang:');
  const first = await host.start('say: x', { isolation: 'worktree', cwd: join(project, 'app') });
  const second = await host.call('runs.handOff', { id: first.id, provider: PUPPET });
  await host.call('runs.stop', { id: blocker.id });
  const { worktree, cwd } = await host.settle(second.id);
  expect([worktree?.state, cwd]).toEqual(['open', join(worktree?.path ?? '', 'app')]);
  expect(host.branches()).toEqual([worktree?.branch, 'main']);
});

test('a worktree that was deleted by hand is reported, and can still be closed', async () => {
  const host = await repositoryHost();
  const { id, cwd } = await host.isolated('exec: touch one');
  rmSync(cwd, { recursive: true });
  await expect(host.send(id, 'say: x')).rejects.toThrow(/deleted outside Belay/);
  expect((await host.review(id)).sets[0]?.problem).toContain('deleted outside Belay');
  await host.call('worktrees.discard', { id, confirmed: true });
  expect([host.branches(), host.git('worktree', 'list').includes('\n')]).toEqual([['main'], false]);
});

test("a project's rules follow it into the worktree, and reach nothing else of the data folder", async () => {
  const host = await repositoryHost({ 'a.txt': 'x', 'secret/a.txt': 'x' });
  const { project, dataFolder } = host.world;
  const scope = { kind: 'project', folder: project } as const;
  const { id, cwd } = await host.start('write: first.txt x', { isolation: 'worktree' });
  const card = await host.nextApproval(id);
  const match = { kind: 'edits', folder: project } as const;
  expect(await host.call('rules.offers', { approvalId: card.id })).toEqual([[match]]);
  await host.call('rules.allowAlways', {
    approvalId: card.id,
    offer: [match],
    scope,
    expiresAt: null,
  });
  const secret = { kind: 'edits', folder: join(project, 'secret') } as const;
  await host.call('rules.save', { draft: { effect: 'deny', match: secret, scope, expiresAt: null } });
  await host.settle(id);

  await host.send(id, 'write: second.txt x\nwrite: secret/b.txt x');
  expect(await host.listed(id)).toEqual(['0 added first.txt', '0 added second.txt']);
  const guarded = [join(dataFolder, 'settings.json'), `${cwd}/../x`, '.git', '.mcp.json', join(project, 'a.txt')];
  await host.call('runs.send', { id, prompt: guarded.map((path) => `write: ${path} x`).join('\n') });
  for (const _ of guarded) await host.decide(id, { verdict: 'deny' });
  expect((await host.settle(id)).denied).toHaveLength(guarded.length);
});

test("History leaves out an excluded project's worktrees, and deletes no run whose worktree is open", async () => {
  const host = await repositoryHost();
  const { id } = await host.isolated('exec: touch one\nsay: done');
  const conversation = await host.call('history.get', { runId: id });
  await expect(host.call('history.delete', { id: conversation.id })).rejects.toThrow(/has an open worktree/);
  await host.call('settings.update', { historyExcludedFolders: ['~/project'] });
  await host.call('history.sync');
  expect(await host.call('history.status')).toMatchObject({ conversations: 0 });
});

test('MCP and the command line name the worktree, and cannot close it', async () => {
  const host = await repositoryHost();
  const { tool } = await mcpClient(host.world);
  const request = {
    provider: PUPPET,
    cwd: host.world.project,
    prompt: 'exec: touch one\nsay: done',
    isolation: 'worktree',
  };
  const reply = await tool('run_agent', { ...request, waitMs: 60_000 });
  expect(reply).toMatchObject({
    status: 'succeeded',
    changedFiles: ['one'],
    worktree: { path: reply.cwd, state: 'open' },
  });
  const { stderr, code } = await belay(host.world, ['run', '-p', PUPPET, '--worktree', 'say: x']);
  expect([code, stderr]).toEqual([0, expect.stringMatching(/on the branch belay\/say-x/)]);
  expect(host.branches()).toContain(reply.worktree.branch);
  expect(await belay(host.world, ['ls', '-n', '1'])).toMatchObject({
    stdout: expect.stringMatching(/ ~[\\/]project \(worktree\) /),
    stderr: expect.stringContaining('the newest 1 of 2'),
  });

  const terminal = await connectToHost(host.world.dataFolder, 'terminal');
  await expect(terminal.call('worktrees.discard', { id: reply.id, confirmed: true })).rejects.toThrow(
    /Only Belay's window/,
  );
});
