// The window with much in it, beside a second one with a tenth of that.
import { setTimeout as sleep } from 'node:timers/promises';
import { button, outputOf, paneOf } from '../e2e/support/window.ts';
import type { RunEvent } from '../src/shared/event.ts';
import { mcpClient } from '../test/support/belay.ts';
import { installPuppet, PUPPET } from '../test/support/fixtures/puppet.ts';
import { makeWorld, type World } from '../test/support/world.ts';
import { makeRepository } from '../test/worktrees/repository.ts';
import { openWindow } from './app.ts';
import { type Figure, interleavedMedians, ratioOf, timed } from './measure.ts';
import { chosen, rounds } from './options.ts';
import { storeRuns } from './stored-runs.ts';

const ROUNDS = rounds(7);
const SETTLE_MS = 1000;
const ROWS = {
  events: 'Opening a run of 20,000 events',
  diff: 'Opening a diff of 2,000 files',
  list: 'Loading the window, with 10,000 runs',
};

function conversation(length: number): RunEvent[] {
  const step = (at: number): RunEvent[] => [
    { type: 'reasoning', id: `r${at}`, text: `Step ${at} needs a look at the cart.` },
    { type: 'text', id: `t${at}`, text: `I will run the tests of **step ${at}** in \`cart.ts\`.` },
    { type: 'tool-call', id: `c${at}`, kind: 'run', title: `npm test -- cart-${at}` },
    { type: 'tool-result', id: `c${at}`, status: 'ok', output: 'ok 1 - the cart keeps its items\n'.repeat(5) },
  ];
  const steps = Array.from({ length: length / 4 }, (_, at) => step(at)).flat();
  return [...steps, { type: 'text', id: 'last', text: 'That was all.' }, { type: 'turn-end', status: 'succeeded' }];
}

/** Each round opens a run that the window has not shown before. */
async function subjectsIn(world: World, scale: number): Promise<Record<keyof typeof ROWS, () => Promise<number>>> {
  installPuppet(world);
  const names = Array.from({ length: 200 * scale }, (_, index) => `src/m${index % 50}/file-${index}.ts`);
  makeRepository(world, Object.fromEntries(names.map((name) => [name, `export const name = '${name}';\n`.repeat(20)])));
  const events = conversation(2000 * scale);
  const long = Array.from({ length: ROUNDS + 1 }, (_, round) => ({ name: `long-${round}`, events }));
  const stored = await storeRuns(world, 1000 * scale, long);
  const { page } = await openWindow(world);
  const { tool } = await mcpClient(world);
  const list = page.getByRole('navigation', { name: 'Runs' });
  const show = (name: string) => list.locator('button', { hasText: name }).first().click();
  const settled = (work: () => Promise<unknown>) => sleep(SETTLE_MS).then(() => timed(work));
  let edits = 0;
  return {
    events() {
      const { id = 0, name = '' } = stored.pop() ?? {};
      return settled(() => show(name).then(() => shown(outputOf(page, id).getByText('That was all.'))));
    },
    async diff() {
      const name = `edit-${++edits}`;
      const prompt = `${name}\nexec: for file in src/*/*; do echo '// ${name}' >> $file; done\nsay: done`;
      const { id } = await tool('run_agent', { provider: PUPPET, name, prompt, cwd: world.project, waitMs: 60_000 });
      await button(page.getByRole('navigation', { name: 'Screens' }), /^Agents/).click();
      await show(name);
      const changes = page.locator(`[aria-label="Changes of run ${id}"]`);
      const opener = await button(paneOf(page, id), /^Changes/).elementHandle();
      return settled(() => opener.click().then(() => shown(changes.getByText(`// ${name}`))));
    },
    list: () => settled(() => page.reload().then(() => shown(list.getByText('cart')))),
  };
}

/** Playwright's own waits look again only after longer and longer pauses. */
async function shown(locator: { count(): Promise<number> }) {
  const deadline = Date.now() + 30_000;
  while ((await locator.count()) === 0) {
    if (Date.now() > deadline) throw new Error(`${locator} never showed`);
    await sleep(10);
  }
}

export default async function* (): AsyncGenerator<Figure> {
  const worlds = [makeWorld(), makeWorld()] as const;
  try {
    const [small, large] = [await subjectsIn(worlds[0], 1), await subjectsIn(worlds[1], 10)];
    for (const row of chosen('row', ['events', 'list', 'diff'])) {
      const times = await interleavedMedians(ROUNDS, { large: large[row], small: small[row] });
      yield {
        measure: ROWS[row],
        beside: 'a tenth of that',
        ...ratioOf(times.large, times.small),
        target: { atMost: 2 },
      };
    }
  } finally {
    for (const world of worlds) await world.dispose();
  }
}
