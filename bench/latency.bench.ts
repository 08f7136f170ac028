// How quickly the window answers while fifty agents stream, against the same window before they start.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Locator, Page } from '@playwright/test';
import { openTerminal } from '../e2e/support/terminal.ts';
import { button, cardOf } from '../e2e/support/window.ts';
import { mcpClient } from '../test/support/belay.ts';
import { installPuppet, PUPPET } from '../test/support/fixtures/puppet.ts';
import { makeWorld } from '../test/support/world.ts';
import { openWindow } from './app.ts';
import { type Figure, percentile, ratioOf } from './measure.ts';
import { isQuick } from './options.ts';

const AGENTS = 50;
const SAMPLES = isQuick ? 20 : 60;

/** Runs `act`, and gives the clock's time in the first frame that has `selector` with text that matches. */
async function whenShown(page: Page, selector: string, pattern: RegExp, act: () => Promise<unknown>) {
  const watch = await page.evaluateHandle(
    ([selector, pattern]) => ({
      shown: new Promise<{ at: number; found: string }>(function check(done) {
        const texts = [...document.querySelectorAll(selector)].map(({ textContent }) => textContent);
        const [found] = pattern.exec(texts.join()) ?? [];
        if (found) done({ at: performance.timeOrigin + performance.now(), found });
        else requestAnimationFrame(() => check(done));
      }),
    }),
    [selector, pattern] as const,
  );
  await act();
  return watch.evaluate(({ shown }) => shown);
}

async function p95(sample: (index: number) => Promise<number>) {
  const samples: number[] = [];
  for (let index = 0; index < SAMPLES; index++) {
    // Uneven pauses keep the samples from falling into step with frames and batches.
    await sleep(100 + ((index * 37) % 50));
    samples.push(await sample(index));
  }
  return percentile(samples, 0.95);
}

async function echoTimes(page: Page, shell: Locator) {
  await shell.getByRole('textbox').focus();
  const pressed = await page.evaluateHandle(() => {
    const last = { at: 0 };
    addEventListener(
      'keydown',
      ({ timeStamp }) => Object.assign(last, { at: performance.timeOrigin + timeStamp }),
      true,
    );
    return last;
  });
  const time = await p95(async (index) => {
    const typed = new RegExp(`x{${index + 1}}`);
    const { at } = await whenShown(page, '[aria-label="Shell"] .xterm-rows', typed, () => page.keyboard.press('x'));
    return at - (await pressed.evaluate((last) => last.at));
  });
  await page.keyboard.press('Control+U');
  return time;
}

export default async function (): Promise<Figure[]> {
  const world = makeWorld();
  try {
    installPuppet(world, { maxRuns: 50 });
    const { page } = await openWindow(world);
    const shell = await openTerminal(page, 'Shell', world.project);
    const { tool } = await mcpClient(world);
    const { id } = await tool('run_agent', {
      provider: PUPPET,
      prompt: 'say: ready',
      cwd: world.project,
      keepOpen: true,
      waitMs: 60_000,
    });

    const cardTimes = () =>
      p95(async () => {
        const ask = () => tool('send_message', { id, prompt: 'run: echo $NOW' });
        const { at, found } = await whenShown(page, 'article', /(?<=echo )\d{13}/, ask);
        await button(cardOf(page, id), 'Deny').click();
        await tool('wait_for_completion', { id });
        await cardOf(page, id).waitFor({ state: 'detached' });
        return at - Number(found);
      });

    const idle = { echo: await echoTimes(page, shell), card: await cardTimes() };
    // The run that asks needs the last of the fifty slots.
    for (let agent = 1; agent < AGENTS; agent++) {
      await tool('run_agent', { provider: PUPPET, prompt: 'stream:', cwd: world.folder(`p${agent}`) });
    }
    await sleep(10_000);
    const { total } = await tool('list_terminals', { status: 'running' });
    if (total !== AGENTS - 1) throw new Error(`${total} of ${AGENTS - 1} agents are at work`);
    const busy = { echo: await echoTimes(page, shell), card: await cardTimes() };

    const shared = { beside: 'the same when idle', target: { atMost: 2 } };
    return [
      {
        measure: `Approval request to visible card, p95, ${AGENTS - 1} agents streaming`,
        ...ratioOf(busy.card, idle.card),
        ...shared,
      },
      { measure: `Key to echo, p95, ${AGENTS - 1} agents streaming`, ...ratioOf(busy.echo, idle.echo), ...shared },
    ];
  } finally {
    await world.dispose();
  }
}
