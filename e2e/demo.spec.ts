import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { REPO } from '../test/support/world.ts';
import { DISPLAY, ELECTRON, expect, test } from './support/app.ts';
import { DEBUG_FLAG, debugApp } from './support/debugging.ts';
import { processesOf } from './support/processes.ts';
import { button } from './support/window.ts';

test('the demo has approvals to answer, replies to anything, has a history, and leaves nothing', async ({ world }) => {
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
    const pane = (title: string) => page.getByRole('region', { name: new RegExp(`^${title}.* #\\d+$`) });
    const card = (text: string) => page.getByRole('article').filter({ hasText: text });
    const expectSaid = (title: string, text: string) =>
      // Rows break anywhere, so spaces do not count.
      expect.poll(async () => (await pane(title).innerText()).replace(/\s/g, '')).toContain(text.replace(/\s/g, ''));
    async function message(title: string, text: string) {
      await pane(title)
        .getByPlaceholder(/^Message/)
        .fill(text);
      await page.keyboard.press('Enter');
    }

    await expect(page.getByRole('complementary', { name: 'Demo' })).toContainText('models are scripted');
    await expect(card('docs/install.md')).toBeVisible();
    await expect(card('late.test.js')).toBeVisible();
    // This one works on by itself, so its first words may have scrolled away.
    await expectSaid('Review the payment code', 'read src/');

    await button(card('docs/install.md'), 'Deny').click();
    await expectSaid('Update the install page', 'That was not allowed');
    await button(card('late.test.js'), 'Allow once').click();
    await button(card('node --test'), 'Allow once').click();
    await expectSaid('Test cart expiry', 'and ran the tests');
    expect(readFileSync(join(root, 'home/code/shop-api/test/late.test.js'), 'utf8')).toContain('a late cart');

    await message('How does a cart expire', 'hello there');
    await expectSaid('How does a cart expire', 'cannot really answer "hello there"');
    await message('Test cart expiry', 'Add a wish list');
    await button(card('- [ ] Add a wish list'), 'Deny').click();
    await expectSaid('Test cart expiry', 'That was not allowed');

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
