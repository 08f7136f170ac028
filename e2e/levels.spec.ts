import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { codexFixture } from '../test/support/fixtures/codex.ts';
import { makeRepository } from '../test/worktrees/repository.ts';
import { expect, test } from './support/app.ts';
import { button, cardOf, dialogOf, expectAccessible, paneOf, showOptions } from './support/window.ts';

test('a level is chosen in New agent, with a plan, in a pane and for a project', async ({ world, launch }) => {
  await codexFixture.install(world);
  const { git, branches } = makeRepository(world);
  git('branch', 'spare');
  const page = await (await launch()).page();
  const sandboxed = { name: /works unasked in a sandbox/i };
  const form = page.getByRole('dialog', { name: 'New agent' });
  const openForm = () =>
    button(page, /^New agent/)
      .first()
      .click();

  await openForm();
  await showOptions(form);
  await form.getByLabel('Folder').fill(world.project);
  await form.getByLabel('Prompt').fill('plan: Tidy up.');
  await expect(form.getByRole('radio', sandboxed)).toHaveAccessibleName(/Recommended.*hide credentials/);
  await form.getByRole('radio', { name: /no sandbox, asks first/i }).check();
  await form.getByLabel('Propose a plan first').check();
  await button(form, 'Start').click();

  const [card, pane] = [cardOf(page, 1), paneOf(page, 1)];
  await button(card, 'Choose a level…').click();
  await card.getByRole('radio', sandboxed).check();
  await button(card, 'Approve at this level').click();
  await expect(pane).toContainText(/Done.*works unasked in a sandbox/i);

  await pane.getByRole('textbox', { name: /message/i }).fill('run: git branch -D spare');
  await page.keyboard.press('Enter');
  await expect(pane).toContainText(/The branch spare \(\w+\) was deleted\./);
  await button(pane, 'Restore spare').click();
  await expect.poll(branches).toContain('spare');

  await button(pane, 'More').click();
  await page.getByRole('menuitem', { name: 'Change access…' }).click();
  await dialogOf(page)
    .getByRole('radio', { name: /^read-only/i })
    .check();
  await expectAccessible(page);
  await button(dialogOf(page), 'Change access').click();
  await expect(pane).toContainText(/Codex.*read-only/);

  await openForm();
  await expect(form.getByRole('radio', { name: /no sandbox, asks first/i })).toBeChecked();
  await form.getByLabel('Folder').fill(world.outside);
  await expect(form.getByRole('radio', { name: /asks before writing/i })).toBeChecked();
  await page.keyboard.press('Escape');

  await button(page.getByRole('navigation', { name: 'Screens' }), 'Settings').click();
  await button(page.getByRole('navigation', { name: 'Sections' }), 'Projects').click();
  await button(page, 'Add a project').click();
  await dialogOf(page)
    .getByLabel(/^Folder/)
    .fill('~/project');
  await dialogOf(page).getByLabel('Give it a level of its own').check();
  await dialogOf(page).getByRole('radio', sandboxed).check();
  await dialogOf(page).getByLabel('Check command').fill('npm test');
  await button(dialogOf(page), 'Save').click();
  await button(page, 'Set the level').click();
  await expect(page.getByRole('listitem').filter({ hasText: '~/project' })).toContainText('Check command: npm test');
  expect(JSON.parse(readFileSync(join(world.dataFolder, 'settings.json'), 'utf8')).projects).toEqual({
    '~/project': { access: { sandbox: 'workspace-write', approvals: 'auto' }, check: 'npm test' },
  });
});
