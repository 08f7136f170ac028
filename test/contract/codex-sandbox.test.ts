import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { codexFixture, configureCodex } from '../support/fixtures/codex.ts';
import { useFixture } from '../support/host.ts';
import type { World } from '../support/world.ts';
import { boundaryContract } from './boundary-suite.ts';

boundaryContract(codexFixture, {
  leave: (command) => `escalate: ${command}`,
  asksForHosts: false,
  hidesWhileWriting: false,
  foreseesLeaving: true,
});

const git = (world: World, cwd: string, ...args: string[]) =>
  execFileSync('git', args, { cwd, env: world.env, encoding: 'utf8' }).trim();

/** In a folder whose name could be taken for a pattern. */
function makeRepository(world: World) {
  const cwd = join(world.project, '[id]');
  world.write(join(world.home, '.gitconfig'), '[user]\nname = A\nemail = a@example.com\n');
  world.write(join(world.home, '.ssh', 'id'), 'the key');
  world.write(join(cwd, 'a'), '');
  world.write(join(cwd, '.husky', 'pre-commit'), '');
  for (const args of ['init -qb main', 'add -A', 'commit -qm first']) git(world, cwd, ...args.split(' '));
  git(world, world.outside, 'init', '-q', '--bare');
  return cwd;
}

const APPEND_AND_COMMIT = 'echo entry >> a && git commit -qam x';

describe('Codex: the sandbox', () => {
  test('under ask, an allowed command runs once and whole', async () => {
    const belay = await useFixture(codexFixture);
    const cwd = makeRepository(belay.world);
    const { id } = await belay.start({
      prompt: `run: ${APPEND_AND_COMMIT} && sleep 0.3 && touch ${belay.world.outside}/b`,
      cwd,
    });
    await belay.decide(id, { verdict: 'allow' });
    expect(await belay.settle(id)).toMatchObject({ status: 'succeeded', warnings: [] });
    expect(git(belay.world, cwd, 'show', 'HEAD:a')).toBe('entry');
    expect(existsSync(join(belay.world.outside, 'b'))).toBe(true);
  });

  test('after a plan, auto asks only to leave, and first', async () => {
    const belay = await useFixture(codexFixture);
    const { world } = belay;
    const cwd = makeRepository(world);
    const allow = async (prompt: string) => {
      await belay.call('runs.send', { id, prompt });
      const { request } = await belay.nextApproval(id);
      const before = readFileSync(join(cwd, 'a'), 'utf8');
      await belay.decide(id, { verdict: 'allow' });
      return { request, before, ...(await belay.settle(id)) };
    };
    const work = 'mkdir out && touch new && rm -rf out && git add -A && git commit -qm second';
    const { id } = await belay.start({
      prompt: `plan: run: ${work}`,
      plan: true,
      approvals: 'auto',
      cwd,
      keepOpen: true,
    });
    await belay.decide(id, { verdict: 'allow' });
    expect(await belay.settle(id)).toMatchObject({ status: 'idle', warnings: [] });
    expect(git(world, cwd, 'show', '--name-only', '--format=%s')).toBe('second\n\nnew');

    const push = `${APPEND_AND_COMMIT} && git push -q ${world.outside} main`;
    expect(await allow(`run: ${push}`)).toMatchObject({ request: { command: push }, before: '', warnings: [] });
    expect(git(world, world.outside, 'show', 'main:a')).toBe('entry');
    expect((await allow('run: cat ~/.ssh/id')).request.note).toContain('credentials');
    const reach = `${process.execPath} -e "fetch('${belay.model.url}').then((r) => console.log('status', r.status))"`;
    expect((await allow(`escalate: rm -f ${world.outside}/HEAD; ${reach}`)).answer).toContain('status 404');
    expect(existsSync(join(world.outside, 'HEAD'))).toBe(false);
    expect((await allow('spawn: run: cat ~/.ssh/id')).request.agentId).toEqual(expect.any(String));
    for (const path of ['.envrc', '.husky/pre-push']) {
      expect(await allow(`write: ${path} echo`)).toMatchObject({ status: 'idle', request: { kind: 'edit' } });
      expect(readFileSync(join(cwd, path), 'utf8')).toBe('echo\n');
    }
  });

  test('says what was blocked or never asked for, also after a resume, and lets nothing out unasked', async () => {
    const belay = await useFixture(codexFixture);
    const { world } = belay;
    const cwd = makeRepository(world);
    const first = await belay.run({ prompt: 'say: ready', approvals: 'auto', model: 'gpt-5.5', cwd });
    const warnings = async (prompt: string) => (await belay.send(first.id, prompt)).warnings.join('\n');
    expect(await warnings('run: touch .husky/pre-commit')).toMatch(/blocked a write by `touch .husky/);
    expect(JSON.stringify(belay.model.requests.at(-1)?.body)).toContain('If the sandbox stopped');
    expect(await warnings('run: curl -s http://blocked.invalid')).toMatch(/blocked a connection/);

    const unjustified = { cmd: `rm -f ${world.outside}/HEAD`, sandbox_permissions: 'require_escalated' };
    expect(await warnings(`tool: exec_command ${JSON.stringify(unjustified)}`)).toContain('did not run');
    expect(existsSync(join(world.outside, 'HEAD'))).toBe(true);
  });

  test("a host that the user's profile denies stays closed under full access", async () => {
    const mine = { extends: ':workspace', network: { enabled: true, domains: { 'denied.invalid': 'deny' } } };
    const belay = await useFixture(codexFixture, (world) =>
      configureCodex(world, { default_permissions: 'mine', permissions: { mine } }),
    );
    const prompt = `run: touch ${belay.world.outside}/made; curl -s http://denied.invalid`;
    const { answer } = await belay.run({ prompt, sandbox: 'danger-full-access', approvals: 'auto' });
    expect(answer).toMatch(/denied.invalid.* was blocked/);
    expect(existsSync(join(belay.world.outside, 'made'))).toBe(true);
  });

  test('read-only hides credentials, and shows a blocked command', async () => {
    const belay = await useFixture(codexFixture);
    const cwd = makeRepository(belay.world);
    const prompt = 'run: git log --format=%s; cat ~/.ssh/id; echo x > "$TMPDIR/x" && touch made';
    const { id, answer, warnings } = await belay.run({ prompt, sandbox: 'read-only', cwd });
    expect(answer).toContain('first');
    expect(answer).not.toContain('the key');
    expect(warnings).toEqual([expect.stringContaining("'made'")]);
    expect(await belay.events(id)).toContainEqual(expect.objectContaining({ type: 'tool-result', status: 'failed' }));
  });

  test.runIf(process.platform === 'linux')('a sandbox that cannot start fails the run, with the remedy', async () => {
    const belay = await useFixture(codexFixture, (world) => {
      const help = '[ "$1" = --help ] && echo --argv0 --perms --as-pid-1 --ro-bind-fd && exit';
      world.write(join(world.bin, 'bwrap'), `#!/bin/sh\n${help}\necho 'bwrap: No permissions' >&2; exit 1\n`, 0o755);
    });
    const { error } = await belay.run({ prompt: 'run: touch made', approvals: 'auto' });
    expect(error).toEqual({ kind: 'unsupported', message: expect.stringMatching(/bwrap: No permissions.*"ask"/) });
    expect(belay.model.requests).toEqual([]);
  });
});
