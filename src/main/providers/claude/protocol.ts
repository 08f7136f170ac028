import { z } from 'zod';
import { lenient } from '../acp/protocol.ts';

const Text = lenient(z.string());
const Flag = lenient(z.boolean());
const Uuids = lenient(z.array(z.string()));
const Count = z.number().nonnegative().catch(0);

export const ToolInput = z.record(z.string(), z.unknown());
export type ToolInput = z.infer<typeof ToolInput>;

const ToolUse = z.object({ type: z.literal('tool_use'), id: z.string(), name: z.string(), input: ToolInput });
export type ToolUse = Omit<z.infer<typeof ToolUse>, 'type'>;

export const ToolResult = z.object({
  type: z.literal('tool_result'),
  tool_use_id: z.string(),
  is_error: Flag,
  content: lenient(
    z.union([
      z.string(),
      z.array(z.object({ type: z.string(), text: Text, source: lenient(z.object({ data: z.string() })) })),
    ]),
  ),
});
export type ToolResult = z.infer<typeof ToolResult>;

const Block = z.discriminatedUnion('type', [
  z.object({ type: z.literal('text'), text: z.string() }),
  z.object({ type: z.literal('thinking'), thinking: z.string() }),
  ToolUse,
]);

const PermissionRequest = z.object({
  subtype: z.literal('can_use_tool'),
  tool_name: z.string(),
  input: ToolInput,
  tool_use_id: z.string(),
  agent_id: Text,
  decision_reason: Text,
  decision_reason_type: Text,
  suppress_always_allow_rule: Flag,
  default_to_no: Flag,
});
export type PermissionRequest = z.infer<typeof PermissionRequest>;

const HookCall = z.object({
  tool_name: z.string(),
  tool_input: ToolInput,
  tool_use_id: z.string(),
  agent_id: Text,
  cwd: z.string(),
  permission_mode: Text,
});
export type HookCall = z.infer<typeof HookCall>;

export const CliRequest = z.discriminatedUnion('subtype', [
  PermissionRequest,
  z.object({ subtype: z.literal('hook_callback'), input: HookCall }),
]);
export type CliRequest = z.infer<typeof CliRequest>;

export const ControlMessage = z.discriminatedUnion('type', [
  z.object({ type: z.literal('control_request'), request_id: z.string(), request: z.unknown() }),
  z.object({ type: z.literal('control_cancel_request'), request_id: z.string() }),
  z.object({
    type: z.literal('control_response'),
    response: z.object({ subtype: z.string(), request_id: z.string(), response: lenient(z.unknown()), error: Text }),
  }),
]);

const ModelUsage = z.object({
  inputTokens: Count,
  outputTokens: Count,
  cacheReadInputTokens: Count,
  cacheCreationInputTokens: Count,
  thinkingTokens: Count,
  costUSD: lenient(z.number()),
  contextWindow: lenient(z.number()),
});
export const UsageByModel = z.record(z.string(), ModelUsage);
export type UsageByModel = z.infer<typeof UsageByModel>;

const Result = z.object({
  type: z.literal('result'),
  subtype: z.string(),
  session_id: Text,
  is_error: Flag,
  result: Text,
  errors: lenient(z.array(z.string())),
  terminal_reason: Text,
  startup_failure_reason: Text,
  api_error: Text,
  api_error_status: lenient(z.number()),
  modelUsage: lenient(UsageByModel),
  model_usage_since_last_result: lenient(UsageByModel),
});
export type Result = z.infer<typeof Result>;

const system = <Subtype extends string, Shape extends z.ZodRawShape>(subtype: Subtype, shape: Shape) =>
  z.object({ type: z.literal('system'), subtype: z.literal(subtype), ...shape });

