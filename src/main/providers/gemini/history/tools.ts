import { resolve } from 'node:path';
import { z } from 'zod';
import type { FileChange } from '../../../../shared/approval.ts';
import type { RunEvent, ToolKind } from '../../../../shared/event.ts';
import { lenient } from '../../acp/protocol.ts';
import { describeChange } from '../../file-change.ts';

const text = lenient(z.string());

export const Response = z.object({ id: text, response: lenient(z.object({ output: text, error: text })) });
export type Response = z.infer<typeof Response>;

export const ToolCall = z.object({
  id: z.string(),
  name: z.string(),
  args: z.record(z.string(), z.unknown()).catch({}),
  status: text,
  result: lenient(z.array(z.object({ functionResponse: lenient(Response) }))),
  resultDisplay: lenient(z.object({ filePath: text, originalContent: text, newContent: z.string() })),
});
export type ToolCall = z.infer<typeof ToolCall>;

/** Each tool's kind, and the arguments that may name the call. */
const TOOLS = new Map<string, [ToolKind, ...string[]]>([
  ['run_shell_command', ['run', 'command']],
  ['read_file', ['read', 'file_path', 'absolute_path']],
  ['list_directory', ['read', 'dir_path', 'path']],
  ['write_file', ['edit', 'file_path']],
  ['replace', ['edit', 'file_path']],
  ['glob', ['search', 'pattern']],
  ['grep_search', ['search', 'pattern']],
  ['search_file_content', ['search', 'pattern']],
  ['google_web_search', ['search', 'query']],
  ['web_fetch', ['fetch', 'url', 'prompt']],
  ['invoke_agent', ['agent', 'agent_name']],
]);

export function callEvents(call: ToolCall, cwd: string): RunEvent[] {
  const [kind = 'tool', ...names] = TOOLS.get(call.name) ?? [];
  const title = names.map((name) => text.parse(call.args[name])).find(Boolean);
  const event: RunEvent = { type: 'tool-call', id: call.id, kind, title: title ?? call.name };
  if (kind !== 'edit' || !title) return [event];
  return [event, { type: 'diff', id: call.id, changes: [changeOf(call, resolve(cwd, title))] }];
}

/** Until a call has run, only its arguments say what it changes. */
function changeOf({ args, resultDisplay: shown }: ToolCall, path: string): FileChange {
  if (shown) return describeChange(shown.filePath ?? path, shown.originalContent || null, shown.newContent);
  return describeChange(path, text.parse(args.old_string) ?? null, text.parse(args.new_string ?? args.content) ?? '');
}

export function resultEvent(id: string, { response }: Partial<Response>, status?: string): RunEvent {
  const given = (response?.error ?? response?.output ?? '').replace(
    /^<untrusted_context>\n|\n<\/untrusted_context>$/g,
    '',
  );
  const isShell = /^Output: /.test(given) && /\nProcess Group PGID: \S+$/.test(given);
  const code = isShell ? /\nExit Code: (\d+)\n[^\n]*$/.exec(given)?.[1] : undefined;
  const output = isShell ? given.replace(/^Output: |(\nExit Code: \d+)?\nProcess Group PGID: \S+$/g, '') : given;
  const denied = /canceled by the user|denied by policy|User did not allow|User denied/.test(response?.error ?? '');
  const failed = response?.error !== undefined || code !== undefined || status === 'error' || status === 'cancelled';
  const exitCode = code === undefined ? undefined : Number(code);
  return { type: 'tool-result', id, status: denied ? 'denied' : failed ? 'failed' : 'ok', output, exitCode };
}
