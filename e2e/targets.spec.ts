import { existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { reservePort } from '../src/main/machines/reserve-port.ts';
import { installPuppet, PUPPET } from '../test/support/fixtures/puppet.ts';
import { leftOnTarget, setTargets, splitWorld, startSshd } from '../test/targets/far-side.ts';
import { makeRepository } from '../test/worktrees/repository.ts';
import { expect, test } from './support/app.ts';
import { button, cardOf, expectAccessible, outputOf, paneOf, showOptions } from './support/window.ts';

test.skip(process.platform !== 'linux', 'The far side needs bubblewrap');

test('a target is tested, inspected, and takes a run, a rule and a terminal', async ({ world, launch }) => {
  const side = splitWorld(world);
  const { target, relay, stop } = await startSshd(side);
  const down = { ...target, args: [...target.args, '-p', String(await reservePort())] };
  installPuppet(world);
  setTargets(world, { far: target, down, any: ['down', 'far'] });
  mkdirSync(join(side.itsFiles, 'shop'));
  const shop = join(side.onlyThere, 'shop');
  const app = await launch();
  const page = await app.page();
  const dialog = page.getByRole('dialog', { name: /^(New|Edit) / });
  const show = (screen: string) => button(page.getByRole('navigation', { name: 'Screens' }), screen).click();

  await show('Settings');
  await button(page.getByRole('navigation', { name: 'Sections' }), 'Targets').click();
  await button(page, 'Test any').click();
  await expect(page.getByText('Connected to far. Puppet: ready')).toBeVisible();
  await expect(page.getByText(/Target down cannot be reached.*Connection refused/)).toBeVisible();
  await expectAccessible(page);

  await show('Providers');
  await page.getByLabel('Machine').selectOption('down');
  await expect(page.getByRole('alert')).toContainText('Target down cannot be reached');
  await page.getByLabel('Machine').selectOption('far');
  await expect(page.getByRole('region', { name: 'Codex' })).toContainText('Codex is not installed on far');
  await expect(page.getByRole('region', { name: 'Antigravity' })).toContainText('Antigravity is not installed on far');
  await expectAccessible(page);

  await button(page, /^New agent/)
    .first()
    .click();
  world.write(join(side.itsFiles, 'shop', 'belay.json'), '{"run":"make serve"}');
  await dialog.getByLabel('Machine').selectOption('far');
  await dialog.getByLabel('Folder on far').fill(shop);
  await showOptions(dialog);
  const proposal = dialog.getByRole('region', { name: 'Proposed commands' });
  await expect(proposal).toContainText('make serve');
  await button(proposal, 'Accept').click();
  await expect(proposal).toBeHidden();
  await dialog.getByLabel('Machine').selectOption('any');
  await dialog.getByLabel('Provider').selectOption(PUPPET);
  await dialog.getByLabel('Folder on any').fill(`${side.onlyThere}/`);
  await expect(dialog.locator('datalist option')).toHaveAttribute('value', shop);
  await dialog.getByLabel('Folder on any').fill(shop);
  await dialog.getByText('Trust this folder…').click();
  await button(dialog, 'Trust folder').click();
  await expect(dialog).toContainText('Trusted:');
  await dialog.getByLabel('Prompt').fill('run: touch made');
  await expectAccessible(page);
  await button(dialog, 'Start').click();
  const card = cardOf(page, 1);
  await expect(card.getByRole('heading')).toContainText('on far');
  await expect(card).toContainText(`far:${shop}`);
  await expect(page.getByRole('navigation', { name: 'Runs' })).toContainText('shop on far');
  await button(card, 'Choose a rule…').click();
  await button(card, 'Save and allow').click();
  await expect.poll(() => existsSync(join(side.itsFiles, 'shop', 'made'))).toBe(true);
  await expect(paneOf(page, 1)).toContainText('Puppet on far');

  await button(page, /^New terminal/).click();
  await dialog.getByLabel('Machine').selectOption('far');
  await button(dialog, 'Open').click();
  const shell = page.getByRole('region', { name: 'Shell on far' });
  await expect(shell.locator('.xterm-rows')).toContainText('tester@');
  relay.cut();
  await expect(shell.getByRole('status')).toHaveText('The connection was lost');
  await expect(outputOf(page, 1)).toContainText('The connection to far was lost');
  await expect.poll(() => leftOnTarget(world)).toEqual([]);

  await show('Approvals');
  await page.getByRole('tab', { name: 'Rules' }).click();
  await expect(page.getByText(`in far:${shop}`)).toBeVisible();
  const trial = page.getByRole('form', { name: 'Try it out' });
  await trial.getByLabel('Machine').selectOption('far');
  await trial.getByRole('textbox', { name: 'Command' }).fill('touch made');
  await trial.getByLabel('Folder on far').fill(shop);
  await button(trial, 'Try').click();
  await expect(trial.getByRole('status')).toContainText('Allowed by rule 1');
  await button(page, 'Edit rule 1').click();
  await expect(dialog.getByLabel('Project on far')).toHaveValue(shop);
  await stop();
});

test("a run that ended in Paperclip's sandbox offers nothing that needs the machine", async ({
  world,
  launch,
  belay,
}) => {
  installPuppet(world);
  makeRepository(world);
  await belay('run', '-p', PUPPET, 'exec: echo new > made\nsay: Done.');
  await belay('quit');
  const database = new DatabaseSync(join(world.dataFolder, 'belay.db'));
  database.exec("UPDATE runs SET data = json_set(data, '$.target', 'paperclip-0123456789ab')");
  database.close();
  const app = await launch();
  const page = await app.page();
  await page
    .getByRole('navigation', { name: 'Runs' })
    .getByText(/exec: echo new/)
    .click();
  const pane = paneOf(page, 1);
  await expect(pane).toContainText('Go on with the task in Paperclip');
  await expect(button(pane, /^Changes/)).toBeVisible();
  await button(pane, 'Show as transcript').click();
  await expect(pane.getByText('Done.', { exact: true })).toBeVisible();
  await expect(pane.getByRole('textbox')).toHaveCount(0);
  await expect(button(pane, /Undo|Rewind|Fork|Hand off/)).toHaveCount(0);
});
