import { execFileSync } from 'node:child_process';
import { existsSync, realpathSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import which from 'which';
import { claudeFixture } from '../test/support/fixtures/claude.ts';
import { codexFixture } from '../test/support/fixtures/codex.ts';
import { opencodeFixture } from '../test/support/fixtures/opencode.ts';
import type { Director } from '../test/support/models/director.ts';
import type { World } from '../test/support/world.ts';
import { addRemote, mockGitHub } from '../test/worktrees/github.ts';
import { makeRepository } from '../test/worktrees/repository.ts';
import { expect, test } from './support/app.ts';
import { button, callTool, dialogOf, expectAccessible, settle } from './support/window.ts';

const price = (formula: string) => `exports.price = (cents) => ${formula};`;
const setPrice = (formula: string) => `run: echo '${price(formula)}' > price.js`;

/** What the model of the agent that adds the tax does about each message. */
const TAX_SCRIPT: [asked: RegExp, step: string][] = [
  [/^Add the tax/m, setPrice('cents * rate')],
  [/failed with exit code 1.*rate is not defined/s, setPrice('cents * 1.2')],
  [/found by Claude Code.*fraction/s, setPrice('Math.round(cents * 1.2)')],
  [/I began a merge.*price\.js/s, setPrice('Math.round(cents * 1.2) + 500')],
  [/^Draft a pull request/m, 'say: Charge the tax'],
  [/from outside.*a magic number/s, "run: echo '// The rate is 20%.' >> price.js"],
];
const addsTax: Director = async ({ prompt, results }) =>
  (results.length === 0 && TAX_SCRIPT.find(([asked]) => asked.test(prompt))?.[1]) || 'say: Done.';

/** It needs a package and `.env`. */
const PRICE_TEST = `const text = require('money')(require('./price.js').price(1000), process.env.CURRENCY);
require('node:assert').match(text, /^\\d+\\.\\d\\d EUR$/);
`;

function makeShop(world: World) {
  symlinkSync(realpathSync(which.sync('npm')), join(world.bin, 'npm'));
  const inProject = (program: string, ...args: string[]) =>
    execFileSync(program, args, { cwd: world.project, env: world.env });
  world.write(join(world.home, '.npmrc'), 'offline=true\naudit=false\nfund=false\nupdate-notifier=false\n');
  world.write(join(world.outside, 'package/package.json'), '{"name":"money","version":"1.0.0"}');
  world.write(
    join(world.outside, 'package/index.js'),
    "module.exports = (n, unit) => (n / 100).toFixed(2) + ' ' + unit;",
  );
  inProject('tar', '-czf', 'money.tgz', '-C', world.outside, 'package');
  const scripts = { test: 'node --env-file=.env price.test.js' };
  world.write(
    join(world.project, 'package.json'),
    JSON.stringify({ scripts, dependencies: { money: 'file:money.tgz' } }),
  );
  inProject(join(world.bin, 'npm'), 'install');
  return makeRepository(world, {
    '.gitignore': 'node_modules/\n.env\n',
    '.worktreeinclude': '.env\n',
    '.env': 'CURRENCY=EUR\n',
    'price.js': `${price('cents')}\n`,
    'price.test.js': PRICE_TEST,
  });
}

test('three agents go from a prompt to an applied change, an archive and a merged pull request', async ({
  world,
  launch,
  connectMcp,
}) => {
  test.slow();
  const [codex, claude] = [await codexFixture.install(world), await claudeFixture.install(world)];
  await opencodeFixture.install(world);
  codex.director = addsTax;
  const access = { sandbox: 'workspace-write', approvals: 'auto' };
  world.writeSettings({ projects: { '~/project': { access, setup: 'npm ci', check: 'npm test' } } });
  const { git, read, write } = makeShop(world);
  const { remote, pushAsColleague } = addRemote(world);
  const github = await mockGitHub(world, (branch) => remote('rev-parse', branch));
  github.signIn();
  const prePush = world.write(join(world.project, '.git/hooks/pre-push'), '#!/bin/sh\n', 0o755);
  const page = await (await launch()).page();
  const ide = await connectMcp();
  const dialog = dialogOf(page);
  const start = (provider: string, prompt: string) =>
    callTool(ide, 'run_agent', { provider, prompt, cwd: world.project, isolation: 'worktree', check: true });
  async function show(id: number) {
    await page
      .getByRole('navigation', { name: 'Changes' })
      .getByRole('button', { name: new RegExp(`#${id}\\b`) })
      .click();
    return page.getByRole('region', { name: `Changes of run ${id}` });
  }
  async function submit(name: string) {
    await button(dialog, name).click();
    await expect(dialog).toHaveCount(0, { timeout: 60_000 });
  }

  const tax = await start('codex', 'Add the tax');
  const shipping = await start('claude', `Add shipping\n${setPrice('cents + 500')}`);
  const notes = await start('opencode', 'Write notes\nrun: echo Notes > NOTES.md');
  expect(await Promise.all([tax, shipping, notes].map(({ id }) => settle(ide, id)))).toMatchObject(
    [2, 1, 1].map((attempts) => ({ warnings: [], check: { status: 'passed', attempts } })),
  );

  await button(page.getByRole('navigation', { name: 'Screens' }), /^Changes/).click();
  let view = await show(shipping.id);
  await expect(view.getByRole('group', { name: 'Check' })).toContainText('Check passed');
  await button(view, 'Apply to main').click();
  await expect(view.getByRole('status').first()).toContainText('The worktree stays');
  expect(read('price.js')).toContain('cents + 500');
  write('price.test.js', `// Shipping is included.\n${PRICE_TEST}`);
  git('commit', '-qam', 'Add shipping');
  git('push', '-q');

  view = await show(notes.id);
  await button(view, 'Discard…').click();
  await submit('Discard');
  await expect(view).toContainText(/Discarded\. The worktree can be restored until/);
  expect(existsSync(notes.cwd)).toBe(false);
  await button(view, 'Restore').click();
  await button(view, /B on disk$/).click();
  await expect(dialog.getByRole('listitem')).toHaveCount(3);
  await page.keyboard.press('Escape');
  expect(['NOTES.md', '.env', 'node_modules/money'].filter((path) => !existsSync(join(notes.cwd, path)))).toEqual([]);

  view = await show(tax.id);
  await button(view, 'Review with…').click();
  await dialog.getByLabel('Reviewer', { exact: true }).selectOption('claude');
  claude.director = async () => 'say: - price.js:1: This can give a fraction of a cent.';
  await submit('Start the review');
  await view.getByRole('article', { name: 'Finding on price.js, line 1' }).getByRole('checkbox').check();
  expect(JSON.stringify(claude.requests)).toMatch(/Add the tax.*\+exports\.price = \(cents\) => cents \* 1\.2/);
  await button(view, 'Send 1 comment').click();
  await expect(view.getByRole('region', { name: /^Diff of/ })).toContainText('Math.round');

  await button(view, 'Apply to main').click();
  await expect(view.getByRole('alert')).toContainText(/Nothing was applied.*price\.js/s);
  await expect(view).toContainText('1 commit behind main');
  await button(view, 'Update…').click();
  await expect(dialog.getByLabel('Commit message')).toHaveValue('Add the tax');
  await submit('Update');
  const update = view.getByRole('region', { name: 'Update' });
  await expect(update).toContainText('No conflict markers remain', { timeout: 90_000 });
  // The test that came in with the update is not the agent's change.
  expect(await settle(ide, tax.id)).toMatchObject({
    warnings: [],
    changedFiles: ['price.js'],
    check: { status: 'passed' },
  });
  await button(update, 'Finish…').click();
  await submit('Finish the update');

  pushAsColleague('main', 'README.md', '# Shop\n');
  await button(view, 'Update…').click();
  await submit('Update');
  await expect(view).toContainText('Check is stale');
  await button(view, 'Run the check').click();
  await expect(view).toContainText('Check passed');

  const branch = tax.worktree?.branch ?? '';
  await button(view, 'Push…').click();
  await expect(dialog.getByRole('list', { name: 'Hooks' })).toHaveText(`pre-push: ${prePush}`);
  await submit('Push');
  expect(remote('show', `${branch}:price.js`)).toContain('1.2) + 500');

  await button(view, 'Open pull request…').click();
  await expect(dialog.getByLabel('Title')).toBeFocused();
  await button(dialog, 'Have the agent draft it').click();
  await expect(dialog.getByLabel('Title')).toHaveValue('Charge the tax', { timeout: 60_000 });
  await dialog.getByLabel('Title').fill('Charge 20% tax');
  await dialog.getByLabel('Description').fill('It is rounded to a cent.');
  await expectAccessible(page);
  github.checks = [{ databaseId: 7, name: 'lint', conclusion: 'FAILURE', title: '1 problem' }];
  github.log = 'price.js:1 a magic number';
  github.threads = [{ isResolved: false, path: 'price.js', line: 1, body: 'Name the <b>rate</b>.' }];
  await submit('Open pull request');
  expect(github.pulls).toMatchObject([
    { head: `acme:${branch}`, title: 'Charge 20% tax', body: 'It is rounded to a cent.' },
  ]);

  const pull = view.getByRole('region', { name: 'Pull request' });
  await expect(pull).toContainText(/checks: 1 failed.*Name the <b>rate<\/b>\./);
  await expectAccessible(page);
  await button(pull, 'Send to the agent: lint').click();
  await expect(view).toContainText('more to push');
  await button(view, 'Push…').click();
  await submit('Push');
  expect(remote('show', `${branch}:price.js`)).toContain('The rate is 20%');

  github.state = 'MERGED';
  await button(pull, 'Refresh').click();
  await button(pull, 'Archive the worktree').click();
  await expect(view).toContainText(`Kept on the branch ${branch}`);
  await expect.poll(() => existsSync(tax.cwd)).toBe(false);
});
