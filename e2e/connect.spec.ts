import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { expect, test } from './support/app.ts';
import { button, expectAccessible } from './support/window.ts';

test('connecting shows the change first, and removing gives the file back', async ({ world, launch }) => {
  const original = '{\r\n\t// my servers\r\n\t"mcpServers": {\r\n\t\t"other": { "command": "x" }\r\n\t}\r\n}\r\n';
  const file = world.write(join(world.home, '.cursor', 'mcp.json'), '{}');
  world.write(join(world.home, '.gemini', 'settings.json'), '{ "half": ');
  const app = await launch();
  const page = await app.page();
  const row = (name: string) => page.getByRole('listitem', { name, exact: true });
  const dialog = page.getByRole('dialog', { name: /Cursor/ });

  await button(page, 'Connect an IDE').click();
  await expect(page.getByRole('list', { name: 'Clients' }).getByRole('listitem')).toHaveCount(10);
  await expect(row('Cursor')).toContainText('seems installed');
  await expect(row('Zed')).toContainText('not found');
  await expect(row('Gemini CLI')).toContainText('line 1, column');
  await expect(row('Gemini CLI').getByRole('button')).toHaveCount(0);
  await expectAccessible(page);

  await button(page, 'Connect Cursor').click();
  await expect(dialog).toContainText('+ "belay"');
  await expectAccessible(page);
  expect(readFileSync(file, 'utf8')).toBe('{}');
  world.write(file, original);
  await button(dialog, 'Connect').click();
  await expect(dialog.getByRole('alert')).toContainText('changed since the preview');
  expect(readFileSync(file, 'utf8')).toBe(original);
  await button(dialog, 'Connect').click();
  await expect(row('Cursor')).toContainText('registered');
  await expect(row('Cursor')).toContainText('~/.cursor/mcp.json.belay-backup-1');
  expect(readFileSync(`${file}.belay-backup-1`, 'utf8')).toBe(original);
  expect(readFileSync(file, 'utf8')).toContain('"belay"');

  await button(page.getByRole('region', { name: 'Any other client' }), 'Copy').click();
  const copied = () => app.electron.evaluate(({ clipboard }) => clipboard.readText());
  await expect.poll(copied).toContain('mcpServers');
  const ide = new Client({ name: 'cursor-vscode', version: '1.0.0' });
  world.onDispose(() => ide.close());
  const env = { USER: 'tester', LOGNAME: 'tester', ...world.env };
  await ide.connect(
    new StdioClientTransport({ ...JSON.parse(await copied()).mcpServers.belay, env, cwd: world.project }),
  );
  await expect(row('Cursor')).toContainText('connected now');
  await ide.close();
  await expect(row('Cursor')).not.toContainText('connected now');

  await button(page, 'Agents').click();
  await button(page, /^Bridge:/).click();
  await button(page, 'Remove Cursor').click();
  await expect(dialog).toContainText('- "belay"');
  await button(dialog, 'Remove').click();
  await expect(button(page, 'Connect Cursor')).toBeVisible();
  expect(readFileSync(file, 'utf8')).toBe(original);
});
