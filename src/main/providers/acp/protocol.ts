import { z } from 'zod';

/** Agents drift from the schema, so a field that is null or of another type reads as absent. */
export function lenient<T extends z.ZodType>(schema: T): z.ZodCatch<z.ZodOptional<T>> {
  return schema.optional().catch(undefined);
}

const text = lenient(z.string());
const count = lenient(z.number().nonnegative());
const fields = lenient(z.record(z.string(), z.unknown()));

const ToolContent = z.looseObject({
  type: z.string(),
  content: lenient(z.looseObject({ text })),
  path: text,
  oldText: text,
  newText: text,
});

/** A tool call, or a change to one. */
export const ToolCall = z.looseObject({
  toolCallId: z.string(),
  name: text,
  title: text,
  kind: text,
  status: text,
  content: lenient(z.array(ToolContent)),
  locations: lenient(z.array(z.object({ path: z.string() }))),
  rawInput: fields,
  rawOutput: fields,
  _meta: fields,
});
export type ToolCall = z.infer<typeof ToolCall>;

export const Update = z.looseObject({ sessionUpdate: z.string() });
export type Update = z.infer<typeof Update>;

export const UpdateNotification = z.object({
  method: z.literal('session/update'),
  params: z.object({ sessionId: z.string(), update: Update }),
});

export const Chunk = z.object({ content: z.object({ text: z.string() }), messageId: text });
export const Plan = z.object({ entries: z.array(z.object({ content: z.string(), status: text })) });
/** The arguments of OpenCode's to-do tool, for which it sends no plan. */
export const TodoInput = z.object({ todos: Plan.shape.entries });
export const ContextUsage = z.object({ used: z.number().nonnegative(), size: count });
export const AvailableCommands = z.object({
  availableCommands: z.array(
    z.object({ name: z.string(), description: text, input: lenient(z.object({ hint: text })) }),
  ),
});
export const ImageBlock = z.object({ content: z.object({ type: z.literal('image'), data: z.string() }) });
export const Cost = z.object({ cost: z.object({ amount: z.number().nonnegative(), currency: z.literal('USD') }) });

export const PermissionRequest = z.object({
  toolCall: ToolCall,
  options: z.array(z.object({ optionId: z.string(), name: z.string(), kind: z.string() })),
});
export type PermissionRequest = z.infer<typeof PermissionRequest>;

const AuthMethod = z.object({
  id: z.string(),
  name: z.string(),
  description: text,
  type: text,
  args: lenient(z.array(z.string())),
  env: lenient(z.record(z.string(), z.string())),
});
export type AuthMethod = z.infer<typeof AuthMethod>;

export const Initialized = z.object({
  authMethods: z.array(AuthMethod).catch([]),
  protocolVersion: z.number(),
  agentInfo: lenient(z.object({ name: z.string() })),
  agentCapabilities: lenient(
    z.object({
      loadSession: lenient(z.boolean()),
      sessionCapabilities: lenient(z.object({ resume: fields, list: fields, additionalDirectories: fields })),
    }),
  ),
});
export type Initialized = z.infer<typeof Initialized>;

const Choice = z.object({ value: z.string(), name: text, description: text });
const ChoiceGroup = z.object({ options: z.array(Choice) });

const ConfigOption = z.object({
  id: z.string(),
  category: text,
  currentValue: text,
  options: z
    .array(z.union([Choice, ChoiceGroup]))
    .catch([])
    .transform((items) => items.flatMap((item) => ('options' in item ? item.options : [item]))),
});
export type ConfigOption = z.infer<typeof ConfigOption>;

/** The answer to `session/new`, `session/load`, `session/resume` and `session/set_config_option`. */
export const SessionState = z.object({
  sessionId: text,
  modes: lenient(
    z.object({ currentModeId: z.string(), availableModes: z.array(z.object({ id: z.string(), description: text })) }),
  ),
  models: lenient(
    z.object({ currentModelId: text, availableModels: z.array(z.object({ modelId: z.string(), name: text })) }),
  ),
  configOptions: lenient(z.array(ConfigOption)),
});
export type SessionState = z.infer<typeof SessionState>;

export const Tokens = z.object({
  inputTokens: z.number().nonnegative(),
  outputTokens: z.number().nonnegative(),
  totalTokens: count,
  thoughtTokens: count,
  cachedReadTokens: count,
  cachedWriteTokens: count,
});
export type Tokens = z.infer<typeof Tokens>;

export const PromptResult = z.looseObject({ stopReason: z.string(), usage: lenient(Tokens) });
export type PromptResult = z.infer<typeof PromptResult>;

/** The text of a message or thought chunk, or `null` for any other update. */
export function chunkText(update: Update, kind: 'agent_message_chunk' | 'agent_thought_chunk'): string | null {
  return update.sessionUpdate === kind ? (Chunk.safeParse(update).data?.content.text ?? null) : null;
}

/** The text blocks of a tool call: its explanation at first, its output later. */
export function toolText(call: ToolCall): string {
  return (call.content ?? []).flatMap((block) => block.content?.text ?? []).join('\n');
}
