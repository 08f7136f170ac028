import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { FailureError } from '../../../shared/failure.ts';
import { readText } from '../../machines/machine.ts';
import type { Cli } from '../../machines/process/cli.ts';
import { checkConversationFolder } from '../conversation-folder.ts';
import type { SettingsPlace } from '../provider.ts';
import { parseJson } from '../records/reader.ts';
import { configFolder } from './files.ts';

const Located = z.object({ cwd: z.string() });
const OpenSession = z.object({
  pid: z.number().int().positive(),
  sessionId: z.string(),
  startedAt: z.number(),
  cwd: z.string().optional(),
  kind: z.string().optional(),
  /** `cli` for the terminal interface. */
  entrypoint: z.string().optional(),
  /** `busy`, `idle`, or `waiting` while it shows a dialog. */
  status: z.string().optional(),
  statusUpdatedAt: z.number().optional(),
});
export type OpenSession = z.infer<typeof OpenSession>;

const REREAD_MS = 25;

/** The CLI itself resumes from any folder, lets two processes write one conversation, and takes a title for an id. */
export async function checkResumable(cli: Cli, id: string, cwd: string): Promise<void> {
  if (!z.guid().safeParse(id).success) {
    throw new FailureError(
      'conversation',
      `"${id}" is no Claude Code conversation id. Give the one that a run or History shows.`,
    );
  }
  const { files } = cli.machine;
  for (const file of await files.glob(configFolder(cli), `projects/*/${id}.jsonl`)) {
    const began = parseAs(Located, await files.firstLineWith(file, '"cwd":'))?.cwd;
    if (began) await checkConversationFolder(files, began, cwd);
  }
  const holder = (await openSessions(cli)).find(({ sessionId }) => sessionId === id);
  if (holder) {
    const message = `Conversation ${id} is open in another Claude Code (process ${holder.pid}). Close that one first.`;
    throw new FailureError('conversation', message);
  }
}

/** What each running Claude Code says of itself. */
export async function openSessions(cli: SettingsPlace['cli']): Promise<OpenSession[]> {
  const { files, isRunning } = cli.machine;
  const open: OpenSession[] = [];
  for (const file of await files.glob(configFolder(cli), 'sessions/*.json')) {
    const read = async (): Promise<OpenSession | undefined> => parseAs(OpenSession, await readText(files, file));
    // The CLI rewrites the file at each change of state, and may be in the middle of that.
    const session = (await read()) ?? (await sleep(REREAD_MS).then(read));
    // A killed CLI leaves its record behind, and after a restart its pid is another's.
    if (session && (await isRunning(session.pid, session.startedAt))) open.push(session);
  }
  return open;
}

export function parseAs<T>(schema: z.ZodType<T>, text: string | null | undefined): T | undefined {
  return schema.safeParse(parseJson(text ?? '')).data;
}
