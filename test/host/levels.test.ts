import { existsSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { type Access, ASK_FIRST, READ_ONLY, SANDBOXED } from '../../src/shared/access.ts';
import type { RunRequest } from '../../src/shared/run.ts';
import { mcpClient } from '../support/belay.ts';
import { claudeFixture } from '../support/fixtures/claude.ts';
import { tool } from '../support/fixtures/claude-test.ts';
import { codexFixture } from '../support/fixtures/codex.ts';
import { installPuppet, PUPPET } from '../support/fixtures/puppet.ts';
import { useFixture } from '../support/host.ts';
import { makeRepository } from '../worktrees/repository.ts';
import { repositoryHost } from '../worktrees/support.ts';
import { aliveAmong, puppetHost } from './puppet-host.ts';

const UNBOUNDED: Access = { sandbox: 'danger-full-access', approvals: 'auto' };
const FILES = { 'plain/a.txt': 'a' };

describe("a project's level", () => {
  test('is the default and the ceiling of an IDE, for runs that stay within the project', async () => {
    const { world, call, settle, nextApproval } = await repositoryHost(FILES);
    const [inner, outside] = [world.folder('home', 'project', 'inner'), world.folder('outside')];
    const [plain, guarded] = [world.folder('home', 'project', 'plain'), world.folder('home', 'project', 'inner', 'a')];
    symlinkSync(world.project, join(world.home, 'link'), 'junction');
    const projects = {
      '~/link': { access: UNBOUNDED, check: 'npm test' },
      [guarded]: { access: ASK_FIRST },
      [plain]: { check: 'make' },
      '~/gone': { run: 'x' },
    };
    installPuppet(world, { projects, clientCeilings: { limited: ASK_FIRST } });
    const clients = { ide: await mcpClient(world), limited: await mcpClient(world, { name: 'limited' }) };
    const start = (request: Partial<RunRequest>, name: keyof typeof clients = 'ide') =>
      clients[name].tool('run_agent', { provider: PUPPET, prompt: 'say: hi', cwd: plain, waitMs: 0, ...request });
    const levelOf = async (...args: Parameters<typeof start>) => {
      const { progress, options } = await settle((await start(...args)).id);
      expect(progress.turns).toBe(1);
      return options.access;
    };

    expect(await levelOf({})).toEqual(UNBOUNDED);
    expect(await levelOf({ isolation: 'worktree' })).toEqual(UNBOUNDED);
    expect(await levelOf({}, 'limited')).toEqual(ASK_FIRST);
    for (const request of [{ cwd: outside }, { addDirs: [outside] }, { cwd: guarded }, { cwd: inner }]) {
      expect(await levelOf(request)).toEqual(ASK_FIRST);
    }
    const wide = await start({ ...UNBOUNDED, addDirs: [outside] });
    expect((await nextApproval(wide.id)).request).toMatchObject({ kind: 'access', ceiling: ASK_FIRST });

    expect((await call('settings.get')).warnings).toEqual([expect.stringContaining('~/gone, which is not a folder')]);
    expect(await call('projects.list')).toContainEqual(
      expect.objectContaining({
        access: UNBOUNDED,
        scripts: { check: { command: 'npm test', folder: world.project } },
      }),
    );

    // One more folder is no way around a narrow level.
    installPuppet(world, { projects: { [world.project]: { access: READ_ONLY } } });
    const around = await start({ ...ASK_FIRST, cwd: outside, addDirs: [plain] });
    expect((await nextApproval(around.id)).request).toMatchObject({ kind: 'access', ceiling: READ_ONLY });
  });
});

describe("a run's level", () => {
  test('is narrowed with what it delegated, once their processes are gone', async () => {
    const { world, call, start, get, settle, events } = await puppetHost();
    const [own, delegates] = [join(world.home, 'own.pid'), join(world.home, 'delegate.pid')];
    const child = { provider: PUPPET, cwd: world.folder('b'), prompt: `detach: ${delegates}\nhang:`, ...UNBOUNDED };
    installPuppet(world, { ceiling: UNBOUNDED });
    const script = `detach: ${own}\nmcp: run_agent ${JSON.stringify({ ...child, waitMs: 0 })}\nhang:`;
    const { id } = await start(script, { ...UNBOUNDED, keepOpen: true });
    await expect.poll(() => existsSync(delegates) && readFileSync(delegates, 'utf8')).toBeTruthy();

    const change = { id, access: ASK_FIRST };
    await expect(call('access.change', { id, access: SANDBOXED })).rejects.toThrow('no sandbox');
    expect((await call('access.change', change)).options.access).toEqual(ASK_FIRST);
    expect(await aliveAmong(...[own, delegates].map((path) => Number(readFileSync(path, 'utf8'))))).toEqual([]);
    expect((await get(id + 1)).options.access).toEqual(ASK_FIRST);
    expect(await events(id)).toContainEqual(
      expect.objectContaining({ text: 'Access changed by you: asks before writing. Before: no sandbox, never asks.' }),
    );
    await settle(id);
    await call('runs.send', { id, prompt: 'hang:' });
    await expect(call('access.change', { id: id + 1, access: UNBOUNDED })).rejects.toThrow('Change its level first');
    await call('runs.stop', { id });
    await settle(id);
    expect(await call('access.change', { id, access: UNBOUNDED })).toMatchObject({ options: { access: UNBOUNDED } });
  });

  test('on real Claude Code goes with a plan, and widens in the middle of a turn', async () => {
    const { world, call, start, settle, send, nextApproval, decide } = await useFixture(claudeFixture, makeRepository);
    const { id } = await start({ prompt: tool('ExitPlanMode', {}), plan: true, ...SANDBOXED, keepOpen: true });
    await call('access.change', { id, access: ASK_FIRST, planId: (await nextApproval(id)).id });
    expect(await settle(id)).toMatchObject({ status: 'idle', options: { plan: false, wasSandboxed: true } });

    await call('runs.send', { id, prompt: 'run: touch first' });
    await nextApproval(id);
    await call('access.change', { id, access: SANDBOXED });
    await decide(id, { verdict: 'deny' });
    await settle(id);
    await send(id, `run: touch second ${join(world.outside, 'far')}`);
    expect([join(world.project, 'second'), join(world.outside, 'far')].map(existsSync)).toEqual([true, false]);
  });

  test('on real Codex is proven, goes with a plan, and takes the lock when it begins to write', async () => {
    const { world, call, start, run, send, settle, nextApproval, model } = await useFixture(
      codexFixture,
      makeRepository,
    );
    expect(await call('access.proof', { provider: 'codex' })).toMatchObject({ proven: true, problem: null });
    expect(model.requests).toEqual([]);

    const { id } = await start({
      prompt: 'plan: Write it.',
      plan: true,
      keepOpen: true,
    });
    const planId = (await nextApproval(id)).id;
    await call('access.change', { id, access: SANDBOXED, planId });
    expect(await settle(id)).toMatchObject({ status: 'idle', options: { access: SANDBOXED, plan: false } });
    expect(JSON.stringify(model.requests.at(-1))).toContain('The plan is approved');
    const { warnings } = await send(id, 'run: mkdir -p a/b && echo x > a/.envrc && git init -q a/b');
    expect(warnings).toEqual([expect.stringMatching(/^New in this turn: a\/\.envrc, a\/b\/\.git\./)]);

    const reader = await run({ prompt: 'say: hi', ...READ_ONLY, keepOpen: true });
    await call('access.change', { id, access: ASK_FIRST });
    await call('runs.send', { id, prompt: 'run: touch held' });
    await nextApproval(id);
    await call('access.change', { id: reader.id, access: SANDBOXED });
    expect((await call('runs.send', { id: reader.id, prompt: 'run: touch made' })).status).toBe('queued');
    await call('runs.stop', { id });
    await settle(reader.id);
    expect(existsSync(join(world.project, 'made'))).toBe(true);
  });
});

test('branches and the stash that a turn displaced are named, outlast git gc, and can be restored', async () => {
  const { world, git, run, call, get } = await repositoryHost(FILES);
  const other = join(world.home, 'other');
  const commit = (message: string) =>
    `git -c user.name=A -c user.email=a@example.com commit -q --allow-empty -m ${message}`;
  git('checkout', '-qb', 'gone');
  git('commit', '--allow-empty', '-m', 'only here');
  const gone = git('rev-parse', 'gone').trim();
  git('checkout', '-q', '-');
  git('branch', 'moved');
  git('worktree', 'add', '-b', 'theirs', other);
  world.write(join(world.project, 'draft'), 'text');
  git('stash', '-u', '-m', 'my draft');
  const steps = [
    commit('own'),
    'git branch -qD gone',
    'git branch -f moved',
    'git stash clear',
    `cd ${other}`,
    commit('theirs'),
  ];
  const { id, warnings, displacedRefs = [] } = await run(`exec: ${steps.join(' && ')}`, UNBOUNDED);
  expect(warnings).toEqual(
    [/gone .* was deleted/, /moved was moved/, /my draft.* was dropped/].map((text) => expect.stringMatching(text)),
  );

  git('reflog', 'expire', '--expire=now', '--all');
  git('gc', '-q', '--prune=now');
  for (const { ref, commit, name } of displacedRefs) {
    await call('changes.settleRef', { id, ref, commit, restore: name !== 'moved' });
  }
  expect(git('rev-parse', 'gone').trim()).toBe(gone);
  expect(git('stash', 'list')).toContain('my draft');
  expect(git('for-each-ref', 'refs/belay/kept').trim()).toBe('');
  expect((await get(id)).displacedRefs).toEqual([]);
});
