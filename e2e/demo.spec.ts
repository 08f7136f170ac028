import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { REPO } from '../test/support/world.ts';
import { DISPLAY, ELECTRON, expect, test } from './support/app.ts';
import { DEBUG_FLAG, debugApp } from './support/debugging.ts';
import { processesOf } from './support/processes.ts';
import { button } from './support/window.ts';

test('the demo plays its stories, replies to anything, has a history, and leaves nothing', async ({ world }) => {
  const demo = spawn(process.execPath, [join(REPO, 'demo', 'index.ts'), ELECTRON, DEBUG_FLAG], {
    env: { ...world.env, ...DISPLAY },
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const exited = once(demo, 'exit');
  const root = String(await once(demo.stdout, 'data'))
    .trim()
    .replace(/^.* in /, '');
  try {
    const page = await (await debugApp(join(root, 'home', '.belay'))).page();
    const card = (text: string) => page.getByRole('article').filter({ hasText: text });
    const home = (path: string) => join(root, 'home', path);
    /** Not every run has a place in the grid. */
    async function show(title: string) {
      await page.getByRole('navigation', { name: 'Runs' }).getByText(title).click();
      return page.getByRole('region', { name: new RegExp(`^${title}.* #\\d+$`) });
    }
    async function expectSaid(title: string, text: string) {
      const pane = await show(title);
      // Rows break anywhere, so spaces do not count.
      await expect.poll(async () => (await pane.innerText()).replace(/\s/g, '')).toContain(text.replace(/\s/g, ''));
    }
    async function message(title: string, text: string) {
      await (await show(title)).getByPlaceholder(/^Message/).fill(text);
      await page.keyboard.press('Enter');
    }
    await expect(page.getByRole('complementary', { name: 'Demo' })).toContainText('models are scripted');

    await test.step('a sandboxed agent asks only to push', async () => {
      const origin = { cwd: home('remotes/shop-api.git'), env: world.env, encoding: 'utf8' } as const;
      const pushed = () => execFileSync('git', ['log', '--all', '--format=%s'], origin);
      await expect(card('git push')).toBeVisible();
      expect(pushed()).toBe('Start\n');
      await button(card('git push'), 'Allow once').click();
      await expect.poll(pushed).toContain('Test a late cart');
    });

    await test.step('a deletion is undone, and the agent is told', async () => {
      await expectSaid('Remove the dead code', 'Undone: turn 1');
      expect(readFileSync(home('code/shop-api/src/limiter.js'), 'utf8')).toContain('keyOf');
      await message('Remove the dead code', 'hello there');
      await expectSaid('Remove the dead code', 'undid the file changes of turn 1');
    });

    await test.step('a turn is steered', () => expectSaid('Audit the payment code', 'I left the other files'));

    await test.step('an edit is denied, and any message gets a reply', async () => {
      await button(card('docs/install.md'), 'Deny').click();
      await expectSaid('Update the install page', 'That was not allowed');
      await message('Update the install page', 'Add a wish list');
      await expect(card('- [ ] Add a wish list')).toBeVisible();
      await message('Audit the payment code', 'hello there');
      await expectSaid('Audit the payment code', 'cannot really answer "hello there"');
    });

    await test.step('a check fails and then passes, and the fix is reviewed', async () => {
      const pane = await show('Fix the refund rounding');
      await expect(pane.getByRole('group', { name: 'Check' })).toContainText(/Check passed.*attempt 2/);
      await button(pane, /^Changes:/).click();
      await page.getByRole('article', { name: 'Finding on src/refund.js, line 3' }).getByRole('checkbox').check();
      await button(page, 'Send 1 comment').click();
      await expect(page.getByRole('region', { name: /^Diff of/ })).toContainText('RangeError');
    });

    await page.getByRole('navigation').getByText('History').click();
    await page.getByRole('searchbox').fill('idempotency');
    await expect(page.getByText('1 found')).toBeVisible();

    await page.close();
    expect(await exited).toEqual([0, null]);
  } finally {
    demo.kill();
    await exited;
  }
  expect(existsSync(root)).toBe(false);
  await expect.poll(() => processesOf({ ...world, root })).toEqual([]);
});
