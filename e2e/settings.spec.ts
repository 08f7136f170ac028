import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Page } from '@playwright/test';
import { parse } from 'jsonc-parser';
import { Settings } from '../src/shared/settings.ts';
import { claudeTurn, writeClaudeSession } from '../test/history/records.ts';
import { REPO, type World } from '../test/support/world.ts';
import { expect, test } from './support/app.ts';
import { button, callTool, dialogOf, expectAccessible, settle } from './support/window.ts';

const fileOf = (world: World) => join(world.dataFolder, 'settings.json');
const textOf = (world: World) => readFileSync(fileOf(world), 'utf8');
const saved = (world: World, key: string) => expect.poll(() => parse(textOf(world))[key]);
const group = (page: Page, name: string) => page.getByRole('group', { name, exact: true });

async function openSection(page: Page, name: string) {
  await button(page.getByRole('navigation', { name: 'Screens' }), 'Settings').click();
  await button(page.getByRole('navigation', { name: 'Sections' }), name).click();
}

test('every setting has an accessible control and a line in the manual', async ({ launch }) => {
  const page = await (await launch()).page();
  await openSection(page, 'General');
  const shown: string[] = [];
  for (const section of await page.getByRole('navigation', { name: 'Sections' }).getByRole('button').all()) {
    await section.click();
    await expect(page.getByRole('region', { name: await section.innerText(), exact: true })).toBeVisible();
    shown.push(...(await page.locator('fieldset h3 code').allInnerTexts()));
    await expectAccessible(page);
  }
  const keys = Object.keys(Settings.shape);
  expect(shown.toSorted()).toEqual(keys.toSorted());
  const manual = readFileSync(join(REPO, 'docs', 'settings.md'), 'utf8');
  expect(keys.filter((key) => !manual.includes(`| \`${key}\` |`))).toEqual([]);
});

test('changes are saved as you go, around comments and edits by hand', async ({ world, launch }) => {
  const original = '{\n  // Slow laptop\n  "maxRuns": 3,\n  "trustedFolders": [\n    "/srv/a" // reviewed\n  ]\n}\n';
  world.write(fileOf(world), original);
  const page = await (await launch()).page();

  await openSection(page, 'Limits');
  const turns = group(page, 'Turns at once');
  await turns.getByRole('textbox').fill('51');
  await page.keyboard.press('Enter');
  await expect(turns.getByRole('alert')).toContainText('from 1 to 50');
  expect(textOf(world)).toBe(original);
  await turns.getByRole('textbox').fill('7');
  await page.keyboard.press('Tab');
  await expect(page.getByRole('contentinfo')).toContainText('0 of 7 slots');
  await expect(turns.getByRole('alert')).toHaveCount(0);
  expect(textOf(world)).toBe(original.replace('3', '7'));

  world.write(fileOf(world), original.replace('3', '9'));
  await expect(turns.getByRole('textbox')).toHaveValue('9');
  await group(page, 'Delegation depth').getByRole('textbox').fill('2');
  await page.keyboard.press('ControlOrMeta+1');
  await saved(world, 'maxDepth').toBe(2);

  await openSection(page, 'Access and trust');
  const trusted = group(page, 'Trusted folders');
  await trusted.getByRole('textbox').fill('project');
  await button(trusted, 'Add').click();
  await expect(trusted.getByRole('alert')).toContainText('not a full path');
  await trusted.getByRole('textbox').fill('~/project');
  await button(trusted, 'Add').click();
  await button(dialogOf(page), 'Trust').click();
  await saved(world, 'trustedFolders').toEqual(['/srv/a', '~/project']);
  await page.getByRole('radio', { name: /never asks/ }).click();
  await button(dialogOf(page), 'Raise the limit').click();
  await expect(group(page, 'Limit for IDEs and scripts')).toContainText('you are never asked');
  await saved(world, 'ceiling').toEqual({ sandbox: 'danger-full-access', approvals: 'auto' });
  expect(textOf(world)).toMatch(/\/\/ Slow laptop.*\/\/ reviewed/s);

  const broken = '{ "maxRuns": 4, "theme": ';
  world.write(fileOf(world), broken);
  await expect(page.getByRole('alert')).toContainText('line 1, column');
  await expect(button(trusted, 'Remove /srv/a')).toBeDisabled();
  await expect(page.getByRole('switch', { name: 'Approve from a terminal' })).toBeDisabled();
  await expectAccessible(page);
  expect(textOf(world)).toBe(broken);
  world.write(fileOf(world), '{}');
  await expect(trusted.getByRole('listitem')).toHaveCount(0);

  await openSection(page, 'General');
  await page.emulateMedia({ colorScheme: null });
  await page.getByRole('combobox', { name: 'Theme' }).selectOption('Dark');
  await page.waitForFunction(() => matchMedia('(prefers-color-scheme: dark)').matches);

  const login = join(
    world.home,
    ...(process.platform === 'darwin' ? ['Library', 'LaunchAgents'] : ['.config', 'autostart']),
  );
  const entries = () =>
    existsSync(login) ? readdirSync(login).map((name) => readFileSync(join(login, name), 'utf8')) : [];
  const atLogin = page.getByRole('switch', { name: 'Start in the tray at login' });
  await atLogin.click();
  await expect(atLogin).toBeChecked();
  await expect.poll(entries).toEqual([expect.stringContaining('--tray')]);
  await atLogin.click();
  await expect.poll(entries).toEqual([]);
});

