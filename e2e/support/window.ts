import { AxeBuilder } from '@axe-core/playwright';
import type { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { expect, type Locator, type Page } from '@playwright/test';
import type { Run } from '../../src/shared/run.ts';
import type { App } from './app.ts';

export const paneOf = (page: Page, id: number) => page.getByRole('region', { name: new RegExp(` #${id}$`) });
export const outputOf = (page: Page, id: number) => paneOf(page, id).locator('.xterm-rows');
export const cardOf = (page: Page, id: number) => page.getByRole('article', { name: new RegExp(`, run ${id}$`) });
/** A toast has the role of a dialog too, and may still be showing. */
export const dialogOf = (page: Page) => page.locator('[role="dialog"]:not([aria-modal="false"])');
export const button = (within: Page | Locator, name: string | RegExp) =>
  within.getByRole('button', { name, exact: true });

/** Unfolds New agent's options. They then stay open. */
export async function showOptions(form: Locator) {
  const toggle = button(form, /^Options/);
  if ((await toggle.getAttribute('aria-expanded')) === 'false') await toggle.click();
}

export async function callTool(client: Client, name: string, input: Record<string, unknown>) {
  const result = await client.callTool({ name, arguments: input }, undefined, { timeout: 170_000 });
  if (!Object.hasOwn(result.structuredContent ?? {}, 'id'))
    throw new Error(`${name}: ${JSON.stringify(result.content)}`);
  return result.structuredContent as Run;
}

export const settle = (client: Client, id: number) =>
  callTool(client, 'wait_for_completion', { id, timeoutMs: 120_000 });

export async function resizeWindow(app: App, width: number, height: number) {
  await app.electron.evaluate(
    ({ BrowserWindow }, size) => BrowserWindow.getAllWindows()[0]?.setContentSize(size.width, size.height),
    { width, height },
  );
  await (await app.page()).waitForFunction((wanted) => innerWidth === wanted, width);
}

/** Checks the page as it is now, in both themes. */
export async function expectAccessible(page: Page) {
  for (const colorScheme of ['light', 'dark'] as const) {
    await page.emulateMedia({ colorScheme });
    // Electron cannot open the blank page that axe otherwise works in.
    const axe = new AxeBuilder({ page }).setLegacyMode().options({ resultTypes: ['violations'] });
    // A theme changes only colours.
    if (colorScheme === 'dark') axe.withRules(['color-contrast', 'link-in-text-block']);
    const { violations } = await axe.analyze();
    const serious = violations.filter(({ impact }) => impact === 'serious' || impact === 'critical');
    expect(serious.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${colorScheme} ${id}: ${html}`))).toEqual([]);
  }
}
