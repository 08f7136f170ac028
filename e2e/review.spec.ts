import { claudeFixture } from '../test/support/fixtures/claude.ts';
import { installPuppet, PUPPET } from '../test/support/fixtures/puppet.ts';
import { makeRepository } from '../test/worktrees/repository.ts';
import { expect, test } from './support/app.ts';
import { button, callTool, dialogOf, expectAccessible, paneOf, settle } from './support/window.ts';

const SOURCE = Array.from(
  { length: 90 },
  (_, at) => `export const limit${at + 1} = { name: 'step', size: ${at + 1} };\n`,
).join('');
const resize = (line: number) => `perl -pi -e 's/size: ${line} /size: 1000 /' src/limits.ts`;

test('a diff is read, commented on, reverted in part and undone', async ({ world, launch, connectMcp }) => {
  installPuppet(world);
  const reviewer = await claudeFixture.install(world);
  reviewer.director = async () => 'say: - src/limits.ts:11: Above the `quota`.\\n- README.md:2: Terse.';
  const { read } = makeRepository(world, { 'src/limits.ts': SOURCE, 'README.md': '# Shop\n' });
  const page = await (await launch()).page();
  const ide = await connectMcp();
  const prompt = `Raise the limits\nexec: ${resize(10)}; ${resize(70)}; echo Limits >> README.md; echo Done`;
  const { id } = await callTool(ide, 'run_agent', {
    provider: PUPPET,
    prompt,
    cwd: world.project,
    isolation: 'worktree',
    keepOpen: true,
  });
  await settle(ide, id);
  await button(paneOf(page, id), /^Changes/).click();
  const view = page.getByRole('region', { name: `Changes of run ${id}` });
  const diff = view.getByRole('region', { name: /^Diff of/ });
  await expect(diff.locator('.hljs-number.bg-good\\/20').first()).toHaveText('1000');
  await button(diff, 'More lines').first().click();
  await expect(diff).toContainText('limit1 =');

  await button(diff, 'Comment on line 70').click();
  await page.keyboard.type('Too large\n');
  await callTool(ide, 'send_message', {
    id,
    prompt: `exec: perl -pi -e 'print "// Limits\\n" if $. == 1' src/limits.ts; echo Done`,
  });
  await settle(ide, id);
  await expect(diff).toContainText('// Limits');
  await button(view, 'Side by side').click();
  await expectAccessible(page);

  await button(view, 'Review with…').click();
  // Belay cannot make the puppet read-only.
  await expect(dialogOf(page).getByLabel('Reviewer', { exact: true })).toHaveValue('claude');
  await expect(dialogOf(page).getByRole('option', { name: 'Puppet' })).toHaveCount(0);
  await button(page, 'Start the review').click();
  await expect(view).toContainText('2 of 2 findings open');
  await diff.getByRole('article', { name: 'Finding on src/limits.ts, line 11' }).getByRole('checkbox').check();
  await expectAccessible(page);
  await button(view, 'Send 2 comments').click();
  await expect
    .poll(async () => (await callTool(ide, 'read_output', { id })).text)
    .toMatch(/line 11 \(found by Claude Code.*limit10.*quota.*limits\.ts, line 71:.*limit70.*Too large/s);
  await settle(ide, id);

  await expect(view).toContainText('1 of 2 findings open');
  await diff.getByLabel('Viewed README.md').check();
  await expect(view).toContainText('1 of 2 viewed');
  await button(diff, 'Revert the hunk at line 68').click();
  await expect(diff).not.toContainText('limit70');
  await button(view, 'Redo').click();
  await button(dialogOf(page), 'Redo 1 file').click();
  await expect(diff).toContainText('limit70');

  await button(view, /^Undo$/).click();
  await page.getByRole('menuitem', { name: 'Undo turn 1…' }).click();
  const dialog = page.getByRole('dialog', { name: `Undo turn 1 of #${id}` });
  await dialog.getByRole('checkbox', { name: 'README.md' }).uncheck();
  await button(dialog, 'Show the change to src/limits.ts').click();
  await expect(button(dialog, 'Undo 1 file')).toBeEnabled();
  await expectAccessible(page);
  await button(dialog, 'Undo 1 file').click();
  await expect(diff).not.toContainText('1000');
  await expect(diff).toContainText('// Limits');
  expect(read('src/limits.ts')).toBe(SOURCE);
});

test('of 2,000 files only those in sight are drawn, and any can be found', async ({ world, launch, connectMcp }) => {
  installPuppet(world);
  makeRepository(world);
  const page = await (await launch()).page();
  const ide = await connectMcp();
  const script = `for my $n (1000..2999) { mkdir "d" . $n % 20; open F, ">d" . $n % 20 . "/f$n.py"; print F "value_$n = $_\\n" for 1..30 } print "done"`;
  const { id } = await callTool(ide, 'run_agent', {
    provider: PUPPET,
    prompt: `Generate\nexec: perl -e '${script}'`,
    cwd: world.project,
  });
  await settle(ide, id);
  await button(paneOf(page, id), /^Changes/).click();
  const diff = page.getByRole('region', { name: /^Diff of/ });
  await expect(page.getByText('0 of 2000 viewed')).toBeVisible();
  await expect(diff).toContainText('value_1000');
  expect(await diff.getByRole('button').count()).toBeLessThan(200);
  await page.keyboard.press('ControlOrMeta+F');
  await page.keyboard.type('value_2999 = 3');
  await expect(page.getByText('1 of 2', { exact: true })).toBeVisible();
  await expect(diff.getByText('value_2999 =').first()).toBeAttached();
  await page.keyboard.press('Escape');
  await page.getByLabel('Filter the files').fill('f123');
  await button(page.getByRole('navigation', { name: 'Changed files' }), /f1239\.py/).click();
  await expect(diff.locator('[data-file="d19/f1239.py"]')).toBeInViewport();
});
