import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { claude } from '../../src/main/providers/claude/index.ts';
import type { Session } from '../../src/main/providers/provider.ts';
import { type Access, ASK_FIRST } from '../../src/shared/access.ts';
import { claudeFixture } from '../support/fixtures/claude.ts';
import { LACKS_SANDBOX, tool, useClaude, wrapCli } from '../support/fixtures/claude-test.ts';
import { useFixture } from '../support/host.ts';
import type { World } from '../support/world.ts';
import { boundaryContract } from './boundary-suite.ts';

const AUTO = { sandbox: 'workspace-write', approvals: 'auto' } as const;

if (!LACKS_SANDBOX)
  boundaryContract(claudeFixture, {
    leave: (command) => tool('Bash', { command, dangerouslyDisableSandbox: true }),
    asksForHosts: true,
    hidesWhileWriting: true,
    foreseesLeaving: true,
  });

test.runIf(LACKS_SANDBOX)('a release whose sandbox does not hold is refused only for working unasked', async () => {
  const belay = await useClaude();
  const { error } = await belay.run({ prompt: 'run: touch made', ...AUTO });
  expect(error).toMatchObject({ kind: 'unsupported', message: expect.stringMatching(/user namespace.*claude update/) });
  expect(belay.model.requests).toEqual([]);
});

function commitAll({ project, env }: World) {
  const script = 'git init -q && git add -A && git -c user.name=A -c user.email=a@example.test commit -qm first';
  execFileSync('sh', ['-c', script], { cwd: project, env });
}

test.skipIf(LACKS_SANDBOX)(
  "in a worktree, what the project denies stays hidden, and the CLI's own tools keep to the boundary",
  async () => {
    const belay = await useClaude((world) => {
      world.write(join(world.project, 'keys', 'a'), 'the combination');
      world.write(join(world.project, 'pin'), 'the combination');
      commitAll(world);
      const settings = { permissions: { deny: ['Read(./keys/**)', 'Read(./pin)'] } };
      world.write(join(world.project, '.claude', 'settings.local.json'), JSON.stringify(settings));
      world.write(join(world.home, '.ssh', 'id'), 'the combination');
    });
    const header = belay.world.write(join(belay.world.outside, 'library.h'), 'a public header');
    const steps = [
      'run: for name in k*/* p*; do cat "$name"; done; echo $((6 * 7))nd',
      ...[header, '~/.ssh/id'].map((path) => tool('Read', { file_path: path })),
    ];
    const { id } = await belay.start({ prompt: steps.join('\n'), ...AUTO, isolation: 'worktree' });
    expect(JSON.stringify((await belay.decide(id, { verdict: 'deny' })).request)).toContain('.ssh/id');
    await belay.settle(id);
    expect(belay.sent()).toMatch(/42nd.*a public header/);
    expect(belay.sent()).not.toContain('the combination');
  },
);

test.skipIf(LACKS_SANDBOX)(
  'a background command is named in the reply, and leaves no phantom change and nothing on disk',
  async () => {
    const belay = await useClaude((world) => {
      world.write(join(world.project, 'a.txt'), '');
      commitAll(world);
    });
    const job = tool('Bash', { command: 'touch started; sleep 600; touch late', run_in_background: true });
    const meanwhile = 'run: until [ -e started ]; do sleep 0.1; done; git add -A; git diff --cached --name-only';
    const run = await belay.run({ prompt: `${job}\n${meanwhile}`, ...AUTO, keepOpen: true });
    expect(run).toMatchObject({
      answer: 'started',
      warnings: [expect.stringMatching(/sleep 600.*ended with the run/)],
    });
    const changed = async () => (await belay.call('changes.get', { id: run.id })).sets.flatMap(({ files }) => files);
    await expect.poll(changed).toMatchObject([{ path: 'started' }]);
    await belay.call('runs.close', { id: run.id });
    await expect.poll(() => readdirSync(belay.world.project)).toEqual(['.git', 'a.txt', 'started']);
  },
);

test.runIf(process.platform === 'linux').each([
  ['cannot start', 'echo "bwrap: setting up uid map: Permission denied" >&2; exit 1', /uid map.*AppArmor/],
  ['stops nothing', 'while [ $# -gt 0 ] && [ "$1" != -- ]; do shift; done; shift; exec "$@"', /does not work here/],
])('a sandbox that %s is found out before any command relies on it', async (_, script, reason) => {
  const belay = await useClaude((world) => {
    // The CLI takes the system's bubblewrap whatever PATH says, so its own process is shown another.
    const broken = world.write(join(world.root, 'bwrap'), `#!/bin/sh\n${script}\n`, 0o755);
    wrapCli(world, `unshare --map-root-user --mount sh -c 'mount --bind ${broken} /usr/bin/bwrap && exec "$@"' sh`);
  });
  const { error } = await belay.run({ prompt: 'run: touch made', ...AUTO });
  expect(error).toMatchObject({ kind: 'unsupported', message: expect.stringMatching(reason) });
  expect(belay.model.requests.filter(({ path }) => path === '/v1/messages')).toEqual([]);

  const { warnings } = await belay.run({ prompt: 'run: touch made', sandbox: 'read-only' });
  expect(warnings).toEqual([expect.stringMatching(reason)]);
  expect(belay.existing('made')).toEqual([]);
});

test.skipIf(LACKS_SANDBOX)(
  'follows a change of level in the same process, and runs a waiting command where its card said',
  async () => {
    let [access, session]: [Access, Session?] = [ASK_FIRST];
    const open: typeof claude.open = async (context) => {
      session = await claude.open({
        ...context,
        access: () => access,
        boundary: (at) => context.boundary(at ?? access),
      });
      return session;
    };
    const change = (level: Access) => {
      access = level;
      return session?.changeAccess?.();
    };
    const belay = await useFixture({ ...claudeFixture, provider: { ...claude, open } });
    const { outside, project } = belay.world;
    const { id } = await belay.start({ prompt: `run: touch ${outside}/a\nrun: touch b ${outside}/b`, keepOpen: true });
    await belay.nextApproval(id);
    expect(await change(AUTO)).toBe('next-command');
    await belay.decide(id, { verdict: 'allow' });
    await belay.settle(id);
    expect([readdirSync(outside), readdirSync(project).includes('b')]).toEqual([['a'], true]);

    await change(ASK_FIRST);
    await belay.call('runs.send', { id, prompt: `run: touch ${outside}/c; echo "cache: $npm_config_cache."` });
    await belay.decide(id, { verdict: 'allow' });
    expect((await belay.settle(id)).answer).toBe('cache: .');
    expect(readdirSync(outside)).toEqual(['a', 'c']);
    await expect(change({ sandbox: 'read-only', approvals: 'ask' })).rejects.toThrow('only when it starts');
  },
);
