import { spawn } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Call } from '../shared/api/index.ts';
import { oneLine } from '../shared/text.ts';

export interface Carrying {
  /** What Paperclip's bridge, or the far end, has said of a fault. */
  complaint(): string | null;
  stop(): void;
}

/**
 * Passes text between the host's tunnel and `proxy`, the script that is this side of Paperclip's process session. The
 * bridge uploads each write by itself, so they are kept `paceMs` apart and the host gathers what comes meanwhile.
 */
export function carry(call: Call, proxy: string, paceMs: number): Carrying {
  const child = spawn(process.execPath, [proxy], { env: {}, windowsHide: true });
  let said = '';
  // These fail only when the host is gone, which whoever follows the run reports.
  const toHost = (text: string | null): void => void call('lease.write', { text }).catch(() => {});
  const fromHost = (): Promise<string | null> => call('lease.read').catch(() => null);

  async function upload(): Promise<void> {
    for (let text = await fromHost(); text !== null; text = await fromHost()) {
      child.stdin.write(text);
      await sleep(paceMs);
    }
  }

  child.stdin.on('error', () => {});
  child.stdout.setEncoding('utf8').on('data', toHost);
  child.stderr.setEncoding('utf8').on('data', (text: string) => {
    said = (said + text).slice(-2000);
  });
  child.on('error', (error) => {
    said = error.message;
  });
  child.on('close', () => toHost(null));
  void upload();
  return { complaint: () => oneLine(said, 500) || null, stop: () => void child.kill() };
}
