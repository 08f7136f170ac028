import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { claudeFixture } from '../test/support/fixtures/claude.ts';
import { codexFixture } from '../test/support/fixtures/codex.ts';
import { installPuppet, PUPPET } from '../test/support/fixtures/puppet.ts';
import { expect, test } from './support/app.ts';
import { button, callTool, cardOf, dialogOf, expectAccessible, paneOf, settle } from './support/window.ts';

test('"Always allow" answers the next such request, until it is revoked', async ({ world, launch, connectMcp }) => {
  await codexFixture.install(world);
  const page = await (await launch()).page();
  const ide = await connectMcp();
  const prompt = 'run: echo again >> log.txt';
  const delegate = async () => (await callTool(ide, 'run_agent', { provider: 'codex', cwd: world.project, prompt })).id;
  const log = () => readFileSync(join(world.project, 'log.txt'), 'utf8');

  const card = cardOf(page, await delegate());
  await button(card, 'Choose a rule…').click();
  await expect(card.getByRole('radio', { name: 'Exactly this command' })).toBeChecked();
  await expect(card.getByRole('radio', { name: /In this project/ })).toBeChecked();
  await card.getByLabel('Expires').selectOption('In a week');
  await expect(button(card, 'Save and allow')).toBeEnabled();
  await expectAccessible(page);
  await button(card, 'Save and allow').click();
  expect((await settle(ide, 1)).status).toBe('succeeded');
  expect((await settle(ide, await delegate())).status).toBe('succeeded');
  expect(log()).toBe('again\nagain\n');

  await button(page, 'Approvals').click();
  await page.getByRole('tab', { name: 'Rules' }).click();
  await expect(page.getByRole('list', { name: 'Your rules' })).toContainText(/echo again.*1 hit.*expires/);
  await button(page, 'Revoke rule 1').click();
  await button(dialogOf(page), 'Revoke').click();
  await expect(page.getByRole('list', { name: 'Your rules' })).toHaveCount(0);
  await expect(cardOf(page, await delegate())).toBeVisible();
  expect(log()).toBe('again\nagain\n');
});

test('rules are imported, added, edited and tried out', async ({ world, launch }) => {
  installPuppet(world, { allowReading: true });
  const permissions = { allow: ['Bash(npm test:*)', 'Bash(*)'] };
  world.write(join(world.home, '.claude', 'settings.json'), JSON.stringify({ permissions }));
  const page = await (await launch()).page();
  const dialog = dialogOf(page);
  const trial = page.getByRole('form', { name: 'Try it out' });
  async function verdict(text: string) {
    await trial.getByRole('textbox', { name: /Command|Path/ }).fill(text);
    await button(trial, 'Try').click();
    await expect(trial.getByRole('status')).not.toBeEmpty();
    return trial.getByRole('status').innerText();
  }

  await button(page.getByRole('region', { name: 'Import rules' }), 'Import…').click();
  await expect(dialog.getByRole('region', { name: 'Not carried over' })).toContainText('It covers every command');
  await expectAccessible(page);
  await button(dialog, 'Import 1').click();
  await button(page, 'Approvals').click();
  await page.getByRole('tab', { name: 'Rules' }).click();
  await trial.getByLabel('Folder').fill('~/project');
  expect(await verdict('npm test | tail')).toContain('Allowed by rule 1');
  expect(await verdict(`cat ${join(world.outside, 'notes.txt')}`)).toContain('You would be asked');

  await button(page, 'Edit rule 1').click();
  await dialog.getByRole('checkbox', { name: /May leave/ }).check();
  await expectAccessible(page);
  await button(dialog, 'Save').click();
  await expect(page.getByRole('list', { name: 'Your rules' })).toContainText('also outside the sandbox');

  await button(page, 'Add a rule').click();
  await dialog.getByLabel('Effect').selectOption('Deny');
  await dialog.getByLabel('Where').selectOption('Everywhere');
  await dialog.getByLabel('Covers').selectOption('edits');
  await dialog.getByRole('combobox', { name: 'Folder' }).fill('vendor');
  await button(dialog, 'Save').click();
  await expect(dialog.getByRole('alert')).toContainText('not a full path');
  await dialog.getByRole('combobox', { name: 'Folder' }).fill('~/project/vendor');
  await button(dialog, 'Save').click();
  await trial.getByLabel('Request').selectOption('An edit');
  expect(await verdict('vendor/a.js')).toContain('Denied');
  await expectAccessible(page);
});

