import type { Page } from '@playwright/test';
import { claudeFixture } from '../test/support/fixtures/claude.ts';
import { codexFixture, configureCodex } from '../test/support/fixtures/codex.ts';
import { startOpenAiAccount, USER_CODE } from '../test/terminals/openai-account.ts';
import { expect, test } from './support/app.ts';
import { enter, openTerminal, rowsOf } from './support/terminal.ts';
import { button, callTool, expectAccessible, resizeWindow, settle } from './support/window.ts';

async function showCard(page: Page, provider: string) {
  await button(page, 'Providers').click();
  return page.getByRole('region', { name: provider, exact: true });
}

test("five signed-out runs give one notice, and a key typed into Codex's interface resumes the queue", async ({
  world,
  launch,
  connectMcp,
}) => {
  world.writeSettings({ maxRuns: 5 });
  await codexFixture.installSignedOut(world);
  configureCodex(world, { projects: { [world.project]: { trust_level: 'trusted' } } });
  const app = await launch();
  const page = await app.page();
  await resizeWindow(app, 1440, 900);
  const ide = await connectMcp();
  const ask = () => callTool(ide, 'ask_agent', { provider: 'codex', cwd: world.project, prompt: 'say: hi', waitMs: 0 });
  await Promise.all(Array.from({ length: 6 }, ask));
  for (const id of [1, 2, 3, 4, 5]) expect(await settle(ide, id)).toMatchObject({ status: 'failed' });
  const notice = page.getByRole('alert').filter({ hasText: 'Codex is signed out' });
  await expect(notice).toHaveCount(1);
  await expect(page.getByRole('navigation', { name: 'Runs' })).toContainText('Queued: Codex is signed out');

  const pane = await openTerminal(page, 'Codex', world.project);
  await button(pane, 'Focus this pane').click();
  await expect(rowsOf(pane)).toContainText('3. Sign in another way');
  await pane.getByRole('textbox').press('3');
  await expect(rowsOf(pane)).toContainText(/1\. .{0,30}API key/);
  await page.keyboard.press('1');
  await expect(rowsOf(pane)).toContainText('Paste or type your API key');
  await page.keyboard.type('sk-made-up');
  await page.keyboard.press('Enter');

  await expect(notice).toHaveCount(0);
  expect(await settle(ide, 6)).toMatchObject({ status: 'succeeded', answer: 'hi' });
  await callTool(ide, 'send_message', { id: 1, prompt: 'say: resumed' });
  expect(await settle(ide, 1)).toMatchObject({ status: 'succeeded', answer: 'resumed' });
  await enter(pane, 'say: signed in here');
  await expect(rowsOf(pane)).toContainText('• signed in here');
  await expect(await showCard(page, 'Codex')).toContainText('API key saved by codex login');
});

test('the path is overridden, and Sign in and Sign out run in a pane with the status following', async ({
  world,
  launch,
}) => {
  await codexFixture.installSignedOut(world);
  const account = await startOpenAiAccount(world);
  const app = await launch();
  const page = await app.page();
  const card = await showCard(page, 'Codex');
  await expect(card).toContainText(/AccountSigned out.*Models.*Version\d+\.\d+\.\d+ · supported/);
  await expect(page.getByRole('region', { name: 'Gemini CLI' })).toContainText(/not installed.*npm install/);

  async function setPath(path: string) {
    await button(card, 'Change path').click();
    await card.getByLabel('Path of the executable').fill(path);
    await button(card, 'Save').click();
  }
  await setPath('~/nowhere');
  await expect(card).toContainText('Codex is not at ~/nowhere');
  await setPath(account.codexPath);
  await expect(card).toContainText('~/tools/codexset by you');

  await page.keyboard.press('ControlOrMeta+N');
  const form = page.getByRole('dialog', { name: 'New agent' });
  await form.getByLabel('Provider').selectOption('codex');
  await form.getByLabel('Prompt').fill('Tidy the cart');
  await button(form, 'Sign in').click();
  await expect(rowsOf(form)).toContainText(USER_CODE);
  account.agree();
  await expect(form).toContainText('Paid for by: ChatGPT plus plan');
  await expect(form.getByLabel('Prompt')).toBeFocused();
  await page.keyboard.press('Escape');
  await expect(card).toContainText('Signed inPaid for byChatGPT plus plan of ada@example.comQuota38% of 5 h limit');
  await expect(page.getByRole('contentinfo')).toContainText('Codex 38% of 5 h limit');
  await expectAccessible(page);

  await button(page, 'New agent').click();
  await expect(form.getByLabel('Prompt')).toHaveValue('Tidy the cart');
  await expect(button(form, 'Sign in')).toBeHidden();
  await page.keyboard.press('Escape');

  await button(card, 'Sign out').click();
  await expect(card).toContainText('AccountSigned out');
  await expect(page.getByRole('contentinfo')).not.toContainText('limit');
});

test('a key beside a subscription is named as what pays, on both screens', async ({ world, launch }) => {
  await claudeFixture.install(world);
  world.env.CLAUDE_CODE_OAUTH_TOKEN = 'made-up-token';
  const page = await (await launch()).page();
  const payer = 'API key from ANTHROPIC_API_KEY, not your Claude subscription';
  const card = await showCard(page, 'Claude Code');
  await expect(card).toContainText(payer);
  await button(card, 'Test').click();
  await expect(card.getByRole('status')).toHaveText('checking…');
  await expect(card.getByRole('status')).toHaveText('ready');

  await button(page, 'New agent').click();
  const dialog = page.getByRole('dialog', { name: 'New agent' });
  await dialog.getByLabel('Provider').selectOption('claude');
  await expect(dialog).toContainText(payer);
  await expect(page.locator('body')).not.toContainText('made-up');
});
