import { join } from 'node:path';
import { REPO } from '../../test/support/world.ts';
import { expect, test } from '../support/app.ts';
import { button, resizeWindow } from '../support/window.ts';
import { furnish, playScene } from './scene.ts';

test('the pictures of the README', async ({ world, launch, connectMcp }) => {
  await furnish(world);
  world.writeSettings({ theme: 'dark' });
  const app = await launch();
  const page = await app.page();
  async function shoot(name: string) {
    await expect(page.locator('body')).not.toContainText(world.root);
    await page.mouse.move(0, 0);
    await page.screenshot({ path: join(REPO, 'docs', 'images', `${name}.png`) });
  }

  await resizeWindow(app, 1440, 900);
  await playScene(world, page, await connectMcp({ name: 'Cursor' }));
  await expect(page.locator('button[aria-disabled="true"]')).toHaveCount(0);
  await shoot('agents');

  await resizeWindow(app, 1100, 700);
  await button(page.getByRole('banner'), 'History').click();
  await page.getByRole('searchbox', { name: 'Search history' }).fill('refund');
  await expect(page.locator('mark').first()).toBeVisible();
  await button(page, /Limit the retries/).click();
  await expect(page.getByRole('log', { name: 'Transcript' })).toContainText('five tries');
  await shoot('history');

  await button(page.getByRole('banner'), /^Changes/).click();
  await button(page.getByRole('navigation', { name: 'Changes' }), /Limit the retries/).click();
  await expect(page.getByText('attempt === TRIES')).toBeVisible();
  await shoot('changes');
});
