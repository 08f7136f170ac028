import { chmodSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { installPuppet, PUPPET } from '../test/support/fixtures/puppet.ts';
import { makeRepository } from '../test/worktrees/repository.ts';
import { expect, test } from './support/app.ts';
import { button, callTool, expectAccessible, paneOf, showOptions } from './support/window.ts';

test('a project is set up with one click, and its worktree is checked, run and opened', async ({
  world,
  launch,
  connectMcp,
}) => {
  const opened = join(world.root, 'opened');
  const editor = join(world.root, 'editor');
  world.write(editor, `#!/bin/sh\necho "$1" > ${opened}\n`);
  chmodSync(editor, 0o755);
  installPuppet(world, { editor: [editor] });
  const commands = { setup: 'test -e fixed', run: 'echo "port $BELAY_PORT"; cat', check: 'cat a.test.js' };
  const { write } = makeRepository(world, { 'belay.json': JSON.stringify(commands), 'a.test.js': '' });
  write('draft.txt', 'mine');
  const page = await (await launch()).page();

  await button(page, 'New agent').click();
  const form = page.getByRole('dialog', { name: 'New agent' });
  await form.getByLabel('Provider', { exact: true }).selectOption(PUPPET);
  await form.getByRole('combobox', { name: 'Folder' }).fill('~/project');
  await form.getByLabel('Prompt').fill('exec: touch fixed; cp draft.txt a.test.js; echo done');
  await showOptions(form);
  await form.getByRole('checkbox', { name: /its own Git worktree/ }).check();
  await expect(button(form, 'Accept')).toBeInViewport();
  await form.getByRole('checkbox', { name: 'Bring them along' }).check();
  await expect(form.getByRole('region', { name: 'Proposed commands' })).toContainText('test -e fixed');
  await expectAccessible(page);
  await button(form, 'Accept').click();
  await expect(form.getByRole('checkbox', { name: /^Check the result/ })).toBeChecked();
  await page.keyboard.press('ControlOrMeta+Enter');

  const pane = paneOf(page, 1);
  const list = page.getByRole('navigation', { name: 'Runs' });
  await expect(list).toContainText('Check passed, tests changed', { timeout: 90_000 });
  await pane.getByText('Check passed', { exact: true }).click();
  await expect(pane.getByRole('group', { name: 'Check' })).toContainText('mine');
  await expectAccessible(page);
  await button(pane, 'Retry set-up').click();
  await expect(pane.getByRole('button', { name: /set-up|Setting up/ })).toHaveCount(0, { timeout: 60_000 });
  await button(pane, 'Open in editor').click();
  await expect.poll(() => existsSync(opened) && readFileSync(opened, 'utf8')).toMatch(/worktrees\/project-/);
  await button(pane, 'Run').click();
  await expect(page.getByText(/^port \d{5}/)).toBeVisible();

  const ide = await connectMcp();
  const start = (prompt: string) => callTool(ide, 'run_agent', { provider: PUPPET, prompt, cwd: world.project });
  await start('hang:');
  const { id } = await start('say: moved');
  await list.getByText('say: moved').click();
  await button(paneOf(page, id), 'Move to a worktree').click();
  await expect(button(paneOf(page, id), 'Open in editor')).toBeVisible();
});
