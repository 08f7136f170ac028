import { z } from 'zod';
import type { Billing, Usage } from '../../../../shared/usage.ts';
import { AnyObject, Count, kind, kinds, maybe, Text } from '../../records/fields.ts';
import { ToolResult } from '../protocol.ts';

const Flag = maybe(z.boolean());

/** A block that is not understood keeps its place, since the keys of events count the blocks. */
const Block = maybe(
  z.discriminatedUnion('type', [
    kind('text', { text: z.string() }),
    kind('thinking', { thinking: z.string() }),
    kind(['image', 'document'], {}),
    kind('tool_use', { id: z.string(), name: z.string(), input: AnyObject }),
    ToolResult,
  ]),
);
export type Block = z.infer<typeof Block>;

const Content = z.union([z.array(Block), z.string().transform((text): Block[] => [{ type: 'text', text }])]);

const Hunk = z.object({
  oldStart: z.number(),
  oldLines: z.number(),
  newStart: z.number(),
  newLines: z.number(),
  lines: z.array(z.string()),
});

const UserRecord = kind('user', {
  uuid: Text,
  agentId: Text,
  sessionId: Text,
  isMeta: Flag,
  isCompactSummary: Flag,
  message: z.object({ content: Content }),
  permissionDecision: maybe(z.object({ decision: Text })),
  toolDenialKind: Text,
  toolUseResult: maybe(
    z.object({
      type: Text,
      agentId: Text,
      status: Text,
      description: Text,
      filePath: Text,
      structuredPatch: maybe(z.array(Hunk)),
    }),
  ),
});
export type UserRecord = z.infer<typeof UserRecord>;

const Tokens = z.object({
  input_tokens: Count,
  output_tokens: Count,
  cache_read_input_tokens: Count,
  cache_creation_input_tokens: Count,
  cache_creation: maybe(z.object({ ephemeral_1h_input_tokens: Count })),
  speed: Text,
  output_tokens_details: maybe(z.object({ thinking_tokens: Count })),
});

const AssistantRecord = kind('assistant', {
  uuid: Text,
  requestId: Text,
  requestSessionId: Text,
  isApiErrorMessage: Flag,
  costUSD: maybe(z.number()),
  message: z.object({ id: Text, model: Text, stop_reason: maybe(z.string()), content: Content, usage: maybe(Tokens) }),
});
export type AssistantRecord = z.infer<typeof AssistantRecord>;

const CostRecord = kind('cost-state', { modelUsage: z.record(z.string(), z.object({ costUSD: Count })) });
export type CostRecord = z.infer<typeof CostRecord>;

export const readRecord = kinds([
  UserRecord,
  AssistantRecord,
  CostRecord,
  kind('attachment', { uuid: Text, attachment: maybe(z.object({ type: Text, prompt: maybe(Content) })) }),
  kind('system', { uuid: Text, subtype: Text }),
  kind('summary', { summary: Text }),
  kind('ai-title', { aiTitle: Text }),
  kind('custom-title', { customTitle: Text }),
]);

export function usageOf(tokens: z.infer<typeof Tokens>, costUsd: number | null = null): Usage {
  return {
    inputTokens: tokens.input_tokens + tokens.cache_read_input_tokens + tokens.cache_creation_input_tokens,
    outputTokens: tokens.output_tokens,
    cachedTokens: tokens.cache_read_input_tokens,
    reasoningTokens: tokens.output_tokens_details?.thinking_tokens ?? 0,
    costUsd,
  };
}

export function billingOf(tokens: z.infer<typeof Tokens>): Billing {
  return {
    cacheWrites: tokens.cache_creation_input_tokens,
    hourCacheWrites: tokens.cache_creation?.ephemeral_1h_input_tokens,
    isFast: tokens.speed === 'fast',
  };
}