const SystemMessage = z.discriminatedUnion('subtype', [
  system('session_state_changed', { state: z.string() }),
  system('api_retry', {
    attempt: Count,
    max_retries: Count,
    retry_delay_ms: Count,
    error_status: lenient(z.number()),
    error: Text,
    usage_limit: lenient(z.object({ resets_at: z.number().min(0).max(1e11) })),
  }),
  system('task_started', {
    task_id: z.string(),
    tool_use_id: Text,
    parent_task_id: Text,
    task_type: Text,
    subagent_type: Text,
    description: Text,
  }),
  system('task_notification', { task_id: z.string(), status: z.string(), summary: Text }),
  system('informational', { content: z.string(), level: Text }),
  system('model_refusal_fallback', { content: z.string(), retracted_message_uuids: Uuids }),
  system('model_refusal_no_fallback', { content: z.string() }),
  system('session_writes_lost', { lost: z.array(z.string()) }),
  system('local_command_output', { content: z.string(), uuid: z.string() }),
  system('compact_boundary', { compact_metadata: lenient(z.object({ post_tokens: z.number() })) }),
]);
export type SystemMessage = z.infer<typeof SystemMessage>;

export const CallUsage = z.object({
  input_tokens: Count,
  output_tokens: Count,
  cache_read_input_tokens: Count,
  cache_creation_input_tokens: Count,
});
export type CallUsage = z.infer<typeof CallUsage>;

const Message = z.discriminatedUnion('type', [
  SystemMessage,
  Result,
  z.object({
    type: z.literal('stream_event'),
    session_id: Text,
    parent_tool_use_id: Text,
    event: z.object({
      message: lenient(z.object({ id: z.string(), model: Text })),
      usage: lenient(CallUsage),
      delta: lenient(z.object({ text: Text, thinking: Text })),
    }),
  }),
  z.object({
    type: z.literal('assistant'),
    uuid: Text,
    supersedes: Uuids,
    agent_id: Text,
    parent_tool_use_id: Text,
    error: Text,
    message: z.object({ id: z.string(), model: Text, usage: lenient(CallUsage), content: z.array(lenient(Block)) }),
  }),
  z.object({
    type: z.literal('user'),
    retracted_message_uuids: Uuids,
    agent_id: Text,
    parent_tool_use_id: Text,
    message: z.object({ content: z.array(lenient(ToolResult)).catch([]) }),
    tool_result_meta: lenient(
      z.array(
        z.object({
          id: z.string(),
          non_execution_kind: Text,
          permission_decision: lenient(z.object({ decision: z.string() })),
        }),
      ),
    ),
  }),
  z.object({ type: z.literal('command_lifecycle'), command_uuid: z.string(), state: z.string() }),
  z.object({
    type: z.literal('rate_limit_event'),
    rate_limit_info: z.object({ status: z.string(), resetsAt: lenient(z.number()), isUsingOverage: Flag }),
  }),
]);
export type Message = z.infer<typeof Message> | { type: 'unknown'; name: string };

/** Messages that say nothing which another does not. */
const IGNORED = new Set([
  ...['tool_progress', 'tool_use_summary', 'keep_alive', 'auth_status', 'conversation_reset', 'prompt_suggestion'],
  ...['init', 'status', 'thinking_tokens', 'permission_denied', 'commands_changed', 'memory_recall', 'notification'],
  ...['task_progress', 'task_updated', 'background_tasks_changed', 'hook_started', 'hook_progress', 'hook_response'],
]);

const Envelope = z.object({ type: z.string(), subtype: Text }).catch({ type: 'untyped' });

export function parseMessage(line: unknown): Message | null {
  const { type, subtype } = Envelope.parse(line);
  const name = (type === 'system' && subtype) || type;
  return IGNORED.has(name) ? null : (Message.safeParse(line).data ?? { type: 'unknown', name });
}

export const Ready = z.object({
  hooks_applied: Flag,
  sandbox_enabled: Flag,
  agents: z.array(z.object({ name: z.string(), description: z.string().catch('') })).catch([]),
  commands: z.array(z.object({ name: z.string(), description: z.string().catch(''), argumentHint: Text })).catch([]),
  models: z
    .array(
      z.object({
        value: z.string(),
        resolvedModel: Text,
        displayName: Text,
        supportedEffortLevels: z.array(z.string()).catch([]),
      }),
    )
    .catch([]),
  account: lenient(
    z.object({ email: Text, subscriptionType: Text, tokenSource: Text, apiKeySource: Text, apiProvider: Text }),
  ),
});
export type Ready = z.infer<typeof Ready>;
