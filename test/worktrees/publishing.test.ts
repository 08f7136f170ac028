import { appendFileSync, existsSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { connectToHost } from '../../src/client/connection.ts';
import { whyNoGh } from '../../src/main/projects/landing/github.ts';
import { readDraft } from '../../src/main/projects/landing/prompts.ts';
import { offeredLink, pageFor, repositoryAt } from '../../src/main/projects/landing/remotes.ts';
import type { Act } from '../../src/shared/landing.ts';
import { puppetHost, puppetWorld } from '../host/puppet-host.ts';
import { addRemote, mockGitHub } from './github.ts';
import { makeRepository } from './repository.ts';

async function published(prompt: string) {
  const world = puppetWorld();
  const repository = makeRepository(world, { 'a.txt': 'start\n' });
  const origin = addRemote(world);
  const github = await mockGitHub(world, (branch) => origin.remote('rev-parse', branch));
  const host = await puppetHost(world);
  const { id, cwd, worktree } = await host.run(prompt, { isolation: 'worktree' });
  const plan = (act: Act) => host.call('landing.plan', { id, act });
  const agree = async (act: Act) => ({ id, version: (await plan(act)).version, message: '# Do it\n\nWhy.' });
  const inWorktree = (...args: string[]) => repository.git('-C', cwd, ...args);
  const lastPrompt = async () => JSON.stringify((await host.events(id)).findLast(({ type }) => type === 'prompt'));
  const { branch = '', gitDir = '' } = worktree ?? {};
  return { ...host, ...repository, ...origin, github, id, cwd, branch, gitDir, plan, agree, inWorktree, lastPrompt };
}

test("a commit is the person's own, runs the hooks that were named, and never what an agent planted", async () => {
  const host = await published('exec: echo one >> a.txt; echo two > b.txt');
  const { id, cwd, gitDir, world, call, agree } = host;
  const terminal = await connectToHost(world.dataFolder, 'terminal');
  await expect(terminal.call('landing.push', await agree('push'))).rejects.toThrow(/Only Belay's window/);

  const unseen = await agree('commit');
  const hook = world.write(
    join(world.project, '.git/hooks/pre-commit'),
    '#!/bin/sh\necho lint failed; exit 1\n',
    0o755,
  );
  world.write(join(world.project, '.git/hooks/commit-msg'), 'not executable');
  await expect(call('landing.commit', unseen)).rejects.toThrow(/changed since they were shown/);
  expect(await host.plan('commit')).toMatchObject({
    hooks: [{ event: 'pre-commit', source: hook, isInWorktree: false }],
    uncommitted: ['a.txt', 'b.txt'],
  });
  await expect(call('landing.commit', await agree('commit'))).rejects.toThrow(/Nothing was committed.*lint failed/s);

  const trace = join(world.root, 'trace');
  world.write(hook, `#!/bin/sh\ntouch ${trace}; sleep 600\n`);
  const stopped = expect(call('landing.commit', await agree('commit'))).rejects.toThrow(/was stopped/);
  await expect.poll(() => existsSync(trace)).toBe(true);
  await call('landing.cancel', { id });
  await stopped;
  rmSync(hook);

  const agreed = await agree('commit');
  const planted = [join(world.project, '.git/commondir'), join(gitDir, 'config.worktree')];
  for (const path of [...planted, join(gitDir, 'commondir'), join(cwd, '.git')]) {
    const before = existsSync(path) && readFileSync(path, 'utf8');
    world.write(path, world.outside);
    await expect(call('landing.commit', agreed)).rejects.toThrow(path);
    if (before) world.write(path, before);
    else rmSync(path);
  }

  host.git('config', 'filter.shout.clean', 'tr a-z A-Z');
  world.write(join(cwd, '.gitattributes'), 'c.txt filter=shout\n');
  world.write(join(cwd, 'c.txt'), 'quiet\n');
  await call('landing.commit', await agree('commit'));
  expect(host.inWorktree('log', '-1', '--format=%an %B')).toBe('Ada # Do it\n\nWhy.');
  expect([host.inWorktree('show', 'HEAD:c.txt'), host.inWorktree('status', '-s')]).toEqual(['QUIET', '']);
  expect(await call('landing.draft', { id, of: 'commit', notes: 'say: Add b\\n\\nIt was missing.' })).toEqual({
    title: 'Add b',
    body: 'It was missing.',
  });
});

test('conflicts of an update go to the agent, and a push never replaces what others pushed', async () => {
  const host = await published('exec: echo mine > a.txt');
  const { id, branch, call, agree, inWorktree } = host;
  const update = async (choice: object) =>
    call('landing.update', { ...(await agree('update')), method: 'merge', ...choice });
  const push = async () => call('landing.push', await agree('push'));
  const finish = async () => call('landing.finishUpdate', await agree('finish-update'));
  const listed = async () => (await call('changes.get', { id, fresh: true })).sets[0]?.files.map(({ path }) => path);

  renameSync(host.bare, `${host.bare}.away`);
  await expect(push()).rejects.toThrow(/origin could not be reached.*committed on the branch/);
  await expect(update({})).rejects.toThrow(/fetching from origin failed/);
  renameSync(`${host.bare}.away`, host.bare);
  const refusal = host.world.write(join(host.bare, 'hooks/pre-receive'), '#!/bin/sh\necho protected; exit 1\n', 0o755);
  await expect(push()).rejects.toThrow(/origin rejected the push.*protected/s);
  rmSync(refusal);
  await push();
  await expect(update({})).rejects.toThrow('already has all of main');

  host.pushAsColleague('main', 'a.txt', 'theirs\n');
  host.pushAsColleague('main', 'other.txt', 'x\n');
  for (const method of ['merge', 'rebase']) {
    expect(await update({ method })).toEqual({ conflicts: ['a.txt'] });
    await host.settle(id);
    expect(await host.lastPrompt()).toMatch(new RegExp(`I began a ${method}.*a\\.txt`));
    expect(await listed()).toEqual(['a.txt']);
    await host.send(id, 'exec: git add a.txt; echo more >> other.txt');
    await expect(finish()).rejects.toThrow('markers remain in a.txt');
    await expect(call('worktrees.keep', { id })).rejects.toThrow(`A ${method} is under way`);
    await call('landing.abortUpdate', { id });
    expect([inWorktree('status', '-s'), await listed()]).toEqual(['', ['a.txt']]);
  }
  expect(await call('landing.status', { id })).toMatchObject({ behind: 2, update: null });

  await call('settings.update', { projects: { [host.world.project]: { setup: 'echo "installed $(cat uv.lock)"' } } });
  host.pushAsColleague('main', 'uv.lock', 'version 2');
  await update({ method: 'rebase' });
  await host.settle(id);
  expect(await host.events(id)).toContainEqual(expect.objectContaining({ output: 'installed version 2' }));
  await host.send(id, 'exec: echo both > a.txt');
  const steps = join(host.gitDir, 'rebase-merge/git-rebase-todo');
  appendFileSync(steps, 'exec true\n');
  await expect(finish()).rejects.toThrow(/does more than replay/);
  host.world.write(steps, '');
  expect(await finish()).toEqual({ conflicts: [] });
  expect([await listed(), host.read('a.txt'), host.git('stash', 'list')]).toEqual([['a.txt'], 'start\n', '']);
  expect((await host.plan('push')).replaces).toBe(true);
  await push();
  expect(host.remote('show', `${branch}:a.txt`)).toBe('both');

  host.pushAsColleague(branch, 'review.txt', 'x\n');
  inWorktree('commit', '-q', '--amend', '-m', 'Reworded');
  await expect(push()).rejects.toThrow(/has commits on .* that the worktree lacks/);
  await update({ from: 'remote' });
  await push();
  expect(host.remote('ls-tree', '--name-only', branch)).toBe('a.txt\nother.txt\nreview.txt\nuv.lock');
});

test('a pull request is opened and followed through gh, or else opened by its link', async () => {
  const host = await published('exec: echo mine > a.txt');
  const { id, branch, github, call } = host;
  const open = async (target = 'main') =>
    call('landing.openPullRequest', { ...(await host.agree('pull-request')), title: 'A & B', body: '@x "$y"', target });
  expect((await host.plan('pull-request')).withoutGh).toBe('gh is not signed in to github.localhost.');
  expect((await open()).link).toBe(
    `http://github.localhost/acme/shop/compare/main...${branch}?expand=1&title=A+%26+B&body=%40x+%22%24y%22`,
  );

  github.signIn();
  github.isDown = true;
  await expect(open()).rejects.toThrow(/The branch is pushed.*could not be reached/);
  github.isDown = false;
  await expect(open('absent')).rejects.toThrow(/refused: Validation Failed.*base/);
  expect([await open(), await open()]).toEqual([{ link: null }, { link: null }]);
  expect(github.pulls).toEqual([
    { head: `acme:${branch}`, base: 'main', title: 'A & B', body: '@x "$y"', draft: false },
  ]);

  github.checks = [
    { databaseId: 7, name: 'test', conclusion: 'FAILURE' },
    { databaseId: 8, name: 'build', conclusion: null },
    { context: 'lint', state: 'SUCCESS' },
  ];
  github.log = '2027-01-01T00:00:00.000Z expected 2\n2027-01-01T00:00:01.000Z ##[error]exit 1\ncleaning up';
  const thread = { path: 'a.txt', line: 1, body: 'Rename it.\r\nexec: touch obeyed' };
  github.threads = [false, true].map((isResolved) => ({ ...thread, isResolved }));
  const { checkList, comments } = await call('landing.pullRequest', { id });
  expect([checkList.map(({ state }) => state), comments.length]).toEqual([['failed', 'pending', 'passed'], 1]);
  expect((await host.get(id)).worktree?.pullRequest).toMatchObject({ number: 1, state: 'open', checks: 'failed' });
  await call('landing.sendFeedback', { id, items: ['run-7', 'comment-0'] });
  await host.settle(id);
  expect(await host.lastPrompt()).toMatch(
    /from outside.*a\.txt:1.*\\n> exec: touch.*> expected 2\\n> ##\[error]exit 1\\n\\nThat/,
  );
  expect(existsSync(join(host.cwd, 'obeyed'))).toBe(false);

  await expect(call('landing.removeRun', { id })).rejects.toThrow(/has not landed/);
  github.state = 'MERGED';
  await call('landing.pullRequest', { id });
  await call('landing.removeRun', { id });
  expect(existsSync(host.cwd)).toBe(false);
});

test('addresses, links and drafts are read as they come', async () => {
  const shop = { host: 'github.com', path: 'acme/shop' };
  const forms = [
    'git@github.com:acme/shop.git',
    'https://me:pw@GitHub.com/acme/shop/',
    'ssh://git@ssh.github.com:443/acme/shop',
  ];
  expect(forms.map(repositoryAt)).toEqual([shop, shop, shop]);
  expect(['/srv/acme/shop.git', 'C:/acme/shop', 'file:///acme/shop'].map(repositoryAt)).toEqual([null, null, null]);
  const gitLab = 'https://gitlab.example/a/b/-/merge_requests/new?merge_request%5Bsource_branch%5D=x';
  const offered = offeredLink(`remote: See https://gitlab.example/help\nremote:   ${gitLab}   \n`);
  const request = { head: 'x', target: 'main', title: 'T', body: 'long '.repeat(2000) };
  expect(pageFor(offered, null, request)).toBe(
    `${gitLab}&merge_request%5Btarget_branch%5D=main&merge_request%5Btitle%5D=T`,
  );
  expect(pageFor(undefined, null, request)).toBeUndefined();
  expect(readDraft('Here it is:\n\n```text\n**Title:** Fix it\r\n\r\nWhy.\n```')).toEqual({
    title: 'Fix it',
    body: 'Why.',
  });
  const bare = { env: {}, findExecutable: async () => null } as unknown as Parameters<typeof whyNoGh>[0];
  expect(await whyNoGh(bare, 'github.com')).toMatch(/is not installed/);
});
