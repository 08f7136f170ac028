import { installPuppet, PUPPET } from '../test/support/fixtures/puppet.ts';
import { expect, test } from './support/app.ts';
import { button, callTool, outputOf, paneOf } from './support/window.ts';

test('after Stop a pane shows its warnings, and its unsent messages can be edited, discarded or sent again', async ({
  world,
  launch,
  connectMcp,
}) => {
  installPuppet(world);
  const app = await launch();
  const page = await app.page();
  const prompt = 'raw: Now using node v24\nsay: Working on it\nhang:';
  const { id } = await callTool(await connectMcp(), 'run_agent', { provider: PUPPET, cwd: world.project, prompt });
  const pane = paneOf(page, id);
  const box = pane.getByRole('textbox', { name: /^Message/ });
  await expect(pane.getByRole('group', { name: 'Warnings' })).toContainText('Now using node v24');
  for (const text of ['say: one', 'say: two', 'say: three']) {
    await box.fill(text);
    await box.press('Enter');
    await expect(box).toHaveValue('');
  }
  await expect(pane.getByRole('list', { name: 'Waiting messages' })).toContainText('say: three');
  await button(pane, 'Stop').click();
  const unsent = pane.getByRole('region', { name: 'Not sent' });
  await expect(unsent.getByRole('listitem')).toHaveText(['say: one', 'say: two', 'say: three']);
  await expect(pane.getByRole('list', { name: 'Waiting messages' })).toBeHidden();

  await button(unsent.getByRole('listitem').first(), 'Discard').click();
  await expect(unsent.getByRole('listitem')).toHaveCount(2);
  await button(unsent.getByRole('listitem').first(), 'Edit').click();
  await expect(box).toHaveValue('say: two');
  await expect(box).toBeFocused();
  await button(unsent, 'Send again').click();
  await expect(outputOf(page, id)).toContainText(/❯ say: three\s*three/);
  await expect(unsent).toBeHidden();
});
