import { join } from 'node:path';
import type { Page } from '@playwright/test';
import { installPuppet, PUPPET } from '../test/support/fixtures/puppet.ts';
import { type App, expect, test } from './support/app.ts';
import { button, callTool, cardOf, outputOf, paneOf, resizeWindow, settle } from './support/window.ts';

/** For each agent. */
const FLOOD_MB = 50;

async function chooseFromMenu(page: Page, id: number, item: string) {
  await button(paneOf(page, id), 'More').click();
  await page.getByRole('menuitem', { name: item }).click();
}

async function copyOutput(app: App, id: number) {
  await app.electron.evaluate(({ clipboard }) => clipboard.clear());
  await chooseFromMenu(await app.page(), id, 'Copy output');
  const read = () => app.electron.evaluate(({ clipboard }) => clipboard.readText());
  await expect.poll(read).not.toBe('');
  return read();
}

test('20 panes of CJK and emoji each show their own text after switching and resizing', async ({
  world,
  launch,
  connectMcp,
}) => {
  installPuppet(world, { maxRuns: 20 });
  const app = await launch();
  const page = await app.page();
  const ide = await connectMcp();
  const ids = Array.from({ length: 20 }, (_, index) => index + 1);
  const textOf = (id: number) => `第${id}号 日本語のテキスト 🚀 한국어 🥲 cafe\u0301。`.repeat(3);
  for (const id of ids) {
    const prompt = `agent ${id}\ndrip: ${textOf(id)}\nhang:`;
    await callTool(ide, 'run_agent', { provider: PUPPET, cwd: world.folder(`${id}`), prompt });
  }

  for (const id of ids) {
    if (id % 7 === 1) await resizeWindow(app, id === 8 ? 900 : 1440 - id, 800);
    await button(page.getByRole('navigation', { name: 'Runs' }), new RegExp(`^agent ${id} `)).click();
    await expect(outputOf(page, id)).toContainText(`hang:${textOf(id)}`);
    expect(await page.locator('.xterm').count()).toBeLessThanOrEqual(4);
  }

  await resizeWindow(app, 900, 800);
  await expect.poll(() => copyOutput(app, 20)).toBe(`❯ agent 20\ndrip: ${textOf(20)}\nhang:\n\n${textOf(20)}`);
  // Fallback fonts differ by a few pixels, while a wrong width table would push whole cells of 7 pixels out of a row.
  const overflow = () =>
    outputOf(page, 20).evaluate((rows) =>
      Math.max(...[...rows.children].map((row) => row.scrollWidth - row.clientWidth)),
    );
  await expect.poll(overflow).toBeLessThan(7);
});

test('ten floods finish while the page is frozen, and it comes back light and able to approve', async ({
  world,
  launch,
  connectMcp,
}) => {
  installPuppet(world, { maxRuns: 11 });
  const app = await launch();
  const page = await app.page();
  const ide = await connectMcp();
  const start = async (name: string, prompt: string) =>
    (await callTool(ide, 'run_agent', { provider: PUPPET, cwd: world.folder(name), prompt })).id;
  const gate = join(world.home, 'go');
  const floods: number[] = [];
  for (let n = 1; n <= 10; n++)
    floods.push(await start(`${n}`, `flood ${n}\nsay: ready!\nuntil: ${gate}\nflood: ${FLOOD_MB}`));
  await expect(outputOf(page, 1)).toContainText(/flood: \d+ready/);

  const devtools = await page.context().newCDPSession(page);
  async function heapMb() {
    await devtools.send('HeapProfiler.collectGarbage');
    const { usedSize, backingStorageSize } = await devtools.send('Runtime.getHeapUsage');
    return (usedSize + backingStorageSize) / 2 ** 20;
  }
  await button(page.getByRole('navigation', { name: 'Runs' }), /^flood 1 /).click();
  const hostPeakMb = () => app.electron.evaluate(() => process.resourceUsage().maxRSS / 1024);
  const hostHeapMb = () =>
    app.electron.evaluate(() => {
      process.getBuiltinModule('v8').setFlagsFromString('--expose-gc');
      process.getBuiltinModule('vm').runInNewContext('gc')();
      const { heapUsed, external } = process.memoryUsage();
      return (heapUsed + external) / 2 ** 20;
    });
  const [before, peakBefore, hostBefore] = [await heapMb(), await hostPeakMb(), await hostHeapMb()];
  await devtools.send('Debugger.enable');
  const paused = new Promise((resolve) => devtools.once('Debugger.paused', resolve));
  await devtools.send('Debugger.pause');
  world.write(gate, '');
  await paused;
  for (const id of floods) expect(await settle(ide, id)).toMatchObject({ status: 'succeeded', answer: 'flood done' });
  expect((await hostHeapMb()) - hostBefore).toBeLessThan(FLOOD_MB);
  const asker = await start('asker', 'run: echo through');
  await devtools.send('Debugger.disable');

  await button(cardOf(page, asker), 'Allow once').click();
  expect((await settle(ide, asker)).answer).toContain('through');
  await expect(outputOf(page, 1)).toContainText('flood done');
  expect((await heapMb()) - before).toBeLessThan(25);
  // The port's own queue is outside the heap. Garbage alone reaches 350 MB, and a queued flood would come on top.
  expect((await hostPeakMb()) - peakBefore).toBeLessThan(floods.length * FLOOD_MB);
  expect((await copyOutput(app, 1)).split('\n').length).toBeLessThan(2000);
});

test('a pane is searched, followed back, and driven by no escape of the agent', async ({
  world,
  launch,
  connectMcp,
}) => {
  installPuppet(world);
  const app = await launch();
  const page = await app.page();
  const ide = await connectMcp();
  const hostile = String.raw`say: kept\u001b[2J\u001b[3J\u001b]0;title\u0007\r too`;
  const prompt = `say: the very start\nflood: 0.2\n${hostile}\nsay: https://example.com/docs`;
  const { id } = await settle(
    ide,
    (await callTool(ide, 'run_agent', { provider: PUPPET, cwd: world.project, prompt })).id,
  );
  const [pane, output] = [paneOf(page, id), outputOf(page, id)];
  await expect(output).toContainText('flood donekept toohttps://example.com/docs');

  const opened = await app.electron.evaluateHandle(({ shell }) => {
    const urls: string[] = [];
    shell.openExternal = async (url) => void urls.push(url);
    return urls;
  });
  await expect(async () => {
    await output.getByText('https://example.com/docs').click({ force: true });
    expect(await opened.jsonValue()).toContain('https://example.com/docs');
  }).toPass();

  await page.keyboard.press('ControlOrMeta+F');
  await page.keyboard.type('line 2500 of');
  await expect(pane.getByRole('status')).toHaveText('1 of 1');
  await expect(output).toContainText('line 2500 of');
  await page.keyboard.press('Escape');

  expect(await copyOutput(app, id)).not.toContain('the very start');
  await expect(async () => {
    await pane.getByRole('textbox', { name: 'Output' }).press('Home');
    if (await button(pane, 'Earlier output').isVisible()) await button(pane, 'Earlier output').click({ timeout: 5000 });
    expect(await output.textContent()).toContain('the very start');
  }).toPass();
  const numbers = (await copyOutput(app, id)).match(/(?<=^line )\d+/gm)?.map(Number);
  expect(numbers).toEqual(Array.from({ length: 2800 }, (_, index) => index + 1));
  await button(pane, 'Latest').click();
  await expect(output).toContainText('flood done');
});
