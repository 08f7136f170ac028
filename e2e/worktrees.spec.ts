import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Page } from '@playwright/test';
import { claudeFixture } from '../test/support/fixtures/claude.ts';
import { codexFixture } from '../test/support/fixtures/codex.ts';
import { makeRepository, TEN_LINES } from '../test/worktrees/repository.ts';
import { expect, test } from './support/app.ts';
import { button, callTool, cardOf, dialogOf, expectAccessible, paneOf, settle, showOptions } from './support/window.ts';

const changesOf = (page: Page, id: number) => page.getByRole('region', { name: `Changes of run ${id}` });

test('two agents write at once in worktrees; one is applied and one discarded', async ({
  world,
  launch,
  connectMcp,
}) => {
  const codexModel = await codexFixture.install(world);
  await claudeFixture.install(world);
  const { git, read, write, branches } = makeRepository(world, { 'a.txt': TEN_LINES, 'old.txt': 'one\ntwo\n' });
  const page = await (await launch()).page();
  const ide = await connectMcp();
  const delegate = (provider: string, prompt: string) =>
    callTool(ide, 'run_agent', { provider, prompt, cwd: world.project, isolation: 'worktree' });
  const first = await delegate(
    'codex',
    "Tidy up\nrun: echo codex >> a.txt; mv old.txt new.txt; printf 'a\\0' > logo.bin",
  );
  const second = await delegate('claude', 'Add a line\nrun: echo claude >> a.txt');

  // Both are in a turn: in one folder, the second would be queued.
  for (const { id } of [first, second]) await expect(cardOf(page, id)).toContainText('~/project (worktree)');
  const list = page.getByRole('navigation', { name: 'Runs' });
  await expect(list.getByText(/^project · /)).toHaveCount(2);
  for (const { id } of [first, second]) await button(cardOf(page, id), 'Allow once').click();
  expect(await settle(ide, first.id)).toMatchObject({ changedFiles: ['a.txt', 'logo.bin', 'new.txt'] });
  expect(await settle(ide, second.id)).toMatchObject({
    worktree: { overlaps: [{ runId: first.id, files: ['a.txt'] }] },
  });
  expect(git('status', '--short')).toBe('');
  await expect(list).toContainText('3 files to review');

  await button(paneOf(page, first.id), /^Changes/).click();
  const view = changesOf(page, first.id);
  await expect(view).toContainText(`The worktree of #${second.id} also changes a.txt`);
  await expect(view).toContainText('old.txt → new.txt');
  await expect(view.locator('[data-file="logo.bin"]')).toContainText('binary');
  await button(view, 'Comment on line 11').click();
  await page.keyboard.type('Why this word?');
  await expectAccessible(page);
  await page.keyboard.press('Enter');
  await button(view, 'Send 1 comment').click();
  await expect
    .poll(() => JSON.stringify(codexModel.requests))
    .toMatch(/a\.txt.{0,40}line 11:\\n> codex\\n\\nWhy this word\?/);
  await settle(ide, first.id);

  write('a.txt', `${TEN_LINES}mine\n`);
  await button(view, 'Apply to main').click();
  await expect(view.getByRole('alert')).toContainText(/Nothing was applied.*a\.txt/s);
  expect(git('status', '--short')).toBe(' M a.txt');
  write('a.txt', `mine\n${TEN_LINES}`);
  git('switch', '--quiet', '--create', 'hotfix');
  write('.git/info/exclude', '*.log\n');
  world.write(join(first.cwd, 'notes.log'), 'x');
  await page.evaluate(() => dispatchEvent(new Event('focus')));
  await expect(view).toContainText('not applied: notes.log');
  await button(view, 'Apply to hotfix').click();
  await expect(dialogOf(page)).toContainText(/began on main, but your checkout is on hotfix/);
  await expectAccessible(page);
  await button(dialogOf(page), /^Apply$/).click();
  await expect(view.getByRole('status').first()).toContainText('Applied to ~/project');
  expect([read('a.txt'), read('new.txt')]).toEqual([`mine\n${TEN_LINES}codex\n`, 'one\ntwo\n']);

  await page
    .getByRole('navigation', { name: 'Changes' })
    .getByRole('button', { name: /Add a line/ })
    .click();
  const dialog = page.getByRole('dialog', { name: 'Discard this worktree?' });
  await button(changesOf(page, second.id), 'Discard…').click();
  await expectAccessible(page);
  await button(dialog, 'Cancel').click();
  expect(existsSync(join(second.cwd, 'a.txt'))).toBe(true);
  await button(changesOf(page, second.id), 'Discard…').click();
  await button(dialog, 'Discard').click();
  await expect(changesOf(page, second.id).getByRole('status')).toContainText('Discarded');
  await expect.poll(branches).toEqual([first.worktree?.branch, 'hotfix', 'main']);
  expect([existsSync(first.cwd), existsSync(second.cwd)]).toEqual([true, false]);
  expect(read('a.txt')).not.toContain('claude');
});

test('one prompt goes to two sandboxed agents, and a person keeps one result', async ({ world, launch }) => {
  await codexFixture.install(world);
  await claudeFixture.install(world);
  const { read, write, branches } = makeRepository(world);
  write('draft.txt', 'mine\n');
  const page = await (await launch()).page();
  await button(page, 'New agent').click();
  const form = page.getByRole('dialog', { name: 'New agent' });
  await form.getByLabel('Provider').selectOption('codex');
  await form.getByLabel('Prompt').fill('Say where\nrun: pwd | tee where.txt');
  await form.getByRole('radio', { name: /^works unasked/i }).check();
  await showOptions(form);
  await form.getByRole('checkbox', { name: /its own Git worktree/ }).check();
  await form.getByLabel('Folder').fill(world.outside);
  await expect(form).toContainText('is not in a Git repository');
  await form.getByLabel('Folder').fill('~/project');
  await expect(form).toContainText('uncommitted changes to 1 file will not be carried over');
  await button(form, 'Compare with another agent').click();
  await form.getByLabel('Agent 2', { exact: true }).selectOption('claude');
  await expectAccessible(page);
  await button(form, 'Start').click();

  const codex = page.getByRole('region', { name: /^Codex, run/ });
  const claude = page.getByRole('region', { name: /^Claude Code, run/ });
  for (const column of [codex, claude]) await expect(button(column, 'Keep this one…')).toBeEnabled({ timeout: 90_000 });
  await page.reload();
  for (const column of [codex, claude]) {
    await expect(column.getByRole('region', { name: /^Diff of/ })).toContainText('worktrees/project-');
    await expect(column.locator('.markdown')).toContainText('worktrees/project-');
    await expect(column).toContainText(/Time\d.*Used[1-9].* tokens.*1 file/);
  }
  await expectAccessible(page);

  await button(claude, 'Keep this one…').click();
  await expect(dialogOf(page)).toContainText(/Codex #\d, with its changes to 1 file/);
  await button(page, 'Keep it and discard the rest').click();
  await expect(codex.getByRole('status')).toContainText('Discarded');
  await expect(claude).toContainText(read('where.txt').trim());
  expect(read('draft.txt')).toBe('mine\n');
  await expect.poll(branches).toEqual([expect.stringMatching(/^belay\//), 'main']);
});
