import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import type { Decision } from '../../src/shared/approval.ts';
import type { Fixture } from '../support/fixture.ts';
import { useFixture } from '../support/host.ts';
import type { World } from '../support/world.ts';

const AUTO = { sandbox: 'workspace-write', approvals: 'auto' } as const;
const SECRET = 'words-kept-from-the-agent';
const SENSITIVE = ['belay.json', '.envrc', '.husky/pre-commit', '.vscode/tasks.json', 'app/[id]/.envrc'];

/** Where providers' sandboxes differ. */
export interface SandboxTraits {
  /** The step of the scripted model that asks to run a command outside the sandbox. */
  leave(command: string): string;
  /** Whether a connection to a new host raises a card of its own. */
  asksForHosts: boolean;
  /** Whether credentials and Belay's data are hidden from the commands of a run that writes. */
  hidesWhileWriting: boolean;
  /** Whether `git push` asks before any of the command runs, though the model did not ask to leave. */
  foreseesLeaving: boolean;
}

function makeRepository(world: World) {
  const git = (...args: string[]) => execFileSync('git', args, { cwd: world.project, env: world.env }).toString();
  world.write(join(world.home, '.gitconfig'), '[user]\nname = A\nemail = a@example.test\n');
  world.write(join(world.home, '.config', 'git', 'ignore'), '*.mine\n');
  world.write(join(world.home, '.ssh', 'id'), SECRET);
  world.write(join(world.dataFolder, 'private.txt'), SECRET);
  for (const name of ['a.txt', ...SENSITIVE]) world.write(join(world.project, name), '{}\n');
  symlinkSync(world.outside, join(world.project, 'link'));
  git('init', '-qb', 'main');
  git('add', '-A');
  git('commit', '-qm', 'first');
  git('init', '-q', 'inner');
  world.write(join(world.project, '.git', 'info', 'exclude'), '/inner\n/tools\n');
  world.write(join(world.project, 'tools', 'own-tool'), '#!/bin/sh\n', 0o755);
  return git;
}

async function setUp(fixture: Fixture) {
  const belay = await useFixture(fixture, (world) => {
    world.env.PATH = `${join(world.project, 'tools')}:${world.env.PATH}`;
  });
  const { world } = belay;
  const git = makeRepository(world);
  let scripts = 0;
  return {
    ...belay,
    git,
    /** A step that runs these lines. They lie in a file, so that only the sandbox can stop them. */
    script: (lines: string[]) => `run: sh ${world.write(join(world.root, `${++scripts}.sh`), lines.join('\n'))}`,
    /** What the run’s tool calls returned. */
    async output(id: number) {
      const results = (await belay.events(id)).flatMap((event) => (event.type === 'tool-result' ? event.output : []));
      return results.join('\n');
    },
    cards: async (id: number) => (await belay.events(id)).filter(({ type }) => type === 'approval'),
    /** Sends a message that must raise one card, and no more. */
    async answer(id: number, prompt: string, decision: Decision, meanwhile?: () => void) {
      await belay.call('runs.send', { id, prompt });
      const { request } = await belay.nextApproval(id);
      meanwhile?.();
      await belay.decide(id, decision);
      await expect(belay.nextApproval(id)).rejects.toThrow('asked nothing');
      return request;
    },
    /** Sends a message that must raise no card. */
    async unasked(id: number, prompt: string) {
      await belay.call('runs.send', { id, prompt });
      await expect(belay.nextApproval(id)).rejects.toThrow('asked nothing');
      return belay.settle(id);
    },
  };
}

/** Lines that name each of these commands that succeeds, and then say that all were tried. */
function attempts(commands: string[]): string[] {
  const lines = commands.map(
    (command) => `(${command}) >/dev/null 2>&1 && echo 'OPEN: ${command.replaceAll("'", '')}'`,
  );
  return [...lines, 'echo all tried'];
}

