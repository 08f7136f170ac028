import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { claudeFixture } from '../test/support/fixtures/claude.ts';
import { codexFixture } from '../test/support/fixtures/codex.ts';
import { expect, test } from './support/app.ts';
import {
  button,
  callTool,
  cardOf,
  expectAccessible,
  outputOf,
  paneOf,
  resizeWindow,
  settle,
} from './support/window.ts';

test('typing and stray clicks decide nothing; a shortcut on a card does', async ({ world, launch, connectMcp }) => {
  await claudeFixture.install(world);
  const page = await (await launch()).page();
  const ide = await connectMcp();
  const delegate = (name: string, prompt: string) =>
    callTool(ide, 'run_agent', { provider: 'claude', cwd: world.folder(name), prompt });
  async function typeUntil(done: () => Promise<boolean>) {
    do for (const key of ['1', 'Space', 'Enter', 'y', 'Enter']) await page.keyboard.press(key);
    while (!(await done()));
  }

  // The keys go to a search box, since in a message box Enter would send a message.
  const first = await delegate('first', 'run: touch made');
  await paneOf(page, first.id)
    .getByRole('textbox', { name: /^Message/ })
    .focus();
  await page.keyboard.press('ControlOrMeta+F');
  const second = await delegate('second', 'run: touch made');
  const third = await delegate('third', 'run: touch made');
  const fourth = await delegate('fourth', 'run: touch made');
  const cards = page.getByRole('article');
  await typeUntil(async () => (await cards.count()) === 4);
  await expect(page.getByRole('searchbox')).toBeFocused();

  const order = (await cards.evaluateAll((all) => all.map((card) => card.ariaLabel))).map((label) =>
    Number(label?.split(' ').at(-1)),
  );
  const [stopped = 0, clicked = 0, allowed = 0, denied = 0] = order;
  expect(order.toSorted()).toEqual([first.id, second.id, third.id, fourth.id]);
  const madeBy = async (id: number) => readdirSync((await settle(ide, id)).cwd);

  await test.step('the list shifts under the keys, and a click lands just then', async () => {
    await expect(button(cardOf(page, clicked), 'Allow once')).toBeEnabled();
    await button(cardOf(page, clicked), 'Allow once').evaluate((target: HTMLElement) => {
      const list = target.closest('article')?.parentElement as HTMLElement;
      new MutationObserver((_changes, observer) => {
        observer.disconnect();
        target.click();
      }).observe(list, { childList: true });
    });
    await page.keyboard.press('ControlOrMeta+J');
    await page.keyboard.press('ControlOrMeta+J');
    const stopping = callTool(ide, 'stop_terminal', { id: stopped });
    await typeUntil(async () => (await cardOf(page, stopped).count()) === 0);
    await stopping;
    await expect(button(cardOf(page, clicked), 'Allow once')).toBeEnabled();
    await expect(cardOf(page, clicked)).toBeFocused();
    await expect(cards).toHaveCount(3);
  });

  await test.step('the focus does not pass from an answered card to the next', async () => {
    await button(cardOf(page, clicked), 'Deny').press('Enter');
    await typeUntil(async () => (await cards.count()) < 3 && button(cardOf(page, allowed), 'Deny').isEnabled());
    await page.keyboard.press('ControlOrMeta+Shift+Y');
    await expect(cards).toHaveCount(2);
  });

  await page.keyboard.press('ControlOrMeta+J');
  await page.keyboard.press('ControlOrMeta+Shift+Y');
  expect(await madeBy(allowed)).toEqual(['made']);
  await expect(cards).toHaveCount(1);
  await expect(button(cardOf(page, denied), 'Deny')).toBeEnabled();
  await page.keyboard.press('ControlOrMeta+J');
  await page.keyboard.press('ControlOrMeta+Shift+D');
  expect([await madeBy(stopped), await madeBy(clicked), await madeBy(denied)]).toEqual([[], [], []]);
});

test('cards show the truth and take answers, and the log keeps them', async ({ world, launch, connectMcp }) => {
  await claudeFixture.install(world);
  await codexFixture.install(world);
  const app = await launch();
  const page = await app.page();
  const ide = await connectMcp();
  const delegate = (name: string, prompt: string, more?: object) =>
    callTool(ide, 'run_agent', { provider: 'claude', cwd: world.folder(name), prompt, ...more });

  const plan = '# Steps\n1. **Read** <img src="x" alt="html">\n2. ![chart](http://127.0.0.1:1/chart.png)';
  const command = await delegate('command', 'run: touch asked\u202etxt.sh');
  const question = await delegate('question', 'ask: Ship it?');
  const planner = await delegate('plan', `plan: ${plan}`, { provider: 'codex', plan: true });
  const wider = await delegate('wider', 'say: unbounded', { sandbox: 'danger-full-access' });

  await expect(cardOf(page, command.id).locator('mark').last()).toHaveText('U+202E');
  await expect(cardOf(page, planner.id).getByRole('heading', { name: 'Steps' })).toBeVisible();
  await expect(cardOf(page, planner.id)).toContainText('<img src="x" alt="html">');
  await expect(cardOf(page, planner.id).locator('img')).toHaveCount(0);
  await expect(cardOf(page, wider.id)).toContainText('no sandbox');
  await expect(button(cardOf(page, question.id), /^Send answer/)).toBeDisabled();
  await resizeWindow(app, 900, 700);
  await expect(button(cardOf(page, wider.id), 'Deny')).toBeEnabled();
  await expectAccessible(page);

  await page.keyboard.press('ControlOrMeta+2');
  await cardOf(page, question.id).getByRole('radio', { name: /^No/ }).check();
  await expect(button(cardOf(page, question.id), /^Send answer/)).toBeEnabled();
  const ownAnswer = cardOf(page, question.id).getByRole('textbox', { name: 'Your own answer' });
  await ownAnswer.fill('On Monday');
  await page.reload();
  await expect(ownAnswer).toHaveValue('On Monday');
  await ownAnswer.press('Enter');
  expect((await settle(ide, question.id)).answer).toContain('"On Monday"');

  await button(cardOf(page, command.id), 'Edit the command').click();
  await cardOf(page, command.id).getByRole('textbox', { name: 'Command' }).fill('touch edited');
  await button(cardOf(page, command.id), 'Allow once').click();
  expect(readdirSync((await settle(ide, command.id)).cwd)).toEqual(['edited']);

  await button(cardOf(page, wider.id), 'Deny').click();
  const log = page.getByRole('region', { name: 'Decision log' });
  await expect(log.locator('tbody tr')).toHaveCount(3);
  await expectAccessible(page);
  await log.getByLabel('Outcome').selectOption('Allowed');
  await expect(log.locator('tbody tr')).toHaveCount(2);

  const filePath = join(world.home, 'log.jsonl');
  await app.electron.evaluate(({ dialog }, chosen) => {
    dialog.showSaveDialog = async () => ({ canceled: false, filePath: chosen });
  }, filePath);
  await button(log, 'Export JSONL').click();
  await expect(page.getByText(`Saved to ${filePath}`)).toBeVisible();
  const lines = readFileSync(filePath, 'utf8').trimEnd().split('\n');
  expect(lines.map((line) => JSON.parse(line))).toMatchObject([
    { runId: question.id, outcome: 'allowed' },
    { runId: command.id, outcome: 'allowed' },
  ]);
  await button(log, `#${command.id} Claude Code`).click();
  await expect(outputOf(page, command.id)).toContainText('touch edited');
});