test('a setting that deletes or widens asks first, with a count', async ({ world, launch }) => {
  world.writeSettings({});
  for (const days of [1, 10, 20, 400]) {
    writeClaudeSession(world, claudeTurn(world.project, `${days} days old`, 'OK', Date.now() - days * 86_400_000));
  }
  const page = await (await launch()).page();
  const dialog = dialogOf(page);
  await openSection(page, 'History and privacy');
  const days = group(page, 'Forget conversations after').getByRole('textbox');
  await days.fill('3');
  await page.keyboard.press('Tab');
  await expect(dialog).toContainText('its copy of 3 conversations');
  await expect(button(dialog, 'Cancel')).toBeFocused();
  await page.keyboard.press('Enter');
  await expect(days).toHaveValue('0');
  expect(parse(textOf(world))).not.toHaveProperty('historyRetentionDays');

  await days.fill('365');
  await page.keyboard.press('Enter');
  await expect(dialog).toContainText('its copy of 1 conversation now');
  await button(dialog, 'Delete older conversations').click();
  await expect(page.getByRole('region', { name: 'Disk used' })).toContainText('for 3 conversations');

  await button(page, 'Add a client').click();
  await dialog.getByLabel('Client name').fill('zed');
  await dialog.getByLabel('Folders').fill('*');
  await button(dialog, 'Save').click();
  const question = page.getByRole('dialog', { name: 'Open History to zed?' });
  await expect(question).toContainText('3 conversations');
  await button(question, 'Cancel').click();
  await expect(dialog.getByLabel('Folders')).toHaveValue('*');
  await button(dialog, 'Save').click();
  await button(question, 'Open History').click();
  await saved(world, 'historyAccess').toEqual({ zed: ['*'] });
});

test('an agent of your own is added, run, edited and removed; so is a target', async ({
  world,
  launch,
  connectMcp,
}) => {
  world.writeSettings({});
  const page = await (await launch()).page();
  const dialog = dialogOf(page);
  await openSection(page, 'Agent programs');
  await button(page, 'Add an agent').click();
  await dialog.getByLabel('Id').fill('codex');
  await dialog.getByLabel('Program').fill('node');
  await dialog.getByLabel('Arguments').fill(`${join(REPO, 'test', 'support', 'puppet', 'agent.mjs')}\n`);
  await button(dialog, 'Save').click();
  await expect(dialog.getByRole('alert')).toContainText('none of: codex');
  await expectAccessible(page);
  await dialog.getByLabel('Id').fill('mine');
  await button(dialog, 'Save').click();
  await expect(page.getByRole('list', { name: 'Access levels' })).toContainText(/read-only: refused/i);

  const ide = await connectMcp();
  const { id } = await callTool(ide, 'run_agent', { provider: 'mine', cwd: world.project, prompt: 'say: hello' });
  expect(await settle(ide, id)).toMatchObject({ status: 'succeeded', answer: 'hello' });

  await button(page, 'Edit mine').click();
  await dialog.getByLabel('Name to show').fill('My agent');
  await button(dialog, 'Save').click();
  await saved(world, 'acpAgents').toMatchObject({ mine: { label: 'My agent', args: [expect.any(String)] } });
  await button(page, 'Remove mine').click();
  await button(dialog, 'Remove').click();
  await saved(world, 'acpAgents').toEqual({});

  await openSection(page, 'Targets');
  await button(page, 'Add a target').click();
  await dialog.getByLabel('Name').fill('box');
  await dialog.getByLabel('Kind').selectOption('pool');
  await dialog.getByLabel('Targets').fill('missing');
  await button(dialog, 'Save').click();
  await expect(dialog.getByRole('alert')).toContainText('"missing" is not');
  await dialog.getByLabel('Kind').selectOption('command');
  await dialog.getByLabel('Program and arguments').fill('env\n-i');
  await button(dialog, 'Save').click();
  await saved(world, 'targets').toMatchObject({ box: { command: ['env', '-i'] } });
});
