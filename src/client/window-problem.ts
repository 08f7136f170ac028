import { realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { shellQuote } from '../main/machines/process/shell-quote.ts';
import { oneLine } from '../shared/text.ts';

/** Tells a windowless host why it is not the desktop app. */
export const WINDOW_PROBLEM_VARIABLE = 'BELAY_WINDOW_PROBLEM';

const SANDBOX_FAILED = /No usable sandbox|SUID sandbox helper|Failed to move to new namespace|zygote_host_impl/;

/** The cause and the remedy, from what Electron said as it failed. */
export function explainNoWindow(said: string, electron: string): string {
  const [, library] = /error while loading shared libraries: (\S+):/.exec(said) ?? [];
  if (library) {
    return `${library} is missing. Install GTK 3, NSS, ALSA and GBM with your package manager.`;
  }
  if (SANDBOX_FAILED.test(said)) {
    const helper = shellQuote(join(dirname(realpathSync(electron)), 'chrome-sandbox'));
    return `Chromium's sandbox cannot start, since this system restricts user namespaces. Run: sudo chown root ${helper} && sudo chmod 4755 ${helper}`;
  }
  if (/Missing X server|Failed to connect to Wayland|platform failed to initialize/.test(said)) {
    return 'The display does not answer. Run "belay" from a terminal on your desktop.';
  }
  return oneLine(said, 1500);
}
