import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { chromium, expect, type Page } from '@playwright/test';

export const DEBUG_FLAG = '--remote-debugging-port=0';

/** Attaches to an app that something other than Playwright started with `DEBUG_FLAG`. */
export async function debugApp(dataFolder: string) {
  const portFile = join(dataFolder, 'desktop', 'DevToolsActivePort');
  await expect.poll(() => existsSync(portFile) && readFileSync(portFile, 'utf8').includes('\n')).toBe(true);
  const [port] = readFileSync(portFile, 'utf8').split('\n');
  const address = `http://127.0.0.1:${port}`;
  async function titles() {
    const targets = (await (await fetch(`${address}/json/list`)).json()) as { type: string; title: string }[];
    return targets.filter(({ type }) => type === 'page').map(({ title }) => title);
  }
  async function page() {
    // A window that opens while Playwright is attached is sometimes left with no size, and never draws.
    await expect.poll(titles).toEqual(['Belay']);
    const browser = await chromium.connectOverCDP(address);
    return browser.contexts().flatMap((context) => context.pages())[0] as Page;
  }
  return { titles, page };
}
