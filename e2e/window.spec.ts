import type { Page } from '@playwright/test';
import { installPuppet, PUPPET } from '../test/support/fixtures/puppet.ts';
import { makeRepository, TEN_LINES } from '../test/worktrees/repository.ts';
import { expect, test } from './support/app.ts';
import { rowsOf } from './support/terminal.ts';
import {
  button,
  callTool,
  cardOf,
  dialogOf,
  outputOf,
  paneOf,
  resizeWindow,
  settle,
  showOptions,
} from './support/window.ts';

const boxOf = (page: Page, id: number) => paneOf(page, id).getByRole('textbox', { name: /^Message/ });
const hasFocus = (page: Page) => page.waitForFunction(() => document.activeElement !== document.body);

async function openNewAgent(page: Page, folder: string) {
  await page.keyboard.press('ControlOrMeta+N');
  await expect(dialogOf(page).getByLabel('Prompt')).toBeFocused();
  await showOptions(dialogOf(page));
  await dialogOf(page).getByLabel('Provider').selectOption(PUPPET);
  await dialogOf(page).getByLabel('Folder', { exact: true }).fill(folder);
  return dialogOf(page).getByLabel('Prompt');
}

test('what is typed goes to the run that was asked for, and drafts outlast a crash', async ({
  world,
  launch,
  connectMcp,
}) => {
  installPuppet(world);
  makeRepository(world, { 'a.txt': TEN_LINES });
  const app = await launch();
  let page = await app.page();
  await resizeWindow(app, 1440, 900);
  const ide = await connectMcp();
  await callTool(ide, 'run_agent', { provider: PUPPET, cwd: world.project, prompt: 'write: new.txt hello' });
  await button(cardOf(page, 1), 'Allow once').click();
  await settle(ide, 1);

  await boxOf(page, 1).fill('for A');
  await (await openNewAgent(page, world.folder('other'))).fill('hang:');
  await page.keyboard.press('ControlOrMeta+Enter');
  await expect(boxOf(page, 2)).toBeFocused();
  await page.keyboard.type('for B');
  await page.keyboard.press('ControlOrMeta+K');
  await page.keyboard.type('new.txt');
  await page.keyboard.press('Enter');
  await expect(boxOf(page, 1)).toBeFocused();
  await button(paneOf(page, 2), 'Stop').press('Enter');
  await expect(paneOf(page, 2)).toBeFocused();

  await page.keyboard.press('ControlOrMeta+4');
  await button(page, 'Comment on line 1').click();
  await page.keyboard.type('half a comment');
  await (await openNewAgent(page, world.project)).fill('half a prompt');
  // Transactions run in order, so this one ends after the drafts are written.
  await page.evaluate(
    () =>
      new Promise((resolve) => {
        const opening = indexedDB.open('drafts');
        opening.onsuccess = () =>
          (opening.result.transaction('drafts').objectStore('drafts').count().onsuccess = resolve);
      }),
  );
  app.electron.process().kill('SIGKILL');
  await app.exited;

  page = await (await launch()).page();
  for (const [id, title, text] of [
    [1, /new\.txt/, 'for A'],
    [2, /hang:/, 'for B'],
  ] as const) {
    await button(page.getByRole('navigation', { name: 'Runs' }), title).click();
    await expect(boxOf(page, id)).toHaveValue(text);
  }
  await page.keyboard.press('ControlOrMeta+4');
  await expect(page.getByText('half a comment')).toBeVisible();
  await expect(button(page, 'Send 1 comment')).toBeVisible();
  await page.keyboard.press('ControlOrMeta+N');
  await expect(dialogOf(page).getByLabel('Prompt')).toHaveValue('half a prompt');
});

