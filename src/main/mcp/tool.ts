import type { ToolAnnotations } from '@modelcontextprotocol/sdk/types.js';
import type { z } from 'zod';
import type { Call } from '../../shared/api/index.ts';
import { byKey, parseOrExplain } from '../../shared/explain-input.ts';

/** Claude Code turns a longer result into a file. */
export const MAX_REPLY_CHARS = 39_000;

export interface ToolContext {
  /** Acts as the client, so that its ceiling applies. */
  call: Call;
  /** The folder in which the client started the bridge. */
  cwd: string;
  /** The `ANTIGRAVITY_*` defaults that the client gave the bridge. */
  defaults: Record<string, string>;
  /** Does nothing unless the client asked for progress. */
  progress(message: string): void;
  /** Aborts when the client cancels or leaves. */
  signal: AbortSignal;
}

export interface Reply {
  data: Record<string, unknown>;
  isError?: boolean;
}

interface ToolSpec<Input extends z.ZodObject> {
  name: string;
  description: string;
  input: Input;
  annotations: ToolAnnotations & { title: string };
  /** It goes through a whole transcript, so a client's calls to it take turns. */
  heavy?: boolean;
  run(input: z.output<Input>, context: ToolContext): Promise<Reply>;
}

export interface Tool extends Omit<ToolSpec<z.ZodObject>, 'run'> {
  run(input: unknown, context: ToolContext): Promise<Reply>;
}

export interface ToolSet {
  /** Clients that defer tools show the model only this. */
  instructions: string;
  tools: Tool[];
}

export const READS: ToolAnnotations = { readOnlyHint: true, openWorldHint: false };
export const STARTS_WORK: ToolAnnotations = { readOnlyHint: false, destructiveHint: true, openWorldHint: true };
export const ENDS_WORK: ToolAnnotations = { destructiveHint: true, idempotentHint: true, openWorldHint: false };

export function defineTool<Input extends z.ZodObject>(spec: ToolSpec<Input>): Tool {
  return {
    ...spec,
    run: async (input, context) => spec.run(parseOrExplain(spec.input, input, byKey('The call')), context),
  };
}

/** The longest start of `items` that leaves room for the rest of a reply. */
export function takeFitting<T>(items: Iterable<T>, budget: number = MAX_REPLY_CHARS - 2000): T[] {
  const taken: T[] = [];
  let size = 0;
  for (const item of items) {
    size += JSON.stringify(item).length + 1;
    if (size > budget) break;
    taken.push(item);
  }
  return taken;
}
