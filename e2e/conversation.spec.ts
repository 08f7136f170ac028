import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Locator } from '@playwright/test';
import { codexFixture } from '../test/support/fixtures/codex.ts';
import { installPuppet, PUPPET } from '../test/support/fixtures/puppet.ts';
import { makeRepository } from '../test/worktrees/repository.ts';
import { expect, test } from './support/app.ts';
import { button, callTool, cardOf, dialogOf, expectAccessible, outputOf, paneOf } from './support/window.ts';

const boxOf = (pane: Locator) => pane.getByRole('textbox', { name: /^Message/ });

async function send(box: Locator, text: string, key = 'Enter') {
  await box.fill(text);
  await box.press(key);
  await expect(box).toHaveValue('');
}

/** For one of Belay's commands that opens a dialog, which hides the box. */
async function command(box: Locator, text: string) {
  await box.fill(text);
  await box.press('Enter');
}

/** Gives the box a picture, or a text file if there is `text`. */
function give(box: Locator, how: 'paste' | 'drop', name: string, text?: string) {
  return box.evaluate(
    async (element, file) => {
      const canvas = new OffscreenCanvas(160, 90);
      canvas.getContext('2d')?.fillRect(20, 20, 120, 50);
      const data = new DataTransfer();
      data.items.add(new File([file.text ?? (await canvas.convertToBlob())], file.name));
      const init = { bubbles: true, cancelable: true, clipboardData: data, dataTransfer: data };
      element.dispatchEvent(file.how === 'paste' ? new ClipboardEvent('paste', init) : new DragEvent('drop', init));
    },
    { how, name, text },
  );
}

test('a run is read in its pane and alone, and a long request opens wide', async ({ world, launch, connectMcp }) => {
  const opened = join(world.home, 'opened');
  const noteArgument = `require('fs').appendFileSync(${JSON.stringify(opened)}, process.argv[1] + ' ')`;
  installPuppet(world, { editor: [process.execPath, '-e', noteArgument] });
  makeRepository(world);
  const app = await launch();
  const page = await app.page();
  const answer = String.raw`## Summary\n\nThe **cart** in ${'`notes.txt:2`'} is fixed.\n\n- one\n- two\n\n${'```'}sh\nnpm test\n${'```'}\n\n| File | State |\n|--|--|\n| a.ts | fine |`;
  const prompt = `say: ${answer}\nwrite: notes.txt ${'a long note '.repeat(80)}`;
  const { id } = await callTool(await connectMcp(), 'run_agent', {
    provider: PUPPET,
    cwd: world.project,
    prompt,
    keepOpen: true,
  });
  const pane = paneOf(page, id);
  await expect(outputOf(page, id)).toContainText(/The cart in notes.txt:2 is fixed.*• one.*a.ts │ fine/);
  await button(cardOf(page, id), 'Open wide').click();
  await expectAccessible(page);
  await button(dialogOf(page), 'Allow once').click();
  await expect(dialogOf(page)).toBeHidden();

  const openings = () => (existsSync(opened) ? readFileSync(opened, 'utf8') : '');
  // The pane is drawn anew as the turn ends, which drops the link under the pointer.
  await expect(pane).toContainText(/Done.*Changes: 1 file/s);
  // xterm looks for links as the pointer comes from another row, and its own layer takes the click.
  await expect(async () => {
    await outputOf(page, id).getByText('npm test').last().hover({ force: true });
    await outputOf(page, id).getByText('notes.txt:2', { exact: true }).hover({ force: true });
    await expect(pane.locator('.xterm-cursor-pointer')).toBeVisible({ timeout: 1000 });
  }).toPass({ timeout: 30_000 });
  await page.mouse.down();
  await page.mouse.up();
  await expect.poll(openings).toBe(`${world.project}/notes.txt `);

  await button(pane, 'Focus this pane').click();
  await button(pane, 'notes.txt:2').click();
  await expect.poll(openings).toBe(`${world.project}/notes.txt `.repeat(2));
  await expect(pane.getByRole('heading', { name: 'Summary', exact: true })).toBeVisible();
  await button(pane, 'Copy code').click();
  await expect.poll(() => app.electron.evaluate(({ clipboard }) => clipboard.readText())).toBe('npm test');
  await expect(pane.getByRole('region', { name: 'Changes' })).toContainText('notes.txt');
  await button(pane, 'Open a terminal here').click();
  const terminal = pane.getByRole('region', { name: 'Terminal in its folder' });
  await expect(terminal.getByRole('textbox')).toBeFocused();
  await page.keyboard.type('ls\n');
  await expect(terminal).toContainText('notes.txt');
  await expectAccessible(page);

  await button(pane, 'Show as terminal').click();
  await page.reload();
  await button(pane, 'Focus this pane').click();
  await expect(button(pane, 'Changes and terminal')).toBeVisible();
  await expect(button(pane, 'Show as transcript')).toBeVisible();
});

