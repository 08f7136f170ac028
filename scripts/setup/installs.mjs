import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { runIsolated } from './isolate.mjs';
import { tool } from './run.mjs';

/**
 * Calls `install` with a scratch folder outside the checkout, so that nothing is found there by accident, and then
 * tries what it returns: the `Install`s of `e2e/shipped/installs.ts`.
 */
export async function checkInstalls(install) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'belay-installs-')));
  try {
    const installs = await install(folder);
    const playwright = [...tool('@playwright/test', 'playwright'), 'test', '-c', join('e2e', 'shipped')];
    return await runIsolated(playwright, { BELAY_INSTALLS: JSON.stringify(installs) });
  } finally {
    rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  }
}
