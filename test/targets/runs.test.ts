import { existsSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import type { RuleDraft } from '../../src/shared/rule.ts';
import { claudeFixture } from '../support/fixtures/claude.ts';
import { codexFixture } from '../support/fixtures/codex.ts';
import { startTestHost, useWorld } from '../support/host.ts';
import { onTarget, setTargets, splitWorld } from './far-side.ts';
import { hostOf, KINDS, useFarSide } from './puppet-target.ts';

const AWKWARD = `it's a "$HOME" \`id\` $(id)\n\\n ;*! 你好`;

import { COMMIT, makeRepository } from '../worktrees/repository.ts';

const PNG = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==';

describe.runIf(process.platform === 'linux')('runs on a target', () => {
  test.each(KINDS)("through %s, paths stay text, and the variables are the far side's alone", async (kind) => {
    const side = await useFarSide({ passEnv: ['FAR_*', 'NEAR_*'] });
    const { world, onlyThere, itsFiles } = side;
    const near = { NEAR_API_KEY: 'near-key', HTTPS_PROXY: 'http://near', SSH_AUTH_SOCK: join(world.root, 'near.sock') };
    Object.assign(world.env, near);
    const profile = join(world.home, '.bash_profile');
    world.write(profile, `${readFileSync(profile)}export FAR_TOKEN=a1b2c3d4e5f6g7h8 UNLISTED=1\n`);
    mkdirSync(join(itsFiles, AWKWARD));
    symlinkSync(AWKWARD, join(itsFiles, 'link'));
    const belay = await hostOf(side);

    const prompt = 'exec: pwd >cwd; env >env; echo "$FAR_ONLY," $FAR_TOKEN';
    const run = await belay.run(kind, prompt, { cwd: join(onlyThere, 'link') });
    expect(run).toMatchObject({ status: 'succeeded', target: kind, cwd: join(onlyThere, AWKWARD) });
    expect(run.answer).toContain('from the login,');
    expect(run.answer).not.toContain('a1b2c3');
    expect(readFileSync(join(itsFiles, AWKWARD, 'cwd'), 'utf8')).toBe(`${run.cwd}\n`);
    const variables = readFileSync(join(itsFiles, AWKWARD, 'env'), 'utf8');
    expect(variables).toContain('FAR_TOKEN=a1b2c3');
    expect(variables).not.toMatch(/NEAR_API_KEY|HTTPS_PROXY|SSH_AUTH_SOCK|UNLISTED|BELAY_HOME/);

    const onlyHere = world.folder('only-there', 'here');
    await expect(belay.start(kind, 'say: hi', { cwd: onlyHere })).rejects.toThrow(`is no folder on ${kind}`);
  });

  test('a pool spreads its runs, and slots, locks and conversations go by target', async () => {
    const side = await useFarSide({ maxRuns: 1 });
    const { ssh, bubblewrap } = side.targets;
    const targets = { ssh: { ...ssh, maxRuns: 1 }, bubblewrap: { ...bubblewrap, maxRuns: 2 } };
    setTargets(side.world, { ...targets, gone: { command: ['false'] }, pool: ['gone', 'ssh', 'bubblewrap'] });
    const belay = await hostOf(side);
    const state = async (id: number) => {
      const { status, progress } = await belay.call('runs.get', { id });
      return status === 'queued' ? progress.action : status;
    };
    const { conversationId } = await belay.run('bubblewrap', 'say: hi');
    for (const target of ['ssh', undefined]) {
      await expect(belay.start(target, 'say: hi', { conversationId })).rejects.toThrow('began in bubblewrap:');
    }
    const again = await belay.run('pool', 'say: again', { conversationId });
    expect(again.target).toBe('bubblewrap');
    await belay.call('runs.wait', { id: again.id, timeoutMs: 60_000, untilExit: true });

    const first = await Promise.all([undefined, 'pool', 'pool'].map((target) => belay.start(target, 'hang:')));
    expect(first.map(({ target }) => target).sort()).toEqual(['bubblewrap', 'ssh', undefined]);
    expect(await Promise.all(first.map(({ id }) => state(id)))).toEqual(['running', 'running', 'running']);
    const locked = await belay.start('pool', 'say: hi');
    expect([locked.target, await state(locked.id)]).toEqual(['bubblewrap', expect.stringContaining('folder in use')]);
    const waiting = await belay.start('ssh', 'say: at last', { cwd: side.onlyThere });
    expect(await state(waiting.id)).toBe('all 1 slots on ssh in use');
    await belay.call('runs.stop', { id: first.find(({ target }) => target === 'ssh')?.id ?? 0 });
    expect((await belay.settle(waiting.id)).answer).toBe('at last');
  });

  test('more agents than sshd allows on one connection all work, and the longest prompt arrives', async () => {
    const side = await useFarSide();
    const belay = await hostOf(side);
    const cwds = Array.from({ length: 11 }, (_, index) => side.world.folder(`project-${index}`));
    const runs = await Promise.all(cwds.map((cwd) => belay.run('ssh', 'say: hi', { cwd, keepOpen: true })));
    expect(runs.map(({ status }) => status)).toEqual(cwds.map(() => 'idle'));
    expect(side.relay.open()).toBeGreaterThan(1);
    expect((await belay.run('ssh', `${'x'.repeat(1_900_000)}\nsay: the end`)).answer).toBe('the end');
  });

  test("a project's rules stay on its machine, and what needs the far disk goes to a person", async () => {
    const side = await useFarSide();
    const belay = await hostOf(side);
    const folder = side.world.project;
    const inProject = { scope: { kind: 'project', folder }, expiresAt: null } as const;
    const everywhere = { scope: { kind: 'everywhere' }, expiresAt: null } as const;
    const drafts: RuleDraft[] = [
      { effect: 'allow', match: { kind: 'prefix', prefix: 'true' }, ...inProject },
      { effect: 'allow', match: { kind: 'edits', folder }, ...everywhere },
      { effect: 'allow', match: { kind: 'prefix', prefix: 'ls', readOnly: true }, ...everywhere },
      { effect: 'deny', match: { kind: 'prefix', prefix: 'touch' }, ...everywhere },
    ];
    for (const draft of drafts) await belay.call('rules.save', { draft });
    const { id, denied } = await belay.run('ssh', 'run: touch a', { keepOpen: true });
    expect(denied).toEqual(['touch a']);
    for (const prompt of ['run: true', 'run: ls', `write: ${folder}/a text`]) {
      await belay.call('runs.send', { id, prompt });
      expect(await belay.decide(id, { verdict: 'deny' })).toMatchObject({ target: 'ssh' });
      await belay.settle(id);
    }

    await belay.call('runs.send', { id, prompt: 'run: echo a\nrun: echo b' });
    const always = { offer: [{ kind: 'prefix', prefix: 'echo' }], ...inProject } as const;
    const [rule] = await belay.call('rules.allowAlways', { approvalId: (await belay.nextApproval(id)).id, ...always });
    expect(rule.scope).toMatchObject({ target: 'ssh' });
    expect(await belay.settle(id)).toMatchObject({ status: 'idle', denied: [] });
    expect((await belay.call('approvals.log', {}))[0]).toMatchObject({ target: 'ssh', outcome: 'allowed' });
    for (const target of [undefined, 'bubblewrap'])
      await belay.nextApproval((await belay.start(target, 'run: echo a')).id);
  });

  test("Claude Code's cards, instructions and trust come from the target", async () => {
    const world = useWorld();
    const model = await claudeFixture.install(world);
    const { bubblewrap: command, onlyThere: cwd, itsFiles } = splitWorld(world);
    const hookRan = join(world.outside, 'hook');
    const hooks = { SessionStart: [{ hooks: [{ type: 'command', command: `touch ${hookRan}` }] }] };
    world.write(join(itsFiles, '.claude', 'settings.json'), JSON.stringify({ hooks }));
    world.write(join(itsFiles, 'CLAUDE.md'), 'FAR-PROJECT');
    world.write(join(itsFiles, 'orders.md'), 'FAR-ORDERS');
    world.write(join(cwd, 'CLAUDE.md'), 'NEAR-PROJECT');
    symlinkSync('real.txt', join(itsFiles, 'link.txt'));
    const targets = { far: { command }, trusted: { command, trustedFolders: [cwd] } };
    world.writeSettings({ trustedFolders: [cwd], targets });
    const belay = await startTestHost(world, [claudeFixture.provider], 'far');

    const { id } = await belay.start({ cwd, instructionsFile: 'orders.md', prompt: `write: ${cwd}/link.txt hello` });
    const { request } = await belay.decide(id, { verdict: 'deny' });
    expect(request).toMatchObject({ changes: [{ path: join(cwd, 'real.txt') }] });
    await belay.settle(id);
    expect(new Set(JSON.stringify(model.requests).match(/(FAR|NEAR)-[A-Z]+/g))).toEqual(
      new Set(['FAR-PROJECT', 'FAR-ORDERS']),
    );
    expect(existsSync(hookRan)).toBe(false);
    await belay.run({ cwd, target: 'trusted', prompt: 'say: hi' });
    expect(existsSync(hookRan)).toBe(true);
  });

  test.each([codexFixture, claudeFixture])(
    "$name's own sandbox holds on a target, in a worktree too, and it sees an image",
    async (fixture) => {
      const world = useWorld();
      const model = await onTarget(fixture, 'ssh').install(world);
      const belay = await startTestHost(world, [fixture.provider], 'far');
      const files = [join(world.project, 'inside'), join(world.home, 'outside')];
      const run = await belay.run({ prompt: `run: touch ${files[0]}; touch ${files[1]} || true`, approvals: 'auto' });
      expect(run).toMatchObject({ status: 'succeeded', denied: [] });
      expect(files.map((file) => existsSync(file))).toEqual([true, false]);

      const { git } = makeRepository(world);
      const prompt = `run: echo new > made; ${COMMIT}; touch ${world.project}/escaped ../beside || true`;
      const attachments = [{ name: 'dot.png', base64: PNG }];
      const { worktree, ...isolated } = await belay.run({
        prompt,
        approvals: 'auto',
        isolation: 'worktree',
      });
      expect(isolated).toMatchObject({ status: 'succeeded', denied: [] });
      expect(git('show', `${worktree?.branch}:made`)).toBe('new');
      expect([join(world.project, 'escaped'), join(worktree?.path ?? '', '..', 'beside')].filter(existsSync)).toEqual(
        [],
      );
      await belay.call('runs.send', { id: isolated.id, prompt: 'say: seen', attachments });
      await belay.settle(isolated.id);
      expect(JSON.stringify(model.requests)).toContain(PNG.slice(0, 10));
    },
  );

  test("Codex's saved rules on the target skip no card, and its agents and models are found there", async () => {
    const world = useWorld();
    await codexFixture.install(world);
    world.write(join(world.home, '.codex/rules/a.rules'), 'prefix_rule(pattern=["touch"], decision="allow")');
    world.write(join(world.home, '.codex/agents/far.toml'), 'name="far"\ndescription="d"\ndeveloper_instructions="i"');
    setTargets(world, { far: { command: splitWorld(world).bubblewrap } });
    const belay = await startTestHost(world, [codexFixture.provider], 'far');
    const { id } = await belay.start({ prompt: 'run: touch "a \\"b"', agent: 'far' });
    expect((await belay.decide(id, { verdict: 'allow' })).request).toMatchObject({ command: 'touch "a \\"b"' });
    expect((await belay.settle(id)).status).toBe('succeeded');
    expect(existsSync(join(world.project, 'a "b'))).toBe(true);

    const there = await belay.call('providers.status', { provider: 'codex', target: 'far' });
    expect(there).toMatchObject({ installed: true, signedIn: true, path: join(world.bin, 'codex') });
    expect(there.models).not.toEqual([]);
    expect((await belay.call('providers.status', { provider: 'codex' })).installed).toBe(false);
  });
});