test('the keyboard goes from a terminal through the cards, and keeps its place', async ({
  world,
  launch,
  connectMcp,
}) => {
  installPuppet(world);
  const page = await (await launch()).page();
  const ide = await connectMcp();
  for (const id of [1, 2, 3]) {
    await callTool(ide, 'run_agent', { provider: PUPPET, cwd: world.folder(`f${id}`), prompt: 'run: true' });
    await expect(button(cardOf(page, id), 'Deny')).toBeEnabled();
  }

  await page.emulateMedia({ colorScheme: 'light' });
  await page.keyboard.press('ControlOrMeta+Shift+T');
  await expect(dialogOf(page).getByLabel('Folder')).toBeFocused();
  await page.keyboard.press('Enter');
  const shell = page.getByRole('region', { name: 'Shell', exact: true });
  await expect(shell.getByRole('textbox')).toBeFocused();
  await page.keyboard.type('expr 4000 + 711');
  await expect(rowsOf(shell)).toContainText('expr 4000 + 711');
  await expect(shell.locator('.xterm-cursor')).toHaveCSS('color', 'rgb(255, 255, 255)');

  await expect(page.getByRole('region', { name: 'Waiting for you' })).toContainText(/(Ctrl\+Shift\+|⇧⌘)J next/);
  await page.keyboard.press('ControlOrMeta+Shift+J');
  await expect(cardOf(page, 1)).toBeFocused();
  await page.keyboard.press('ControlOrMeta+J');
  await page.keyboard.press('ControlOrMeta+Shift+Y');
  await expect(cardOf(page, 2)).toBeHidden();
  await hasFocus(page);
  await page.keyboard.press('ControlOrMeta+J');
  await expect(cardOf(page, 3)).toBeFocused();
  await expect(rowsOf(shell)).not.toContainText('4711');

  await shell.getByRole('textbox').pressSequentially('; seq 1000 1300\n');
  await expect(rowsOf(shell)).toContainText('1299');
  await page.keyboard.press('Shift+PageUp');
  await expect(rowsOf(shell)).not.toContainText('1299');
  const topLine = await rowsOf(shell).locator('> div').first().innerText();
  await page.keyboard.press('ControlOrMeta+2');
  await expect(shell).toBeHidden();
  await page.keyboard.press('ControlOrMeta+1');
  await expect(rowsOf(shell).locator('> div').first()).toHaveText(topLine);
});

test('a pane is as it was left after another screen, and a failed sign-in can be tried again', async ({
  world,
  launch,
  connectMcp,
}) => {
  installPuppet(world);
  const app = await launch();
  const page = await app.page();
  const errors: Error[] = [];
  page.on('pageerror', (error) => errors.push(error));
  await resizeWindow(app, 900, 700);
  const ide = await connectMcp();
  const lines = Array.from({ length: 60 }, (_, n) => `say: line ${n + 1}.`).join('\n');
  const row = `|${' internationalization |'.repeat(4)}\\n`;
  const prompt = `run: echo folded\n${lines}\nsay: ${row}${'|-'.repeat(4)}|\\n${row}`;
  await callTool(ide, 'run_agent', { provider: PUPPET, cwd: world.project, prompt });
  await button(cardOf(page, 1), 'Allow once').click();
  await settle(ide, 1);
  async function leaveAndReturn() {
    for (const key of ['2', '1', '2', '1', '2']) await page.keyboard.press(`ControlOrMeta+${key}`);
    await expect(paneOf(page, 1)).toBeHidden();
    await page.keyboard.press('ControlOrMeta+1');
  }

  // The prompt has the same words, after "say:".
  const lastLine = outputOf(page, 1).getByText(/^line 60/);
  await expect(lastLine).toBeVisible();
  await paneOf(page, 1).getByRole('textbox', { name: 'Output' }).press('PageUp');
  await expect(button(paneOf(page, 1), 'Latest')).toBeVisible();
  await expect(lastLine).toBeHidden();
  const topLine = await outputOf(page, 1)
    .getByText(/^line \d+/)
    .first()
    .innerText();
  await leaveAndReturn();
  await expect(
    outputOf(page, 1)
      .getByText(/^line \d+/)
      .first(),
  ).toHaveText(topLine);

  await button(paneOf(page, 1), 'Show as transcript').click();
  const transcript = page.getByRole('log', { name: 'Transcript' });
  const table = transcript.getByRole('figure', { name: 'Table' });
  await expect(table).toBeInViewport();
  expect(await table.evaluate((box) => box.scrollWidth > box.clientWidth)).toBe(true);
  await transcript.hover();
  const fold = transcript.getByRole('button', { name: /echo folded/ });
  while ((await fold.count()) === 0) {
    const before = await transcript.evaluate(({ scrollTop }) => scrollTop);
    await page.mouse.wheel(0, -300);
    // One step at a time, or a busy page would scroll past the row before drawing it.
    await expect.poll(() => transcript.evaluate(({ scrollTop }) => scrollTop)).not.toBe(before);
    await page.evaluate(() => new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn))));
  }
  await fold.click();
  await leaveAndReturn();
  await expect(fold).toBeInViewport();
  await expect(fold).toHaveAttribute('aria-expanded', 'true');
  await page.keyboard.press('ControlOrMeta+K');
  await page.getByRole('combobox', { name: 'Command palette' }).fill('fold: echo folded');
  await page.keyboard.press('Enter');
  await expect(fold).toHaveAttribute('aria-expanded', 'false');
  expect(errors).toEqual([]);

  await callTool(ide, 'run_agent', {
    provider: PUPPET,
    cwd: world.project,
    prompt: 'fail: -32000 Authentication required',
  });
  await settle(ide, 2);
  await button(page.getByRole('navigation', { name: 'Runs' }), /fail:/).click();
  await expect(button(paneOf(page, 2), 'Try again')).toBeVisible();
  await button(paneOf(page, 2), 'Try again').click();
  await expect(outputOf(page, 2)).toContainText(/❯ fail: -32000.*❯ fail: -32000/s);
});
