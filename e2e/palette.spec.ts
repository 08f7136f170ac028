import { installPuppet, PUPPET } from '../test/support/fixtures/puppet.ts';
import { expect, test } from './support/app.ts';
import { watchNative } from './support/native.ts';
import { openTerminal } from './support/terminal.ts';
import { callTool, cardOf, expectAccessible, paneOf, resizeWindow } from './support/window.ts';

test('the palette, the keys and the native menu reach every screen, run and card', async ({
  world,
  launch,
  connectMcp,
}) => {
  installPuppet(world);
  const app = await launch();
  const page = await app.page();
  await resizeWindow(app, 900, 700);
  const client = await connectMcp();
  const start = (prompt: string, folder: string) =>
    callTool(client, 'run_agent', { provider: PUPPET, prompt, cwd: world.folder(folder) });
  const asking = await start('Tidy the <b>cart</b>\nrun: echo tidy', 'shop');
  await start('Rename the docs\nhang:', 'site');
  await expect(cardOf(page, asking.id)).toBeVisible();
  const palette = page.getByRole('dialog', { name: 'Command palette' });
  const currentTab = page.getByRole('navigation', { name: 'Screens' }).locator('[aria-current]');
  async function choose(words: string, keys = 'ControlOrMeta+K') {
    await page.keyboard.press(keys);
    await expect(palette.getByRole('combobox')).toBeFocused();
    await page.keyboard.type(words);
    await page.keyboard.press('Enter');
    await expect(palette).toBeHidden();
  }

  await page.keyboard.press('ControlOrMeta+K');
  await expect(palette.getByRole('option', { name: 'Tidy the <b>cart</b>' })).toBeVisible();
  await expectAccessible(page);
  await page.keyboard.press('Escape');
  await expect(palette).toBeHidden();

  for (const [key, tab] of Object.entries({
    2: 'Approvals',
    3: 'Graph',
    4: 'Changes',
    5: 'History',
    6: 'Providers',
    ',': 'Settings',
  })) {
    await page.keyboard.press(`ControlOrMeta+${key}`);
    await expect(currentTab).toContainText(tab);
  }
  await page.keyboard.press('ControlOrMeta+3');
  await expect(page.locator('.react-flow__node')).toHaveCount(2);
  await choose('state needs approval');
  await expect(page.locator('.react-flow__node')).toHaveCount(1);
  await choose('turn on earlier runs');
  await expect(page.getByLabel('Earlier runs')).toBeChecked();
  await page.keyboard.press('ControlOrMeta+,');
  await choose('next waiting');
  await expect(cardOf(page, asking.id)).toBeFocused();
  await choose('providers');
  await expect(currentTab).toHaveText('Providers');
  await choose('shop tidy');
  await expect(paneOf(page, asking.id)).toBeVisible();
  await choose('zebra crossing');
  await expect(page.getByRole('searchbox')).toHaveValue('zebra crossing');
  await choose('new agent');
  const form = page.getByRole('dialog', { name: 'New agent' });
  await expect(form.locator(':focus')).toHaveCount(1);
  await page.keyboard.press('Escape');

  const shell = await openTerminal(page, 'Shell', world.project);
  await expect(shell.getByRole('textbox')).toBeFocused();
  await choose('dark theme', 'ControlOrMeta+Shift+P');
  await expect.poll(() => app.electron.evaluate(({ nativeTheme }) => nativeTheme.themeSource)).toBe('dark');

  const native = await watchNative(app.electron);
  await native.closeWindow();
  await expect.poll(native.windowCount).toBe(0);
  const reopened = app.electron.waitForEvent('window');
  await app.electron.evaluate(({ Menu }) => Menu.getApplicationMenu()?.getMenuItemById('connect')?.click());
  await expect((await reopened).getByRole('heading', { name: 'Connect an IDE' })).toBeVisible();
});