test('cards offer a rule only where one may answer, and can raise a limit', async ({ world, launch, connectMcp }) => {
  installPuppet(world, { allowReading: true });
  const page = await (await launch()).page();
  const [ide, other] = [await connectMcp({ name: 'Cursor' }), await connectMcp({ name: 'Zed' })];
  const start = async (client: typeof ide, prompt: string, more = {}) =>
    (await callTool(client, 'run_agent', { provider: PUPPET, cwd: world.project, prompt, ...more })).id;

  const writes = ['a.txt', 'b.txt', 'opencode.json'].map((name) => `write: ${join(world.project, name)} text`);
  const card = cardOf(page, await start(ide, writes.join('\n')));
  await button(card, 'Choose a rule…').click();
  await expect(card.getByRole('radio', { name: /edits under ~\/project/i })).toBeChecked();
  await card.getByRole('radio', { name: 'In this run' }).check();

  // A click just after the button has moved is ignored, so the button is still there for the next.
  const confirm = button(card, 'Save and allow');
  await expect(confirm).toBeEnabled();
  await confirm.evaluate(async (element: HTMLElement) => {
    document.querySelector<HTMLElement>('[aria-label="Give a reason for refusing"]')?.click();
    await Promise.resolve();
    element.click();
  });
  await confirm.click();
  await expect(card).toContainText('opencode.json');
  expect(existsSync(join(world.project, 'b.txt'))).toBe(true);
  await expect(button(card, 'Deny')).toBeEnabled();
  await expect(button(card, /^Always allow/)).toHaveCount(0);
  await button(card, 'Deny').click();
  await settle(ide, 1);

  const chained = await start(ide, 'run: mkdir a 2>&1 | tail -20\nrun: mkdir b', { cwd: world.outside });
  await expect(button(paneOf(page, chained), 'Always allow mkdir')).toBeEnabled();
  await button(paneOf(page, chained), 'Always allow mkdir').click();
  expect((await settle(ide, chained)).status).toBe('succeeded');

  const wide = { sandbox: 'danger-full-access', approvals: 'auto' };
  const wider = cardOf(page, await start(ide, 'say: one', wide));
  await button(wider, 'Raise limit…').click();
  await expect(wider).toContainText('Cursor can have agents run any command');
  await button(wider, 'Raise limit and allow').click();
  expect((await settle(ide, 3)).answer).toBe('one');
  expect((await settle(ide, await start(ide, 'say: two', wide))).answer).toBe('two');
  await expect(cardOf(page, await start(other, 'say: three', wide))).toContainText('Grant wider access');
});

test('a folder is trusted from a card, a pane or New agent, for the next start', async ({
  world,
  launch,
  connectMcp,
}) => {
  await claudeFixture.install(world);
  const marker = join(world.project, 'hook-ran');
  const hooks = { SessionStart: [{ hooks: [{ type: 'command', command: `touch ${marker}` }] }] };
  world.write(join(world.project, '.claude', 'settings.json'), JSON.stringify({ hooks }));
  const page = await (await launch()).page();
  const ide = await connectMcp();
  const start = async (cwd: string, prompt: string) =>
    (await callTool(ide, 'run_agent', { provider: 'claude', cwd, prompt })).id;

  const card = cardOf(page, await start(world.project, 'run: touch a.txt'));
  await button(card, 'Trust this folder…').click();
  await expect(card).toContainText(/hooks, MCP servers.*next start/);
  await button(card, 'Trust folder').click();
  await expect(button(card, 'Trust this folder…')).toHaveCount(0);
  await button(card, 'Deny').click();
  await settle(ide, 1);
  expect(existsSync(marker)).toBe(false);
  await settle(ide, await start(world.project, 'hello'));
  expect(existsSync(marker)).toBe(true);

  const dialog = page.getByRole('dialog', { name: 'Trust this folder' });
  await button(paneOf(page, await start(world.outside, 'run: touch b.txt')), 'More').click();
  await page.getByRole('menuitem', { name: 'Trust this folder…' }).click();
  await button(dialog, 'Trust folder').click();

  await button(page, 'New agent').click();
  const agentDialog = page.getByRole('dialog', { name: 'New agent' });
  await agentDialog.getByLabel('Folder').fill('~/project-two');
  await agentDialog.getByText('Trust this folder…').click();
  await button(agentDialog, 'Trust folder').click();
  await expect(agentDialog).toContainText('Trusted:');
  const { trustedFolders } = JSON.parse(readFileSync(join(world.dataFolder, 'settings.json'), 'utf8'));
  expect(trustedFolders).toEqual([world.project, world.outside, join(world.home, 'project-two')]);
});
