import { open, stat } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { parseAs } from '../conversation.ts';
import type { HookInput } from './request.ts';

/** How far back a call is looked for. */
const LOOK_BACK_BYTES = 1024 * 1024;

const Block = z.object({
  type: z.string(),
  id: z.string().optional(),
  name: z.string().optional(),
  input: z.record(z.string(), z.unknown()).optional(),
  tool_use_id: z.string().optional(),
});
type Block = z.infer<typeof Block>;
const Line = z.object({ type: z.enum(['user', 'assistant']), message: z.object({ content: z.array(Block) }) });

function transcriptOf({ transcript_path: path = '', session_id: id, agent_id: agent }: HookInput): string {
  return agent ? join(dirname(path), id, 'subagents', `agent-${agent}.jsonl`) : path;
}

async function sizeOf(file: string): Promise<number> {
  return (await stat(file).catch(() => undefined))?.size ?? 0;
}

async function blocksIn(file: string, start: number, end: number): Promise<Block[]> {
  const handle = await open(file);
  const { buffer, bytesRead } = await handle
    .read(Buffer.alloc(end - start), { position: start })
    .finally(() => handle.close());
  const lines = buffer.toString('utf8', 0, bytesRead).split('\n');
  return lines.flatMap((line) => (line.includes('"tool_') && parseAs(Line, line)?.message.content) || []);
}

/** The transcript has the input as the model gave it, and the hook has it with defaults and whole paths. */
function isCall({ type, name, input = {} }: Block, { tool_name, tool_input, cwd }: HookInput): boolean {
  const isSame = ([key, value]: [string, unknown]): boolean =>
    isDeepStrictEqual(value, tool_input[key]) || (typeof value === 'string' && resolve(cwd, value) === tool_input[key]);
  return type === 'tool_use' && name === tool_name && Object.entries(input).every(isSame);
}

/**
 * Gives a function that tells whether a call has got its result since now. Where one dialog follows another at once, the
 * CLI's state stays `waiting`, and this is the only sign that the first was answered.
 */
export async function followCall(input: HookInput): Promise<() => Promise<boolean>> {
  const file = transcriptOf(input);
  const from = await sizeOf(file);
  let seen = from;
  return async () => {
    const size = await sizeOf(file);
    if (size <= seen) return false;
    seen = size;
    const results = (await blocksIn(file, Math.max(from, size - LOOK_BACK_BYTES), size)).flatMap(
      ({ tool_use_id: id }) => id ?? [],
    );
    if (results.length === 0) return false;
    const calls = await blocksIn(file, Math.max(0, size - 2 * LOOK_BACK_BYTES), size);
    return calls.some((block) => isCall(block, input) && results.includes(block.id ?? ''));
  };
}
