import { setTimeout as sleep } from 'node:timers/promises';
import lt from 'semver/functions/lt.js';
import { pathStyle } from '../../machines/paths/folders.ts';
import type { AcpDescriptor } from '../acp/descriptor.ts';
import type { SessionContext } from '../provider.ts';
import { geminiFolder } from './account.ts';

/** The first release that is known to load a conversation before it writes to it, and to replay it before it answers. */
const LOADS_WELL = '0.72.0';
const MINUTE_MS = 60_000;

/**
 * To load a conversation, an older release first begins an empty one with the same id, in a file that is named after
 * the present minute. That loses the real one in two ways. In its first minute, the two are the same file. Later, the
 * CLI's next start clears the empty one away, with every other file of that id.
 */
export function resumeHooks(context: SessionContext): Pick<AcpDescriptor, 'beforeResume' | 'afterLoad'> {
  const { cli, conversationId } = context;
  if (!conversationId || !cli.version || !lt(cli.version, LOADS_WELL)) return {};
  const { files } = cli.machine;
  const list = (): Promise<string[]> =>
    files.glob(geminiFolder(cli), `tmp/*/chats/session-*-${conversationId.slice(0, 8)}.jsonl`);
  let before: string[] = [];
  return {
    async beforeResume() {
      before = await list();
      await outwaitMinuteOf(before, context);
    },
    async afterLoad(connection) {
      await Promise.all((await list()).filter((path) => !before.includes(path)).map((path) => files.remove(path)));
      await connection.untilQuiet();
    },
  };
}

async function outwaitMinuteOf(paths: string[], { cli, emit }: SessionContext): Promise<void> {
  const now = Date.now();
  const minute = new Date(now).toISOString().slice(0, 16).replace(':', '-');
  if (!paths.some((path) => pathStyle(path).basename(path).includes(minute))) return;
  const waitMs = MINUTE_MS - (now % MINUTE_MS);
  const text = `Waiting ${Math.ceil(waitMs / 1000)} s: Gemini CLI ${cli.version} erases a conversation that is resumed in its first minute. Upgrade it to resume at once.`;
  emit({ type: 'notice', level: 'info', text });
  await sleep(waitMs, null, { ref: false });
}
