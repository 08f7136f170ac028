import { z } from 'zod';
import { FailureError } from '../../../shared/failure.ts';
import { readText } from '../../machines/machine.ts';
import type { Cli } from '../../machines/process/cli.ts';
import { checkConversationFolder } from '../conversation-folder.ts';
import { configFolder } from './files.ts';

const Located = z.object({ cwd: z.string() });
const Holder = z.object({ pid: z.number().int().positive(), sessionId: z.string(), startedAt: z.number() });

/** The CLI itself resumes from any folder, lets two processes write one conversation, and takes a title for an id. */
export async function checkResumable(cli: Cli, id: string, cwd: string): Promise<void> {
  if (!z.guid().safeParse(id).success) {
    throw new FailureError('conversation', `"${id}" is no Claude Code conversation id. Pass a run's conversationId.`);
  }
  const { files, isRunning } = cli.machine;
  for (const file of await files.glob(configFolder(cli), `projects/*/${id}.jsonl`)) {
    const began = parseJson(Located, await files.firstLineWith(file, '"cwd":'))?.cwd;
    if (began) await checkConversationFolder(files, began, cwd);
  }
  for (const file of await files.glob(configFolder(cli), 'sessions/*.json')) {
    const holder = parseJson(Holder, await readText(files, file));
    // A killed CLI leaves its record behind, and after a restart its pid is another's.
    if (holder?.sessionId === id && (await isRunning(holder.pid, holder.startedAt))) {
      const message = `Conversation ${id} is open in another Claude Code (process ${holder.pid}). Close that one first.`;
      throw new FailureError('conversation', message);
    }
  }
}

function parseJson<T>(schema: z.ZodType<T>, text: string | null | undefined): T | undefined {
  try {
    return schema.parse(JSON.parse(text ?? ''));
  } catch {
    return undefined;
  }
}
