import { expect, type Locator, type Page } from '@playwright/test';
import { button } from './window.ts';

export const rowsOf = (pane: Locator) => pane.locator('.xterm-rows');

export async function openTerminal(page: Page, program: string, folder: string) {
  await button(page, 'New terminal').click();
  const dialog = page.getByRole('dialog', { name: 'New terminal' });
  await dialog.getByLabel('Program').selectOption({ label: program });
  await dialog.getByLabel('Folder').fill(folder);
  await button(dialog, 'Open').click();
  await expect(dialog).toBeHidden();
  return page.getByRole('region', { name: program === 'Shell' ? program : `${program} terminal`, exact: true });
}

/** Codex reads an Enter right after fast typing as part of a paste. A cursor key ends that. */
export async function enter(pane: Locator, text: string) {
  const { keyboard } = pane.page();
  await expect(pane.getByRole('textbox')).toBeFocused();
  await keyboard.type(text);
  await keyboard.press('End');
  await expect(rowsOf(pane)).toContainText(text);
  await keyboard.press('Enter');
}
