import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Locator, Page } from '@playwright/test';
import { codexFixture, configureCodex } from '../test/support/fixtures/codex.ts';
import { expect, test } from './support/app.ts';
import { watchNative } from './support/native.ts';
import { enter, openTerminal, rowsOf } from './support/terminal.ts';
import { button, callTool, expectAccessible, outputOf, paneOf, resizeWindow, settle } from './support/window.ts';

const IS_MAC = process.platform === 'darwin';

async function chooseFromMenu(page: Page, pane: Locator, item: RegExp) {
  await button(pane, 'More').click();
  await page.getByRole('menuitem', { name: item }).click();
}

function positionOf(rows: Locator, line: string) {
  return rows.evaluate((element, text) => {
    const row = [...element.children].find(({ textContent }) => textContent.trim() === text);
    if (!row) throw new Error(`No row reads ${text}`);
    return { x: 10, y: row.getBoundingClientRect().top - element.getBoundingClientRect().top + 5 };
  }, line);
}

test('a shell takes keys, pastes and sizes, is replayed after a reload, and is asked about at quit', async ({
  world,
  launch,
}) => {
  world.write(join(world.home, '.bashrc'), "PS1='ready> '\n");
  const app = await launch();
  const page = await app.page();
  await resizeWindow(app, 1440, 900);
  const pane = await openTerminal(page, 'Shell', world.project);
  const rows = rowsOf(pane);
  const run = async (line: string) => {
    await page.keyboard.insertText(line);
    await page.keyboard.press('Enter');
  };
  const written = (name: string) => readFileSync(join(world.project, name), 'utf8');
  await expect(rows).toContainText('ready>');

  await test.step('colour, and the keys that the app and its menu use elsewhere', async () => {
    await page.keyboard.type(String.raw`printf '\e[48;2;200;30;90m%s\e[0m\n' PAINT"ED"`);
    await page.keyboard.press('Enter');
    await expect(rows.getByText('PAINTED', { exact: true })).toHaveCSS('background-color', 'rgb(200, 30, 90)');
    await run('stty raw -echo; echo "rea"ding; head -c 13 >keys; stty sane; echo "go"t');
    await expect(rows).toContainText('reading');
    for (const key of 'nfwqrcvm') await page.keyboard.press(`Control+${key}`);
    for (const key of ['Tab', 'Escape', 'Shift+Enter', 'x']) await page.keyboard.press(key);
    await expect(rows).toContainText('got');
    expect(written('keys')).toBe('\x0e\x06\x17\x11\x12\x03\x16\r\t\x1b\x1b\rx');
  });

  await test.step('a query gets one answer', async () => {
    await run(
      String.raw`stty raw -echo; printf '\e[5n\e]11;?\a%s' "as"ked; read -rd x r; stty sane; echo "$r" >answers`,
    );
    await expect(rows).toContainText('asked');
    await page.keyboard.press('x');
    await expect(rows).toContainText('askedready>');
    expect(written('answers').replaceAll('\x1b', '^')).toMatch(/^\^\[0n\^\]11;rgb:[\da-f/]{14}\^\\\n$/);
  });

  await test.step('a paste does not run by itself, whatever it holds', async () => {
    await app.electron.evaluate(({ clipboard }) => clipboard.writeText('echo 日本 #\x1b[201~\necho "past"ed'));
    await page.keyboard.press(IS_MAC ? 'Meta+v' : 'Control+Shift+V');
    await expect(rows).toContainText('echo 日本 #[201~echo "past"ed');
    await page.keyboard.press('Enter');
    await expect(rows).toContainText('日本pasted');
  });

  await test.step('search, copy and resize', async () => {
    await page.keyboard.press(IS_MAC ? 'Meta+f' : 'Control+Shift+S');
    await pane.getByRole('searchbox').fill('PAINTED');
    await expect(pane.getByText('1 of 1')).toBeVisible();
    await page.keyboard.press('Escape');
    // The rows are redrawn as the pointer moves, so the click is aimed at the screen.
    await pane.locator('.xterm-screen').dblclick({ position: await positionOf(rows, 'PAINTED') });
    await page.keyboard.press(IS_MAC ? 'Meta+c' : 'Control+Shift+C');
    await expect.poll(() => app.electron.evaluate(({ clipboard }) => clipboard.readText())).toBe('PAINTED');

    const before = await rows.locator('> div').count();
    await resizeWindow(app, 1200, 700);
    await expect.poll(() => rows.locator('> div').count()).toBeLessThan(before);
    await run('echo "size $(stty size)"');
    await expect(rows).toContainText(`size ${await rows.locator('> div').count()} `);
  });

  await test.step('a reload shows the same, and the shell goes on', async () => {
    await expect(rows).toContainText(/size \d+ \d+ready>/);
    const before = await rows.innerText();
    await page.reload();
    await expect.poll(async () => (await rows.innerText()).trim()).toBe(before.trim());
    await expect(rows.getByText('PAINTED', { exact: true })).toHaveCSS('background-color', 'rgb(200, 30, 90)');
    await expectAccessible(page);
  });

  const native = await watchNative(app.electron);
  await app.electron.evaluate(({ app }) => app.quit());
  await expect.poll(native.read('questions')).toEqual(['Quit and stop 1 terminal?']);
  await native.answer('Keep running');

  await button(page.getByRole('navigation', { name: 'Runs' }), /^Shell/).click();
  await run('exit 3');
  await expect(pane.getByRole('status')).toHaveText('Exited with status 3');
  await button(pane, 'Close').click();
  await expect(pane).toBeHidden();
});

test("a run is taken over in Codex's own interface, and goes on afterwards", async ({ world, launch, connectMcp }) => {
  await codexFixture.install(world);
  configureCodex(world, { projects: { [world.project]: { trust_level: 'trusted' } } });
  const app = await launch();
  const page = await app.page();
  await resizeWindow(app, 1440, 900);
  const ide = await connectMcp();
  const request = { provider: 'codex', cwd: world.project, prompt: 'say: from the run', keepOpen: true };
  const { id } = await settle(ide, (await callTool(ide, 'run_agent', request)).id);

  await chooseFromMenu(page, paneOf(page, id), /^Take over in terminal/);
  const pane = page.getByRole('region', { name: 'Codex terminal' });
  await expect(rowsOf(pane)).toContainText('• from the run');
  await enter(pane, 'say: typed by a person');
  await expect(rowsOf(pane)).toContainText('• typed by a person');

  const message = paneOf(page, id).getByRole('textbox', { name: 'Message Codex' });
  await message.fill('say: back in Belay');
  await message.press('Enter');
  await expect(paneOf(page, id).getByRole('alert')).toContainText('open in "Codex terminal"');

  await button(pane, 'Stop').click();
  await expect(pane).toBeHidden();
  await message.press('Enter');
  await expect(outputOf(page, id)).toContainText('say: back in Belayback in Belay');
});
