import { z } from 'zod';
import type { AgentEvent } from '../../../shared/event.ts';
import type { Usage } from '../../../shared/usage.ts';
import type { ToolReading } from '../acp/descriptor.ts';
import { chunkText, type PromptResult, type Tokens, type ToolCall, toolText, type Update } from '../acp/protocol.ts';
import { EXIT_LINE } from '../acp/shell-shim.ts';

const MODE_CHANGE = /^\[MODE_UPDATE\] \w+$/;
const RETRY = /^\[Retry \d+\/\d+\]|^_\[Stream interrupted/;
/** `[in FOLDER] (the model's description) [background]`. */
const SHELL_DETAILS = /^\[(?:in (.*?)|current working directory .*?)\](?: \((.*)\))?( \[background\])?$/s;

const McpCall = z.object({
  'gemini-cli': z.object({ mcp: z.object({ server_name: z.string(), tool_name: z.string() }) }),
});
const ModelsUsed = z.object({ quota: z.object({ model_usage: z.array(z.object({ model: z.string() })) }) });

/** All that older releases say of tokens. */
const TokensUsed = z
  .object({ quota: z.object({ token_count: z.object({ input_tokens: z.number(), output_tokens: z.number() }) }) })
  .transform(
    ({ quota }): Tokens => ({
      inputTokens: quota.token_count.input_tokens,
      outputTokens: quota.token_count.output_tokens,
    }),
  );

/** Takes the CLI's own announcements out of the model's words. */
export function rewrite(update: Update, emit: (event: AgentEvent) => void): Update | null {
  if (MODE_CHANGE.test(chunkText(update, 'agent_message_chunk') ?? '')) return null;
  const thought = chunkText(update, 'agent_thought_chunk') ?? '';
  if (RETRY.test(thought)) {
    emit({ type: 'notice', level: 'retry', text: thought.replace(/^_\[|\]_$/g, '') });
    return null;
  }
  // The answer starts again after a broken stream, so it must not join the piece that was cut off.
  const restarted = z.object({ reset: z.literal(true) }).safeParse(update._meta).success;
  return restarted ? { ...update, restartsMessage: true } : update;
}

/** Gemini CLI sends no arguments. The id starts with the tool's name, and a shell call's title is its whole command. */
export function readTool(call: ToolCall): ToolReading {
  const output = toolText(call);
  const denied = call.status === 'failed' && /denied by policy/.test(output);
  const mcp = McpCall.safeParse(call._meta).data?.['gemini-cli'].mcp;
  if (mcp) {
    const input = [call.title, output].filter(Boolean).join('\n');
    const { server_name: server, tool_name: tool } = mcp;
    return { output, denied, subject: { kind: 'tool', tool: `mcp_${server}_${tool}`, input, mcp: { server, tool } } };
  }
  if (call.kind !== 'execute' || !call.toolCallId.startsWith('run_shell_command')) return { output, denied };
  const [, cwd, description = '', background = ''] = SHELL_DETAILS.exec(output) ?? [];
  // A folder with "] (" in its name cannot be told from the description, so the card then shows all of it.
  const reason = description.includes('] (') ? output : `${description}${background}`.trim();
  const [exitLine = '', code] = EXIT_LINE.exec(output) ?? [];
  const ending =
    code === undefined ? { output } : { output: output.slice(0, -exitLine.length), exitCode: Number(code) };
  return { command: call.title, cwd, reason, denied, ...ending };
}

/** Its input count includes the cache, and its output count leaves out thoughts. */
export function readUsage(result: PromptResult | null): { usage: Usage; model?: string }[] {
  const tokens = result?.usage ?? TokensUsed.safeParse(result?._meta).data;
  if (!result || !tokens) return [];
  const { inputTokens, outputTokens, cachedReadTokens = 0, thoughtTokens = 0 } = tokens;
  const usage = {
    inputTokens,
    outputTokens: outputTokens + thoughtTokens,
    cachedTokens: cachedReadTokens,
    reasoningTokens: thoughtTokens,
    costUsd: null,
  };
  return [{ usage, model: ModelsUsed.safeParse(result._meta).data?.quota.model_usage.at(-1)?.model }];
}