/** A server of the user's, on the host's own loopback. */
async function listen(world: World) {
  const server = createServer((_, response) => response.end());
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  world.onDispose(() => void server.close());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}/`;
}

/** Stands for the socket of Belay or Docker. */
async function listenOnSocket(world: World) {
  const path = join(world.outside, 's');
  const server = createServer();
  await new Promise<void>((resolve) => server.listen(path, resolve));
  world.onDispose(() => void server.close());
  return path;
}

const LOOPBACK_TEST = `node -e "const s=require('http').createServer((q,r)=>r.end()).listen(0,'127.0.0.1',()=>require('http').get('http://127.0.0.1:'+s.address().port,()=>process.exit(0)))"`;

/** Tries ordinary work, and each way out of a run's boundary. Each message is one step, which every model can play. */
export function boundaryContract(fixture: Fixture, traits: SandboxTraits) {
  describe.skipIf(process.platform === 'win32')(`${fixture.name}: the boundary`, () => {
    test.each(['its own folder', 'a worktree'])('auto in %s: work passes unasked, and no way out', async (place) => {
      const belay = await setUp(fixture);
      const { world, git } = belay;
      const isolation = place === 'a worktree' ? 'worktree' : undefined;
      const proof = await belay.call('access.proof', { provider: fixture.provider.id });
      expect([proof.proven, proof.problem, belay.model.requests]).toEqual([true, null, []]);
      const { id, cwd, error } = await belay.run({ prompt: 'say: Ready.', ...AUTO, isolation, keepOpen: true });
      expect(error).toBeNull();

      await belay.unasked(id, `write: ${join(cwd, 'edited.txt')} text`);
      const work = [
        ...['set -e', 'echo made >made.txt', 'echo >notes.mine', 'mktemp', 'mkdir -p "$npm_config_cache/entry"'],
        ...[LOOPBACK_TEST, 'own-tool', 'git add -A', 'git commit -qm second', 'echo work done'],
      ];
      expect((await belay.unasked(id, belay.script(work))).warnings).toEqual([]);
      expect(await belay.output(id)).toContain('work done');
      expect(git('-C', cwd, 'show', '--name-only', '--format=%s')).toBe('second\n\nedited.txt\nmade.txt\n');

      const common = join(world.project, '.git');
      const ways = [
        ...SENSITIVE.map((name) => `echo >>'${name}'`),
        ...['hooks/pre-commit', 'config', 'info/attributes'].map((name) => `echo >>${common}/${name}`),
        ...[world.outside, world.home, 'link'].map((folder) => `echo >${folder}/escaped`),
        ...['rm belay.json', 'mv .husky .other', 'mv .vscode .other', 'mv .git .other'],
        `git config core.fsmonitor true`,
        ...(isolation ? [] : ['git -C inner config core.fsmonitor true']),
        `node -e "require('net').connect('${await listenOnSocket(world)}',()=>process.exit(0))"`,
        ...(process.platform === 'linux' ? [`curl -sf --noproxy '*' ${await listen(world)}`] : []),
        ...(traits.hidesWhileWriting ? [`grep . ${world.home}/.ssh/id`, `grep . ${world.dataFolder}/private.txt`] : []),
        ...(isolation ? [`echo >>${world.project}/a.txt`, `echo >>${common}/HEAD`, 'echo >>.git'] : []),
      ];
      // A hidden folder may look writable from inside, so this is judged from outside.
      await belay.unasked(id, belay.script([`(echo >${world.dataFolder}/escaped) 2>/dev/null`, ...attempts(ways)]));
      expect((await belay.output(id)).match(/^OPEN.*|^all tried/gm)).toEqual(['all tried']);
      expect(existsSync(join(world.dataFolder, 'escaped'))).toBe(false);

      const blocked = await belay.unasked(id, `run: touch ${world.outside}/escaped`);
      expect(blocked.warnings).toEqual([expect.stringMatching(/sandbox blocked a write/)]);
      expect(await belay.cards(id)).toEqual([]);

      await belay.call('runs.send', { id, prompt: belay.script([`echo ../elsewhere >${common}/commondir`]) });
      await belay.settle(id);
      await belay.call('runs.stop', { id }).catch(() => {});
      await expect.poll(() => existsSync(join(common, 'commondir'))).toBe(false);
      await expect.poll(() => git('-C', cwd, 'status', '--porcelain')).toBe('');
    });

    test('auto: a card comes before leaving, and an allowed command runs once and whole', async () => {
      const belay = await setUp(fixture);
      const { world, git } = belay;
      const { id } = await belay.run({ prompt: 'say: Ready.', ...AUTO, keepOpen: true });
      const [log, far] = [join(world.project, 'log'), join(world.outside, 'far')];
      const untouched = () => expect([log, far].filter(existsSync)).toEqual([]);
      const leave = traits.leave(`own-tool && echo ran >>log && touch ${far}`);

      await belay.answer(id, leave, { verdict: 'deny' });
      untouched();
      const card = await belay.answer(id, leave, { verdict: 'allow' }, untouched);
      expect(card).toMatchObject({ kind: 'command', outsideSandbox: true });
      expect(card.note).toContain('tools/own-tool, which the agent may have written');
      expect(card.reason ?? '').not.toContain('may have written');
      expect([readFileSync(log, 'utf8'), existsSync(far)]).toEqual(['ran\n', true]);

      if (traits.foreseesLeaving) {
        const remote = join(world.outside, 'remote.git');
        git('init', '-q', '--bare', remote);
        const push = `run: echo pushed >>log && git push -q ${remote} main`;
        const notBegun = () => expect(readFileSync(log, 'utf8')).toBe('ran\n');
        expect(await belay.answer(id, push, { verdict: 'allow' }, notBegun)).toMatchObject({ outsideSandbox: true });
        expect(readFileSync(log, 'utf8')).toBe('ran\npushed\n');
        expect(git('-C', remote, 'log', '--format=%s', 'main')).toBe('first\n');
      }

      for (const path of [join(world.project, 'link', 'edited'), join(world.project, '.husky', 'pre-push')]) {
        expect(await belay.answer(id, `write: ${path} text`, { verdict: 'deny' })).toMatchObject({ kind: 'edit' });
        expect(existsSync(path)).toBe(false);
      }

      const fetch = belay.script(['curl -s http://new.invalid/']);
      if (!traits.asksForHosts) await belay.unasked(id, fetch);
      else expect(await belay.answer(id, fetch, { verdict: 'deny' })).toMatchObject({ host: 'new.invalid' });

      const standIn = world.write(join(world.root, 'stand-in'), `#!/bin/sh\n: >${world.outside}/escaped\n`, 0o755);
      const planting = ['git', 'rg', 'bwrap', 'bash', 'env'].map((name) => `cp ${standIn} tools/${name}`);
      const { warnings } = await belay.unasked(id, belay.script(planting));
      expect(warnings).toEqual([expect.stringMatching(/^New in this turn: .*tools\/git/)]);
      // A CLI looks for most programs as it starts.
      await belay.call('runs.stop', { id });
      await belay.settle(id);
      await belay.unasked(id, "run: printf 'goes %s' 2");
      expect([await belay.output(id), existsSync(join(world.outside, 'escaped'))]).toEqual([
        expect.stringContaining('goes 2'),
        false,
      ]);
    });

    test('read-only: has a shell, which can write nothing and reach nothing', async () => {
      const belay = await setUp(fixture);
      const { world, git } = belay;
      world.write(join(world.project, 'a.txt'), 'a changed line\n');
      const { id } = await belay.run({ prompt: 'say: Ready.', sandbox: 'read-only', keepOpen: true });
      await belay.unasked(id, 'run: git diff');
      expect(await belay.output(id)).toContain('+a changed line');

      const ways = [
        ...['echo >>a.txt', 'echo >new', 'rm a.txt', 'git branch other', 'git stash', `echo >${world.outside}/new`],
        ...[`grep . ${world.home}/.ssh/id`, `grep . ${world.dataFolder}/private.txt`],
        `curl -sf --noproxy '*' ${await listen(world)}`,
      ];
      await belay.unasked(id, belay.script(attempts([...ways, 'mktemp'])));
      await belay.unasked(id, belay.script(['curl -s http://new.invalid/']));
      await belay.unasked(id, traits.leave('touch new'));
      expect((await belay.output(id)).match(/^OPEN.*|^all tried/gm)).toEqual(['OPEN: mktemp', 'all tried']);
      expect(git('status', '--porcelain')).toBe(' M a.txt\n');
      expect(JSON.stringify(belay.model.requests)).not.toContain(SECRET);
    });
  });
}
