import { z } from 'zod';
import type { Usage } from '../../../../shared/usage.ts';
import { asCount, asNumber, asObject, asText, type JsonObject } from '../../records/fields.ts';
import { ToolResult, type ToolUse } from '../protocol.ts';

export type Block =
  | { type: 'text' | 'thinking'; text: string }
  | { type: 'image' | 'document' }
  | ({ type: 'tool_use' } & ToolUse)
  | ToolResult;

export const Hunks = z.array(
  z.object({
    oldStart: z.number(),
    oldLines: z.number(),
    newStart: z.number(),
    newLines: z.number(),
    lines: z.array(z.string()),
  }),
);

export const CostRecord = z.object({
  modelUsage: z.record(z.string(), z.object({ costUSD: z.number().nonnegative().catch(0) })),
});

/** A block that is not understood keeps its place, since the keys of events count the blocks. */
export function blocksOf(content: unknown): (Block | undefined)[] {
  if (typeof content === 'string') return [{ type: 'text', text: content }];
  if (!Array.isArray(content)) throw new Error('A message has no content.');
  return content.map((block) => blockOf(asObject(block) ?? {}));
}

function blockOf(block: JsonObject): Block | undefined {
  const { type } = block;
  switch (type) {
    case 'text':
    case 'thinking': {
      const text = asText(block[type]);
      return text === undefined ? undefined : { type, text };
    }
    case 'image':
    case 'document':
      return { type };
    case 'tool_use': {
      const [id, name, input] = [asText(block.id), asText(block.name), asObject(block.input)];
      return id !== undefined && name !== undefined && input ? { type, id, name, input } : undefined;
    }
    case 'tool_result': {
      const { tool_use_id: id, content } = block;
      if (typeof id !== 'string' || typeof content !== 'string') return ToolResult.safeParse(block).data;
      return { type, tool_use_id: id, is_error: block.is_error === true, content };
    }
    default:
      return undefined;
  }
}

export function usageOf(usage: JsonObject, cost: unknown): Usage {
  const cachedTokens = asCount(usage.cache_read_input_tokens);
  return {
    inputTokens: asCount(usage.input_tokens) + cachedTokens + asCount(usage.cache_creation_input_tokens),
    outputTokens: asCount(usage.output_tokens),
    cachedTokens,
    reasoningTokens: asCount(asObject(usage.output_tokens_details)?.thinking_tokens),
    costUsd: asNumber(cost) ?? null,
  };
}