test('the message box completes, queues, denies, interrupts, recalls, rewinds and forks', async ({
  world,
  launch,
  connectMcp,
}) => {
  installPuppet(world);
  makeRepository(world);
  mkdirSync(join(world.project, 'src'));
  writeFileSync(join(world.project, 'src', 'basket.ts'), '');
  const app = await launch();
  const page = await app.page();
  const start = { provider: PUPPET, cwd: world.project, prompt: 'say: ready', keepOpen: true };
  const { id } = await callTool(await connectMcp(), 'run_agent', start);
  const pane = paneOf(page, id);
  const [box, output] = [boxOf(pane), outputOf(page, id)];
  await expect(pane).toContainText('Done');

  await box.pressSequentially('see @bask');
  await expect(page.getByRole('option', { name: 'src/basket.ts' })).toHaveAttribute('aria-selected', 'true');
  await box.press('Tab');
  await expect(box).toHaveValue('see @src/basket.ts ');
  await give(box, 'paste', 'shot.png');
  await expect(pane.getByRole('alert')).toContainText('takes no images');
  await expect(box).toHaveValue('see @src/basket.ts ');
  await box.fill('/');
  await expect(page.getByRole('option', { name: /compact.*cannot/ })).toBeDisabled();
  await expectAccessible(page);
  await give(box, 'drop', 'script.txt', '\nsay: from the file\n');
  await box.fill('/nonsense here\nsay: taken as text');
  await box.press('Enter');
  await expect(pane.getByRole('alert')).toContainText('no command /nonsense');
  await button(pane, 'Send as text').click();
  await expect(output).toContainText(/❯ \/nonsense here.*attached: script.txt.*taken as text.*from the file/);
  await expect(pane).toContainText('Done');

  await send(box, 'run: touch denied\nhang:');
  await box.fill('Use the other folder');
  // The card's own button is ready once the request is old enough to have been read.
  await expect(button(cardOf(page, id), 'Deny')).toBeEnabled();
  await button(pane, 'Deny with a reason').click();
  await expect(output).toContainText('denied by you: Use the other folder');

  for (const word of ['one', 'two', 'three']) await send(box, `say: ${word}`);
  const waiting = pane.getByRole('list', { name: 'Waiting messages' }).getByRole('listitem');
  await expect(waiting).toHaveCount(3);
  await button(waiting.last(), 'Move up').click();
  await expect(waiting).toHaveText(['say: one', 'say: three', 'say: two']);
  await button(waiting.first(), 'Remove').click();
  await expect(waiting).toHaveCount(2);
  await button(waiting.last(), 'Edit').click();
  await pane.getByRole('textbox', { name: 'Waiting message' }).fill('exec: echo made | tee made.txt');
  await page.keyboard.press('Enter');
  await expect(box).toBeFocused();
  await pane.getByRole('textbox', { name: 'Output' }).press('Escape');
  await expect(output).toContainText(/❯ say: three.*❯ exec: echo made/);
  await expect(pane).toContainText(/Done.*Changes: 1 file/s);

  await box.press('ArrowUp');
  await expect(box).toHaveValue('exec: echo made | tee made.txt');
  await box.press('ArrowUp');
  await expect(box).toHaveValue('say: three');
  await box.fill('');

  const made = () => existsSync(join(world.project, 'made.txt'));
  await command(box, '/undo');
  await button(dialogOf(page), 'Undo 1 file').click();
  await expect(dialogOf(page)).toBeHidden();
  expect(made()).toBe(false);
  await expect(pane).toContainText('Undone: turn 5');
  await command(box, '/redo');
  await button(dialogOf(page), 'Redo 1 file').click();
  await expect(dialogOf(page)).toBeHidden();
  expect(made()).toBe(true);

  await button(pane, 'Show as transcript').click();
  await button(pane, 'Rewind to before turn 5').click();
  await expect(dialogOf(page)).toContainText('made.txt');
  await button(dialogOf(page), 'Rewind').click();
  await expect(box).toHaveValue('exec: echo made | tee made.txt');
  expect(made()).toBe(false);
  await command(box, '/rewind');
  await expect(dialogOf(page)).toContainText('Rewind #1 to before turn 4');
  await button(dialogOf(page), 'Cancel').click();

  await button(pane, 'Fork after turn 4').click();
  await dialogOf(page).getByLabel('Message').fill('say: in the fork');
  await page.keyboard.press('Enter');
  await expect(outputOf(page, id + 1)).toContainText(/Forked here, from #1.*❯ say: in the fork/);
  await expect(boxOf(paneOf(page, id + 1))).toBeFocused();
});

test('a pasted image, a change of model and a steer reach Codex’s model', async ({ world, launch }) => {
  const model = await codexFixture.install(world);
  const page = await (await launch()).page();
  const received = () => JSON.stringify(model.requests.at(-1) ?? '');
  await button(page, /^New agent/)
    .first()
    .click();
  const form = dialogOf(page);
  await form.getByLabel('Folder').fill(world.project);
  await form.getByLabel('Prompt').fill('/');
  await page.keyboard.press('Escape');
  await form.getByLabel('Prompt').fill('say: seen');
  await give(form.getByLabel('Prompt'), 'paste', 'shot.png');
  await expect(form.getByRole('list', { name: 'Attachments' })).toHaveText('shot.png');
  await button(form, 'Start').click();
  const pane = paneOf(page, 1);
  const box = boxOf(pane);
  await expect(pane).toContainText('Done');
  expect(received()).toContain('data:image/png');
  await expect(pane.getByRole('meter', { name: 'Context' })).toBeVisible();

  await box.fill('/model');
  await box.press('Enter');
  const choice = page.getByRole('listbox').getByRole('option').nth(1);
  const name = await choice.locator('span').first().innerText();
  await choice.click();
  await box.press('Enter');
  await expect(button(pane, `Model and effort: ${name}`)).toBeVisible();

  await send(box, 'run: touch asked');
  await expect(cardOf(page, 1)).toBeVisible();
  expect(received()).toContain(`"${name}"`);
  await send(box, 'say: steered', 'ControlOrMeta+Enter');
  await expect(pane).toContainText('Sent, not yet received');
  await button(pane, 'Focus this pane').click();
  await button(cardOf(page, 1), 'Allow once').click();
  await expect(pane).toContainText('Received during the turn');
  await expect.poll(received).toContain('say: steered');
  await expect(pane.getByRole('img', { name: 'shot.png' })).toBeAttached();
  await expect(pane).toContainText('Done');

  await send(box, `tool: exec_command ${JSON.stringify({ cmd: 'sleep 300', yield_time_ms: 250 })}`);
  const background = pane.getByRole('group', { name: 'Background commands' });
  await background.getByText('1 background command').click();
  await button(background, /^Stop .*sleep 300/).click();
  await expect(background).toBeHidden();
});
