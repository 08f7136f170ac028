import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { chromium, expect, type Page } from '@playwright/test';

export const DEBUG_FLAG = '--remote-debugging-port=0';

/** Attaches to an app that something other than Playwright started with `DEBUG_FLAG`. */
export async function debugApp(dataFolder: string) {
  const portFile = join(dataFolder, 'desktop', 'DevToolsActivePort');
  await expect.poll(() => existsSync(portFile) && readFileSync(portFile, 'utf8').includes('\n')).toBe(true);
  const [port] = readFileSync(portFile, 'utf8').split('\n');
  const browser = await chromium.connectOverCDP(`http://127.0.0.1:${port}`);
  const pages = () => browser.contexts().flatMap((context) => context.pages());
  async function page() {
    await expect.poll(() => pages().length).toBe(1);
    return pages()[0] as Page;
  }
  return { pages, page };
}
