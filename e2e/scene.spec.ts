import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { claudeFixture } from '../test/support/fixtures/claude.ts';
import { codexFixture } from '../test/support/fixtures/codex.ts';
import { installPuppet, PUPPET } from '../test/support/fixtures/puppet.ts';
import { expect, test } from './support/app.ts';
import { button, callTool, cardOf, expectAccessible, outputOf, paneOf, settle } from './support/window.ts';

for (const fixture of [codexFixture, claudeFixture]) {
  test(`an IDE delegates to ${fixture.name}, and a person allows and denies`, async ({ world, launch, connectMcp }) => {
    const model = await fixture.install(world);
    const app = await launch({ tray: true });
    const ide = await connectMcp({ name: 'Cursor' });
    const provider = fixture.provider.id;
    const delegate = (prompt: string) => callTool(ide, 'run_agent', { provider, cwd: world.project, prompt });

    const command = 'echo made-$((40 + 2)) | tee allowed.txt';
    const first = await delegate(`run: ${command}`);
    await ide.callTool({ name: 'open_dashboard', arguments: { id: first.id } });
    const page = await app.page();
    await expect(cardOf(page, first.id)).toContainText(command);
    await expect(cardOf(page, first.id)).toContainText(`${fixture.name}, started by Cursor · ~/project`);
    await expect(outputOf(page, first.id)).toContainText('◆ run');
    expect(existsSync(join(world.project, 'allowed.txt'))).toBe(false);

    await button(cardOf(page, first.id), 'Allow once').click();
    expect(await settle(ide, first.id)).toMatchObject({
      status: 'succeeded',
      answer: expect.stringContaining('made-42'),
    });
    expect(readFileSync(join(world.project, 'allowed.txt'), 'utf8')).toBe('made-42\n');
    await expect(outputOf(page, first.id)).toContainText(/✓ run.*made-42/);

    const second = await delegate('run: touch denied.txt');
    await expect(cardOf(page, second.id)).toBeVisible();
    await page.reload();
    await expect(outputOf(page, first.id)).toContainText('made-42');
    await expect(outputOf(page, second.id)).toContainText('◆ run');
    await expect(page.getByRole('region', { name: 'Decided' })).toContainText('allowed.txt');

    await button(cardOf(page, second.id), 'Give a reason for refusing').click();
    await page.keyboard.type('Use the other folder');
    await button(cardOf(page, second.id), 'Deny with a reason').click();
    expect((await settle(ide, second.id)).denied).toEqual([expect.stringContaining('touch denied.txt')]);
    expect(existsSync(join(world.project, 'denied.txt'))).toBe(false);
    expect(JSON.stringify(model.requests)).toContain('Use the other folder');
    await expect(outputOf(page, second.id)).toContainText(/✕ run.*denied by you/);
    await expect(page.getByRole('article')).toHaveCount(0);
  });
}

test('a person starts an agent, talks to it, and ends it', async ({ world, launch }) => {
  await claudeFixture.install(world);
  const page = await (await launch()).page();
  await button(page, 'New agent').click();
  const dialog = page.getByRole('dialog', { name: 'New agent' });
  await expect(dialog).toContainText('ANTHROPIC_API_KEY');
  await expect(dialog.getByRole('radio', { name: /^asks before writing/i })).toBeChecked();
  await dialog.getByLabel('Prompt').fill(`write: ${join(world.project, 'note.txt')} hello`);
  await dialog.getByLabel('Folder').fill('~/missing');
  await button(dialog, 'Start').click();
  await expect(dialog.getByRole('alert')).toContainText('missing');
  await expectAccessible(page);
  await dialog.getByLabel('Folder').fill('~/project');
  await button(dialog, 'Start').click();

  const pane = paneOf(page, 1);
  await expect(cardOf(page, 1)).toContainText('+hello');
  await button(pane, 'Allow once').click();
  await expect(outputOf(page, 1)).toContainText('✓ edit note.txt +1');
  expect(readFileSync(join(world.project, 'note.txt'), 'utf8')).toBe('hello');
  await button(pane, 'Finish').click();
  await expect(pane).toContainText('Succeeded');

  const message = pane.getByRole('textbox', { name: 'Message Claude Code' });
  const settings = world.write(join(world.dataFolder, 'settings.json'), '{ "maxRuns": ');
  await expect(page.getByRole('alert')).toContainText('settings.json');
  await message.fill('slow: 100');
  await message.press('Enter');
  await expect(pane.getByRole('alert')).toContainText('Not sent');
  await expect(message).toHaveValue('slow: 100');
  world.write(settings, '{}');
  await expect(page.getByRole('alert')).toHaveCount(1);
  await message.press('Enter');
  await expect(outputOf(page, 1)).toContainText('tick');
  await expect(message).toHaveValue('');

  await button(pane, 'Stop').click();
  await expect(outputOf(page, 1)).toContainText('Stopped');
  await button(pane, 'Close').click();
  await expect(pane).toHaveCount(0);
  await button(page.getByRole('navigation', { name: 'Runs' }), /Stopped/).click();
  await expect(outputOf(page, 1)).toContainText('tick');
});

test('a window that loses its port says so, and catches up by itself', async ({ world, launch, connectMcp }) => {
  installPuppet(world);
  const page = await (await launch()).page();
  await expect(button(page, 'New agent')).toBeVisible();
  await page.addInitScript(() =>
    addEventListener('message', ({ ports: [port] }) => {
      if (port) addEventListener('cut', () => port.dispatchEvent(new Event('close')), { once: true });
    }),
  );
  await page.reload();
  const ide = await connectMcp();
  const { id } = await callTool(ide, 'run_agent', { provider: PUPPET, cwd: world.project, prompt: 'run: true' });
  await expect(outputOf(page, id)).toContainText('◆ run');

  await Promise.all([
    page.waitForFunction(() => document.body.textContent.includes('lost touch with its host')),
    page.evaluate(() => dispatchEvent(new Event('cut'))),
  ]);
  await expect(page.getByRole('alert')).toHaveCount(0);
  await button(cardOf(page, id), 'Allow once').click();
  await expect(outputOf(page, id)).toContainText('✓ run');
});

test('a first start says what to install, and notices when it is there', async ({ world, launch }) => {
  const page = await (await launch()).page();
  await expect(page.getByRole('heading', { name: 'Install an agent to begin' })).toBeVisible();
  await expect(page.getByRole('main')).toContainText(codexFixture.provider.installHint);
  await expect(page.getByRole('main')).toContainText(claudeFixture.provider.installHint);
  await expectAccessible(page);

  await codexFixture.install(world);
  await button(page, 'Check again').click();
  await expect(page.getByRole('listitem').filter({ hasText: /^Codex/ })).toContainText('ready');
  await expect(button(page, 'Start an agent')).toBeVisible();
});
