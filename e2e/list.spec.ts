import { installPuppet, PUPPET } from '../test/support/fixtures/puppet.ts';
import { makeRepository } from '../test/worktrees/repository.ts';
import { expect, test } from './support/app.ts';
import { button, callTool, cardOf, dialogOf, expectAccessible, paneOf, resizeWindow } from './support/window.ts';

const NEXT = 'ControlOrMeta+Shift+J';

test('the list says what needs the person, one key goes through it, and runs are filed away', async ({
  world,
  launch,
  connectMcp,
}) => {
  installPuppet(world);
  makeRepository(world, { 'a.txt': 'a' });
  const app = await launch();
  const page = await app.page();
  await resizeWindow(app, 1100, 560);
  const ide = await connectMcp();
  const list = page.getByRole('navigation', { name: 'Runs' });
  const group = (name: string) => list.getByRole('group', { name, exact: true });
  const row = (title: string, within = list) => button(within, new RegExp(`^${title}`));
  const choose = (name: string) => page.getByRole('menuitem', { name, exact: true }).click();
  const gate = `${world.home}/go`;
  async function start(title: string, script: string, cwd: string, more = {}) {
    const prompt = `${title}\nuntil: ${gate}\n${script}`;
    return (await callTool(ide, 'run_agent', { provider: PUPPET, prompt, cwd, ...more })).id;
  }
  const tab = button(page, 'Graph');
  const tabPlace = await tab.boundingBox();

  const docs = await start('Please write the docs.', 'say: Written.', world.folder('site'), { keepOpen: true });
  const tax = await start('Charge tax', 'exec: echo b | tee b.txt', world.project, { isolation: 'worktree' });
  const broken = await start('Upgrade', 'fail: -32603 No luck', world.folder('shop'));
  const keys = await start('Rotate keys', 'run: echo rotated', world.folder('infra'));
  await expect(row('Write the docs', group('site'))).toBeVisible();
  world.write(gate, '');
  await expect(group('Unread').locator('[data-run]')).toHaveCount(3);
  await expect(row('Write the docs')).toContainText('site · Done');
  await expect(row('Rotate keys', group('Waiting'))).toBeVisible();
  await expect(paneOf(page, keys)).toBeVisible();
  await expect(cardOf(page, keys)).toBeVisible();
  expect(await tab.boundingBox()).toEqual(tabPlace);

  await test.step('after an absence it says what happened', async () => {
    await page.evaluate(() => localStorage.setItem('last-active', String(Date.now() - 3_600_000)));
    await page.reload();
    const away = page.getByRole('region', { name: 'While you were away' });
    await expect(away).toContainText(/1 waiting for youRotate keys.*1 failedUpgrade.*2 finished/);
    await expectAccessible(page);
    await page.keyboard.press('ControlOrMeta+B');
    await page.keyboard.press('ControlOrMeta+Shift+B');
    await expect(button(list, 'Unread: 3')).toBeVisible();
    await expect(cardOf(page, keys)).toBeHidden();
    await page.keyboard.press(NEXT);
    await expect(cardOf(page, keys)).toBeFocused();
    await expect(away).toBeHidden();
    await button(list, 'Show the list').click();
  });

  await test.step('the key goes on from the cards to what failed, and reading moves a run on', async () => {
    await cardOf(page, keys).focus();
    await page.keyboard.press(NEXT);
    await expect(paneOf(page, broken).getByRole('textbox', { name: /^Message/ })).toBeFocused();
    for (const left of [2, 1]) {
      await expect(list.getByText('unread', { exact: true })).toHaveCount(left);
      await page.keyboard.press(NEXT);
    }
    await expect(list.getByText('unread', { exact: true })).toHaveCount(0);
    await row('Upgrade', group('shop')).click();
    await expect(row('Charge tax', group('Ready to land'))).toContainText('1 file to review');
    await expect(group('Unread')).toBeHidden();
  });

  await test.step('after an absence the key also goes to a failure that is no longer unread', async () => {
    await page.evaluate(() => localStorage.setItem('last-active', String(Date.now() - 3_600_000)));
    await page.reload();
    await expect(page.getByRole('region', { name: 'While you were away' })).toContainText(/1 waiting.*1 failed/);
    await page.keyboard.press(NEXT);
    await expect(cardOf(page, keys)).toBeFocused();
    await page.keyboard.press(NEXT);
    await expect(paneOf(page, broken).getByRole('textbox', { name: /^Message/ })).toBeFocused();
  });

  await test.step('renaming, pinning and archiving', async () => {
    await row('Upgrade').press('F2');
    await expect(dialogOf(page).getByLabel('Title')).toBeFocused();
    await page.keyboard.type('React 19\n');
    await row('React 19').click({ button: 'right' });
    await choose('Pin');
    await row('React 19', group('Pinned')).press('Delete');
    await expect(row('React 19')).toBeHidden();
    await button(page, 'Undo').click();
    await expect(row('React 19', group('Pinned'))).toBeVisible();
    await row('Write the docs').press('Delete');
    await expect(row('Write the docs')).toBeHidden();
    await list.getByLabel('Filter runs').fill('SITE docs');
    await expect(list.locator('[data-run]')).toHaveText([/^Write the docs.*archived/]);
    await page.keyboard.press('Escape');
  });

  await test.step('deleting together leaves work that has not landed', async () => {
    await row('Charge tax').click({ modifiers: ['ControlOrMeta'] });
    await row('Charge tax').press('Shift+ArrowDown');
    await expect(list).toContainText('2 selected');
    await button(list, 'Act on the selected runs').click();
    await choose('Delete…');
    await button(dialogOf(page), 'Delete').click();
    await expect(dialogOf(page).getByRole('alert')).toContainText(`Run ${tax} has work that has not landed`);
    await button(dialogOf(page), 'Cancel').click();
    await expect(list.locator('[data-run]')).toHaveText([/^Rotate keys/, /^Charge tax/]);
  });

  await callTool(ide, 'send_message', { id: docs, prompt: 'say: Again.' });
  await expect(row('Write the docs')).toBeVisible();
});
