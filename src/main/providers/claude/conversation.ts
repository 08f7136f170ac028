import { createReadStream } from 'node:fs';
import { glob } from 'node:fs/promises';
import { uptime } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { z } from 'zod';
import { FailureError } from '../../../shared/failure.ts';
import { realPath } from '../../rules/real-paths.ts';
import { readText } from './files.ts';

const Located = z.object({ cwd: z.string() });
const Holder = z.object({ pid: z.number().int().positive(), sessionId: z.string(), startedAt: z.number() });

/** The CLI itself resumes from any folder, lets two processes write one conversation, and takes a title for an id. */
export async function checkResumable(config: string, id: string, cwd: string): Promise<void> {
  if (!z.guid().safeParse(id).success) {
    throw new FailureError('conversation', `"${id}" is no Claude Code conversation id. Pass a run's conversationId.`);
  }
  for await (const file of glob(`projects/*/${id}.jsonl`, { cwd: config })) {
    const began = await firstFolder(join(config, file));
    if (began && (realPath(began) ?? began) !== cwd) {
      throw new FailureError('conversation', `Conversation ${id} began in ${began}. Resume it with that as cwd.`);
    }
  }
  for await (const file of glob('sessions/*.json', { cwd: config })) {
    const holder = parseJson(Holder, readText(join(config, file)) ?? '');
    if (holder?.sessionId === id && isRunning(holder)) {
      const message = `Conversation ${id} is open in another Claude Code (process ${holder.pid}). Close that one first.`;
      throw new FailureError('conversation', message);
    }
  }
}

async function firstFolder(path: string): Promise<string | undefined> {
  const input = createReadStream(path);
  try {
    for await (const line of createInterface({ input })) {
      const record = parseJson(Located, line);
      if (record) return record.cwd;
    }
    return undefined;
  } finally {
    input.destroy();
  }
}

function parseJson<T>(schema: z.ZodType<T>, text: string): T | undefined {
  try {
    return schema.parse(JSON.parse(text));
  } catch {
    return undefined;
  }
}

/** A killed CLI leaves its record behind, and after a restart its pid is another's. */
function isRunning({ pid, startedAt }: z.infer<typeof Holder>): boolean {
  try {
    return startedAt > Date.now() - uptime() * 1000 && process.kill(pid, 0);
  } catch {
    return false;
  }
}
