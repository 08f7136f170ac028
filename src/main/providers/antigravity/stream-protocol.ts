import { z } from 'zod';
import type { Usage } from '../../../shared/usage.ts';
import { lenient } from '../acp/protocol.ts';

const text = lenient(z.string());
const count = z.number().nonnegative().catch(0);

/** Input leaves out cache reads, and output includes thinking. */
export const Tokens = z.object({
  input_tokens: count,
  output_tokens: count,
  thinking_tokens: count,
  cache_read_tokens: count,
});
export type Tokens = z.infer<typeof Tokens>;

export function usageOf(tokens: Tokens): Usage {
  return {
    inputTokens: tokens.input_tokens + tokens.cache_read_tokens,
    outputTokens: tokens.output_tokens,
    cachedTokens: tokens.cache_read_tokens,
    reasoningTokens: tokens.thinking_tokens,
    costUsd: null,
  };
}

const Step = z.object({
  step_index: z.number(),
  state: text,
  step_type: text,
  text_delta: text,
  tool_name: text,
  tool_info: lenient(
    z.object({
      name: text,
      parameters: lenient(z.record(z.string(), z.unknown())),
      output: text,
      error: lenient(z.object({ message: text })),
    }),
  ),
  subagent_info: lenient(
    z.object({ subagents: z.array(z.object({ conversation_id: z.string(), role: text, type_name: text })) }),
  ),
  usage: lenient(Tokens),
});
export type Step = z.infer<typeof Step>;

const Result = z.object({
  status: text,
  response: text,
  error: text,
  finished_reason: text,
  num_turns: count,
  /** The whole conversation's, earlier processes included. */
  usage: lenient(Tokens),
  denied_actions: lenient(z.array(z.object({ action: text, display_name: text }))),
});
export type Result = z.infer<typeof Result>;

export const Message = z.discriminatedUnion('event', [
  z.object({
    event: z.literal('init'),
    conversation_id: z.string().min(1),
    init: lenient(z.object({ permission_mode: text, model: text })),
  }),
  z.object({ event: z.literal('step_update'), step_update: Step }),
  z.object({ event: z.literal('result'), result: Result }),
  z.object({ event: z.literal('command_result') }),
]);
export type Message = z.infer<typeof Message>;

export function nameOf(message: unknown): string {
  return z.object({ event: z.string() }).safeParse(message).data?.event ?? 'message';
}
