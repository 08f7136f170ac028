import { installPuppet, PUPPET } from '../test/support/fixtures/puppet.ts';
import { expect, test } from './support/app.ts';
import { callTool, cardOf, dialogOf, expectAccessible, paneOf, resizeWindow } from './support/window.ts';

const AGENTS = 20;

test('twenty agents are answered, written to and stopped without a mouse, and a screen reader follows them', async ({
  world,
  launch,
  connectMcp,
}) => {
  installPuppet(world, { maxRuns: AGENTS });
  const app = await launch();
  const page = await app.page();
  const { keyboard } = page;
  await resizeWindow(app, 1280, 800);
  const ide = await connectMcp();
  const palette = page.getByRole('dialog', { name: 'Command palette' });
  const box = (id: number) => page.locator(`#message-box-${id}`);
  async function search(words: string) {
    await keyboard.press('ControlOrMeta+Shift+P');
    await expect(palette.getByRole('combobox')).toBeFocused();
    await keyboard.type(words);
  }
  async function choose(words: string) {
    await search(words);
    await keyboard.press('Enter');
    await expect(palette).toBeHidden();
  }
  for (let id = 1; id <= AGENTS; id++) {
    const prompt = `Task ${id}\n${id === 7 ? 'run: echo seven' : 'say: Ready.'}`;
    await callTool(ide, 'run_agent', { provider: PUPPET, prompt, cwd: world.folder(`p${id}`), keepOpen: true });
  }
  await expect(cardOf(page, 7)).toBeVisible();

  await test.step('the sheet lists the keys', async () => {
    await keyboard.press('ControlOrMeta+/');
    await expect(dialogOf(page).getByRole('row', { name: /^Next agent or terminal/ })).toContainText(']');
    await expectAccessible(page);
    await keyboard.press('Escape');
  });

  await test.step('one key goes round all of them', async () => {
    for (let id = 1; id <= AGENTS + 1; id++) {
      await keyboard.press('ControlOrMeta+Shift+BracketRight');
      await expect(box(id > AGENTS ? 1 : id)).toBeFocused();
    }
    await keyboard.press('ControlOrMeta+Shift+BracketLeft');
    await expect(box(AGENTS)).toBeFocused();
  });

  await test.step('only the card that has the focus can be answered from the palette', async () => {
    await choose('task 7');
    await expect(box(7)).toBeFocused();
    await search('allow');
    await expect(palette.getByRole('option')).toHaveText([/^Search for/]);
    await keyboard.press('Escape');
    await expect(box(7)).toBeFocused();
    await keyboard.press('ControlOrMeta+Shift+J');
    await expect(cardOf(page, 7)).toBeFocused();
    await expect(cardOf(page, 7).getByRole('button', { name: 'Allow once' })).toBeEnabled();
    await search('allow');
    await expect(palette.getByRole('option').first()).toContainText(/Allow once.*run 7.*Y$/);
    await keyboard.press('Enter');
    await expect(cardOf(page, 7)).toBeHidden();
  });

  await test.step("the palette has the pane's buttons and its menu", async () => {
    await choose('task 12');
    await expect(box(12)).toBeFocused();
    await search('');
    await expect(palette.getByRole('option', { name: /^Focus this pane.*#12.*F$/ })).toHaveCount(1);
    await keyboard.press('Escape');
    await expect(box(12)).toBeFocused();
    await choose('change access');
    await expect(dialogOf(page)).toContainText('Change access');
    await keyboard.press('Escape');
    await expect(box(12)).toBeFocused();
    await choose('stop and close');
    await expect(paneOf(page, 12)).toBeHidden();
    await keyboard.press('ControlOrMeta+5');
    await expect(page.getByRole('tab', { name: 'Usage' })).toBeVisible();
    await choose('usage');
    await expect(page.getByText('Estimated cost')).toBeVisible();
  });

  await test.step('a screen reader hears the steps and the answer of the selected run, and the end of another', async () => {
    await choose('screen reader');
    const spoken = page.getByRole('log', { name: 'What the agents do' });
    await choose('task 3');
    await expect(box(3)).toBeFocused();
    await expect(paneOf(page, 3).getByRole('log', { name: 'Transcript' })).toContainText('Ready.');
    await keyboard.insertText('run: echo three\nsay: All three done.');
    await keyboard.press('Enter');
    await expect(spoken).toContainText('echo three');
    await expect(cardOf(page, 3).getByRole('button', { name: 'Allow once' })).toBeEnabled();
    await keyboard.press('ControlOrMeta+Shift+J');
    await keyboard.press('ControlOrMeta+Shift+Y');
    await expect(spoken).toContainText(/Done\. .*All three done\./);
    await callTool(ide, 'send_message', { id: 4, prompt: 'fail: -32603 No luck' });
    await expect(spoken).toContainText(/Task 4, run 4: .*No luck/);
  });

  await test.step('and the output of the terminal that has the focus', async () => {
    await keyboard.press('ControlOrMeta+Shift+T');
    await expect(dialogOf(page).getByLabel('Folder')).toBeFocused();
    await keyboard.press('Enter');
    const shell = page.getByRole('region', { name: 'Shell', exact: true });
    await expect(shell.getByRole('textbox')).toBeFocused();
    await keyboard.type('expr 4000 + 711\n');
    await expect(shell.locator('[aria-live="polite"]')).toContainText('4711');
    await expect(shell.getByRole('listitem').filter({ hasText: '4711' })).toHaveCount(1);
    await expectAccessible(page);
    await keyboard.press('ControlOrMeta+Shift+BracketRight');
    await expect(box(1)).toBeFocused();
    await expect(shell.locator('[aria-live="polite"]')).toHaveCount(0);
  });
});
