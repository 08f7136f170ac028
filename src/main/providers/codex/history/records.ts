import { z } from 'zod';
import { AnyObject, Count, kind, kinds, maybe, Text } from '../../records/fields.ts';

const Texts = z.array(z.string());

/** The text of each part of a message. */
export const Parts = z
  .array(z.object({ type: Text, text: Text }))
  .transform((parts) => parts.flatMap(({ type = '', text }) => text ?? (/image/i.test(type) ? '[image]' : [])));

export const Command = z.union([Texts, z.string()]);

const Patch = z.object({
  status: Text,
  changes: z.record(
    z.string(),
    z.object({ type: z.enum(['add', 'update', 'delete']), content: Text, unified_diff: Text, move_path: Text }),
  ),
});
export type Patch = z.infer<typeof Patch>;

const Spawn = z.object({ parent_thread_id: Text, agent_path: Text, agent_nickname: Text });
const Meta = z.object({
  ...Spawn.shape,
  id: z.string(),
  cwd: Text,
  history_mode: Text,
  forked_from_id: Text,
  history_base: maybe(z.object({})),
  source: maybe(z.object({ subagent: z.object({ thread_spawn: Spawn }) })),
});
export type Meta = z.infer<typeof Meta>;

export const readEnvelope = kinds([
  kind('session_meta', { payload: Meta }),
  kind('turn_context', { payload: z.object({ model: Text, cwd: Text }) }),
  kind(['event_msg', 'response_item'], { ordinal: z.number().optional(), payload: AnyObject }),
  kind(['token_usage_record', 'compacted'], {}),
]);

const Tokens = z.object({
  input_tokens: Count,
  output_tokens: Count,
  cached_input_tokens: Count,
  reasoning_output_tokens: Count,
});
export type Tokens = z.infer<typeof Tokens>;

const TokenCount = z.object({ total_token_usage: maybe(Tokens), last_token_usage: maybe(Tokens) });
export type TokenCount = z.infer<typeof TokenCount>;

export const readEvent = kinds([
  kind('task_started', { turn_id: Text }),
  kind('item_completed', { item: AnyObject }),
  kind(['user_message', 'agent_message', 'error'], { message: z.string() }),
  kind('agent_reasoning', { text: z.string() }),
  kind('patch_apply_end', { call_id: z.string(), ...Patch.shape }),
  kind('token_count', { info: TokenCount.nullish() }),
  kind('task_complete', { error: z.object({ message: Text }).nullish().catch({}) }),
  kind('turn_aborted', {}),
  kind('thread_rolled_back', { num_turns: Count }),
]);

/** A finished item of a paginated rollout. Those with no fields here are spelled as the protocol's are. */
export const readItem = kinds([
  kind(['UserMessage', 'AgentMessage'], { id: Text, content: Parts }),
  kind('Reasoning', { id: Text, summary_text: maybe(Texts), raw_content: maybe(Texts) }),
  kind('Plan', { id: Text, text: z.string() }),
  kind('CommandExecution', {
    id: Text,
    command: Command,
    status: z.string(),
    aggregated_output: z.string().nullish(),
    exit_code: maybe(z.number()),
  }),
  kind('FileChange', { id: Text, ...Patch.shape }),
  kind('SubAgentActivity', { id: Text, kind: Text, agent_path: Text, agent_thread_id: z.string() }),
  kind(['McpToolCall', 'CollabAgentToolCall', 'WebSearch', 'ImageView', 'ContextCompaction'], { id: Text }),
]);

const Call = kind(['function_call', 'custom_tool_call', 'local_shell_call'], {
  call_id: Text,
  name: Text,
  namespace: Text,
  /** JSON. */
  arguments: Text,
  action: z.unknown().optional(),
  input: Text,
});
export type Call = z.infer<typeof Call>;

/** Of all the tools that History can put into words. */
export const CallArguments = z
  .object({
    cmd: maybe(Command),
    command: maybe(Command),
    input: Text,
    path: Text,
    session_id: maybe(z.union([z.number(), z.string()])),
    chars: Text,
    plan: maybe(z.array(z.object({ step: z.string(), status: Text }))),
  })
  .catch({});

const Output = z.union([
  z.string(),
  Parts.transform((parts) => parts.join('')),
  z.object({ content: z.string() }).transform(({ content }) => content),
]);

export const readCall = kinds([
  Call,
  kind(['function_call_output', 'custom_tool_call_output'], { call_id: Text, output: Output }),
]);

export const readBareMessage = kinds([
  kind('message', { role: Text, content: Parts }),
  kind('reasoning', { summary: Parts.nullish() }),
]);
