// Features in a repository of 20,000 files with 1,000 rules, beside a tenth of each. None may grow faster than that.
import { strict as assert } from 'node:assert';
import { setTimeout as sleep } from 'node:timers/promises';
import type { RuleDraft } from '../src/shared/rule.ts';
import { belay, mcpClient, serve } from '../test/support/belay.ts';
import { installPuppet, PUPPET } from '../test/support/fixtures/puppet.ts';
import { askAsWatched } from '../test/support/watched-stand-in.ts';
import { makeWorld, type World } from '../test/support/world.ts';
import { makeLargeRepository, sourcePath } from './large-repository.ts';
import { type Figure, interleavedMedians, ratioOf, timed } from './measure.ts';
import { chosen, rounds } from './options.ts';

const ROWS = {
  worktree: 'A run in a new worktree, over MCP',
  undo: 'Undoing a turn that changed one file in 20, as the window does',
  'undo-cli': 'The same with `belay undo`',
  check: 'A turn with a check, over MCP',
  mention: 'A key press in `@` completion',
  'first-mention': 'The first list of `@` completion',
  rules: 'A command weighed against the rules',
  watched: 'A watched request that a rule answers, through its hook',
};
type Row = keyof typeof ROWS;
/** Claude Code suggests nothing where only a person may answer. */
const OPEN_TO_RULES = { permission_suggestions: [{ type: 'addRules' }] };

async function subjectsIn(world: World, scale: number): Promise<Record<Row, () => Promise<number>>> {
  const projects = { [world.project]: { check: 'true' } };
  installPuppet(world, { projects, watch: ['claude'], allowRulesWhenWatching: true });
  await makeLargeRepository(world, 2000 * scale);
  const { call } = await serve(world);
  const { tool } = await mcpClient(world);
  const drafts = Array.from({ length: 100 * scale }, (_, index): RuleDraft => {
    const match = { kind: 'prefix', prefix: `make task-${index}` } as const;
    return { effect: index % 10 === 5 ? 'deny' : 'allow', match, scope: { kind: 'everywhere' }, expiresAt: null };
  });
  await call('rules.addAll', { drafts });
  const cwd = world.project;
  let round = 0;

  async function run(prompt: string, more = {}) {
    const reply = await tool('run_agent', { provider: PUPPET, prompt, cwd, waitMs: 120_000, ...more });
    assert.equal(reply.status, 'succeeded', reply.error);
    return reply;
  }
  const settled = (work: () => Promise<unknown>) => timed(work).finally(() => sleep(500));
  async function undo(takeBack: (id: number) => Promise<unknown>) {
    const { id } = await run(`exec: for file in packages/p[12]/src/*/*; do echo x >> $file; done\nsay: done`);
    await call('runs.wait', { id, timeoutMs: 60_000, untilExit: true });
    await call('changes.checkpoints', { id });
    return settled(() => takeBack(id));
  }
  async function find(folder: string) {
    const found = await call('runs.findFiles', { cwd: folder, query: `file-${1000 + (++round % 100)}` });
    assert.ok(found[0]?.endsWith(sourcePath(1000 + (round % 100))));
  }
  let spellings = 0;
  return {
    worktree: () => settled(() => run('say: done', { isolation: 'worktree' })),
    undo: () => undo((id) => call('undo.apply', { id })),
    'undo-cli': () => undo(async (id) => assert.equal((await belay(world, ['undo', String(id)])).code, 0)),
    check: () =>
      settled(async () => {
        const { check } = await run(`exec: echo x >> ${sourcePath(0)}\nsay: done`, { check: true });
        assert.equal(check.status, 'passed');
      }),
    mention: () => timed(() => find(cwd)),
    // Another spelling of the folder has no list yet.
    'first-mention': () => settled(() => find(cwd + '/.'.repeat(++spellings))),
    watched: () =>
      settled(async () => assert.match(await askAsWatched(world, 'make task-1', OPEN_TO_RULES), /"allow"/)),
    rules: () =>
      timed(async () => {
        const { verdict } = await call('rules.try', { kind: 'command', text: 'make task-1 && make task-99 -j', cwd });
        assert.equal(verdict, 'allow');
      }),
  };
}

export default async function* (): AsyncGenerator<Figure> {
  const worlds = [makeWorld(), makeWorld()] as const;
  try {
    const [small, large] = [await subjectsIn(worlds[0], 1), await subjectsIn(worlds[1], 10)];
    for (const row of chosen('row', Object.keys(ROWS) as Row[])) {
      const times = await interleavedMedians(rounds(7), { large: large[row], small: small[row] });
      yield {
        measure: ROWS[row],
        beside: 'a tenth the size',
        ...ratioOf(times.large, times.small),
        target: { atMost: 10 },
      };
    }
  } finally {
    for (const world of worlds) await world.dispose();
  }
}
