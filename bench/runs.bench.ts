// Real CLIs in a repository of 20,000 files. The scripted models answer at once, so the times are overhead alone.
import { strict as assert } from 'node:assert';
import { existsSync, globSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { ASK_FIRST, SANDBOXED } from '../src/shared/access.ts';
import type { RunRequest } from '../src/shared/run.ts';
import { belay, mcpClient, serve } from '../test/support/belay.ts';
import { makeWorld, type World } from '../test/support/world.ts';
import { CLI_NAMES, type CliName, coldStart, FIXTURES, HELLO, openBareCli } from './bare-cli.ts';
import { makeLargeRepository } from './large-repository.ts';
import { type Figure, interleavedMedians, ratioOf, timed } from './measure.ts';
import { chosen, rounds } from './options.ts';

/** Each differs from the first in one thing. */
const CASES = ['mcp', 'trusted', 'sandboxed', 'worktree', 'cli', 'window'] as const;
/** What Belay does after a reply is over by then, so that the next subject does not pay for it. */
const AFTER_RUN_MS = 2000;
const AFTER_TURN_MS = 300;
const waitMs = 120_000;

type Task = Pick<RunRequest, 'provider' | 'cwd' | 'isolation' | 'sandbox' | 'approvals'> & { prompt: string };
type Reply = { id: number; answer: string | null; cwd: string; error: unknown };

interface Interface {
  start(task: Task): Promise<Reply>;
  send(id: number, prompt: string): Promise<Reply>;
}

async function openInterfaces(world: World) {
  const { call } = await serve(world);
  const { tool } = await mcpClient(world);
  const settle = ({ id }: { id: number }) => call('runs.wait', { id, timeoutMs: waitMs });
  const command = async (...args: string[]) => JSON.parse((await belay(world, [...args, '--json'])).stdout);
  const interfaces: Record<'mcp' | 'cli' | 'window', Interface> = {
    mcp: {
      start: (task) => tool('run_agent', { ...task, waitMs }),
      send: (id, prompt) => tool('send_message', { id, prompt, waitMs }),
    },
    cli: {
      start: ({ provider, prompt }) => command('run', '--provider', provider, prompt),
      send: (id, prompt) =>
        command('send', String(id), prompt).then(async () => [await command('wait', `${id}`)].flat()[0]),
    },
    window: {
      start: (task) => call('runs.start', task).then(settle),
      send: (id, prompt) => call('runs.send', { id, prompt }).then(settle),
    },
  };
  return { call, tool, interfaces };
}

export default async function* (): AsyncGenerator<Figure> {
  const rows = chosen('row', ['new', 'follow-up', 'edit']);
  const world = makeWorld({ spares: true });
  try {
    for (const name of chosen('provider', CLI_NAMES)) await FIXTURES[name].install(world);
    const { git } = await makeLargeRepository(world);
    const noRepository = world.folder('home', 'plain');
    world.writeSettings({ ceiling: SANDBOXED });
    const { call, tool, interfaces } = await openInterfaces(world);
    for (const folder of [world.project, noRepository]) {
      const [match, scope] = [{ kind: 'edits', folder } as const, { kind: 'project', folder } as const];
      await call('rules.save', { draft: { effect: 'allow', match, scope, expiresAt: null } });
    }
    let made = 0;

    async function* measure(provider: CliName, kind: (typeof CASES)[number]): AsyncGenerator<Figure> {
      await call('settings.update', { trustedFolders: kind === 'trusted' ? [world.home] : [] });
      const via = interfaces[kind === 'cli' || kind === 'window' ? kind : 'mcp'];
      const isolation = kind === 'worktree' ? 'worktree' : undefined;
      const level = kind === 'sandboxed' ? SANDBOXED : ASK_FIRST;
      const task: Task = { provider, prompt: HELLO, cwd: world.project, isolation, ...level };
      const label = `${FIXTURES[provider].name}, ${kind}`;
      const open = (more = {}): Promise<Reply> => tool('run_agent', { ...task, keepOpen: true, waitMs, ...more });

      async function untilAnswer(ask: () => Promise<Reply>, pauseMs: number) {
        const start = performance.now();
        const { answer, error } = await ask();
        const elapsed = performance.now() - start;
        assert.equal(answer, 'hello', JSON.stringify(error));
        await sleep(pauseMs);
        return elapsed;
      }

      if (rows.includes('new')) {
        const addWorktree = async () => git('worktree', 'add', '--quiet', join(world.root, `bare-${++made}`));
        const { ours, cold } = await interleavedMedians(rounds(isolation ? 5 : 11), {
          ours: () => untilAnswer(() => via.start(task), AFTER_RUN_MS),
          cold: async () => (isolation ? await timed(addWorktree) : 0) + (await coldStart(world, provider)),
        });
        const beside = `a cold start${isolation ? ' and `git worktree add`' : ''}`;
        yield { measure: `A new run: ${label}`, beside, ...ratioOf(ours, cold), target: { atMost: 0.6 } };
      }
      if (rows.every((row) => row === 'new')) return;

      const run = await open();
      await sleep(AFTER_RUN_MS);
      if (rows.includes('follow-up')) {
        const cli = await openBareCli(world, provider);
        const { ours, bare } = await interleavedMedians(rounds(21), {
          ours: () => untilAnswer(() => via.send(run.id, HELLO), AFTER_TURN_MS),
          bare: () => timed(cli.turn).finally(() => sleep(AFTER_TURN_MS)),
        }).finally(cli.end);
        const beside = 'the bare CLI, kept running';
        yield { measure: `A follow-up: ${label}`, beside, ...ratioOf(ours, bare), target: { atMost: 1.3 } };
      }
      if (rows.includes('edit')) {
        const plain = await open({ cwd: noRepository, isolation: undefined });
        await sleep(AFTER_RUN_MS);
        async function edit({ id, cwd }: Reply) {
          const path = join(cwd, `note-${++made}.txt`);
          const elapsed = await timed(() => via.send(id, `write: ${path} ${made}`));
          assert.ok(existsSync(path), `${path} was not written`);
          await sleep(AFTER_TURN_MS);
          return elapsed;
        }
        const { inside, outside, status } = await interleavedMedians(rounds(11), {
          inside: () => edit(run),
          outside: () => edit(plain),
          status: () => timed(async () => git('status', '--short')),
        });
        const measure = `What a repository adds to a turn that edits one file: ${label}`;
        yield { measure, beside: 'one `git status`', ...ratioOf(inside - outside, status), target: { atMost: 2 } };
        await call('runs.stop', { id: plain.id });
        // So that the next case finds the repository as this one did.
        for (const path of globSync(join(world.project, 'note-*.txt'))) rmSync(path);
      }
      await call('runs.stop', { id: run.id });
    }

    for (const kind of chosen('case', CASES)) {
      for (const provider of chosen('provider', CLI_NAMES)) yield* measure(provider, kind);
    }
  } finally {
    await world.dispose();
  }
}
