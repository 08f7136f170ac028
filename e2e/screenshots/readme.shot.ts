import { join } from 'node:path';
import { furnish, play } from '../../demo/play.ts';
import { mcpClient } from '../../test/support/belay.ts';
import { REPO } from '../../test/support/world.ts';
import { expect, test } from '../support/app.ts';
import { button, resizeWindow } from '../support/window.ts';

test('the pictures of the README', async ({ world, launch }) => {
  await furnish(world, { theme: 'dark' });
  const app = await launch();
  const page = await app.page();
  async function shoot(name: string) {
    await expect(page.locator('body')).not.toContainText(world.root);
    await page.mouse.move(0, 0);
    await page.screenshot({ path: join(REPO, 'docs', 'images', `${name}.png`) });
  }

  await resizeWindow(app, 1440, 900);
  const ide = await mcpClient(world, { name: 'Cursor' });
  await play(world, ide.tool);
  await page.getByRole('navigation', { name: 'Runs' }).getByText('Fix the refund rounding').click();
  const checked = page.getByRole('region', { name: /^Fix the refund rounding/ });
  await button(checked, 'Show as transcript').click();
  await expect(checked.getByRole('log')).toContainText('passed at attempt 2');
  for (const hasText of ['git push', 'install.md']) {
    await expect(button(page.getByRole('article').filter({ hasText }), 'Allow once')).toBeEnabled();
  }
  await shoot('agents');

  await resizeWindow(app, 1100, 700);
  await button(page.getByRole('banner'), 'History').click();
  await page.getByRole('searchbox', { name: 'Search history' }).fill('refund');
  await expect(page.locator('mark').first()).toBeVisible();
  await button(page, /Fix the refund rounding/).click();
  await expect(page.getByRole('log', { name: 'Transcript' }).getByText('rounded once', { exact: true })).toBeVisible();
  await shoot('history');

  await button(page.getByRole('banner'), /^Changes/).click();
  await button(page.getByRole('navigation', { name: 'Changes' }), /Fix the refund rounding/).click();
  await expect(page.getByRole('article', { name: /^Finding on/ })).toBeVisible();
  await shoot('changes');
  await ide.client.close();
});
