import { z } from 'zod';
import { lenient } from '../../acp/protocol.ts';
import { ToolResult, ToolUse } from '../protocol.ts';

const text = lenient(z.string());
const flag = lenient(z.boolean());
const count = z.number().nonnegative().catch(0);

const Block = z.discriminatedUnion('type', [
  z.object({ type: z.literal('text'), text: z.string() }),
  z.object({ type: z.literal('thinking'), thinking: z.string() }),
  z.object({ type: z.enum(['image', 'document']) }),
  ToolUse,
  ToolResult,
]);
export type Block = z.infer<typeof Block>;

export const Content = z.preprocess(
  (content) => (typeof content === 'string' ? [{ type: 'text', text: content }] : content),
  z.array(lenient(Block)),
);

const Hunk = z.object({
  oldStart: z.number(),
  oldLines: z.number(),
  newStart: z.number(),
  newLines: z.number(),
  lines: z.array(z.string()),
});

export const UserRecord = z.compile(
  z.object({
    message: z.object({ content: Content }),
    isMeta: flag,
    isCompactSummary: flag,
    toolDenialKind: text,
    permissionDecision: lenient(z.object({ decision: text })),
    toolUseResult: lenient(
      z.object({
        type: text,
        filePath: text,
        structuredPatch: lenient(z.array(Hunk)),
        agentId: text,
        status: text,
        description: text,
      }),
    ),
  }),
);
export type UserRecord = z.infer<typeof UserRecord>;

export const AssistantRecord = z.compile(
  z.object({
    requestId: text,
    /** Set on what a fork has copied. */
    requestSessionId: text,
    isApiErrorMessage: flag,
    costUSD: lenient(z.number()),
    message: z.object({
      id: text,
      model: text,
      stop_reason: text,
      content: Content,
      usage: lenient(
        z.object({
          input_tokens: count,
          output_tokens: count,
          cache_creation_input_tokens: count,
          cache_read_input_tokens: count,
          output_tokens_details: lenient(z.object({ thinking_tokens: count })),
        }),
      ),
    }),
  }),
);
export type AssistantRecord = z.infer<typeof AssistantRecord>;

export const CostRecord = z.object({ modelUsage: z.record(z.string(), z.object({ costUSD: count })) });
