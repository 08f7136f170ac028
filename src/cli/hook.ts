import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { withDeadline } from '../main/deadline.ts';
import type { Call } from '../shared/api/index.ts';
import { runningHost } from './with-host.ts';

/** How long a host may be silent before the CLI is left to ask by itself. */
const PATIENCE_MS = 4000;
const CHECK_MS = 1000;

async function untilHostHangs(call: Call): Promise<null> {
  const answers = (): Promise<boolean> => call('host.watch', { host: -1 }).then(() => true);
  while (await withDeadline(answers(), PATIENCE_MS, () => false)) await sleep(CHECK_MS);
  return null;
}

async function askHost(provider: string): Promise<object | null> {
  const input = await json(process.stdin);
  const host = await withDeadline(runningHost(), PATIENCE_MS, () => null);
  return host && Promise.race([host.call('watch.hook', { provider, input }), untilHostHangs(host.call)]);
}

/**
 * What a watched CLI runs when it wants permission. It starts no host, and prints nothing unless there is a decision:
 * whatever goes wrong, the CLI goes on as it would without Belay.
 */
export async function hook(provider: string): Promise<void> {
  const reply = await askHost(provider).catch(() => null);
  process.stdout.write(reply ? JSON.stringify(reply) : '', () => process.exit(0));
}
