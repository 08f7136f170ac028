import { parse } from 'unbash';
import { z } from 'zod';
import type { FileChange, Shell } from '../../../shared/approval.ts';
import type { AgentEvent, ToolKind } from '../../../shared/event.ts';
import { describeChange } from '../file-change.ts';

const Change = z.object({
  path: z.string(),
  kind: z.object({ type: z.enum(['add', 'update', 'delete']), move_path: z.string().nullish() }),
  diff: z.string(),
});

const item = <Type extends string, Shape extends z.ZodRawShape>(type: Type, shape: Shape) =>
  z.object({ type: z.literal(type), id: z.string(), ...shape });

export const ToolItem = z.discriminatedUnion('type', [
  item('commandExecution', {
    command: z.string(),
    status: z.string(),
    aggregatedOutput: z.string().nullish(),
    exitCode: z.number().nullish(),
  }),
  item('fileChange', { status: z.string(), changes: z.array(Change) }),
  item('mcpToolCall', {
    server: z.string(),
    tool: z.string(),
    status: z.string(),
    result: z
      .object({
        content: z.array(z.object({ type: z.string(), text: z.string().optional(), data: z.string().optional() })),
        structuredContent: z.unknown().optional(),
      })
      .nullish(),
    error: z.object({ message: z.string() }).nullish(),
  }),
  item('collabAgentToolCall', { tool: z.string(), status: z.string(), receiverThreadIds: z.array(z.string()) }),
  item('webSearch', { query: z.string() }),
  item('imageView', { path: z.string() }),
  item('imageGeneration', { status: z.string().optional(), result: z.string().optional() }),
  item('sleep', {}),
]);
export type ToolItem = z.infer<typeof ToolItem>;

export const Item = z.discriminatedUnion('type', [
  ToolItem,
  item('agentMessage', { text: z.string() }),
  item('reasoning', { summary: z.array(z.string()), content: z.array(z.string()) }),
  item('plan', { text: z.string() }),
  item('subAgentActivity', { kind: z.string(), agentThreadId: z.string(), agentPath: z.string() }),
  item('contextCompaction', {}),
  item('userMessage', {}),
  item('hookPrompt', {}),
  item('functionCallOutput', {}),
]);
export type Item = z.infer<typeof Item>;

/** What `gate.ts` may put in front of a command. */
const ANY_PREFIX = /^(?::|Out-Null|\/bin\/sh '[^\s;&|$`][^;&|$`\n]*\/side-check\.sh' [\w -]+ \|\| exit 1); /;

const SYSTEM_SHELL = /^(\/usr|\/usr\/local|\/opt\/homebrew)?\/bin\/(ba|z)?sh -l?c$/;
/** Windows' own, the installer's, the Store's and Scoop's. */
const POWERSHELL_PLACES = [
  String.raw`Windows\\System32\\WindowsPowerShell\\v1\.0`,
  String.raw`Program Files\\(?:PowerShell\\7[\w-]*|WindowsApps\\Microsoft\.PowerShell[\w.]*)`,
  String.raw`Users\\[^\\/]+\\(?:AppData\\Local\\Microsoft\\WindowsApps|scoop\\(?:shims|apps\\pwsh\\current))`,
];
const POWERSHELL = new RegExp(
  String.raw`^[a-z]:\\(?:${POWERSHELL_PLACES.join('|')})\\(?:pwsh|powershell)\.exe(?: -NoLogo| -NoProfile)* -Command$`,
  'i',
);

/** The script inside `/bin/bash -lc '…'` or `pwsh.exe -Command '…'`. Codex quotes as bash does, on Windows too. */
export function unwrap(command: string): { shell: Shell; script: string } | undefined {
  const [statement, ...others] = parse(command).commands;
  const call = statement?.command;
  if (others.length > 0 || call?.type !== 'Command' || call.name?.pos !== 0) return undefined;
  const words = [call.name, ...call.suffix].map((word) => (word.type === 'Word' ? word.value : null));
  const script = words.pop();
  if (script == null || words.includes(null) || call.suffix.at(-1)?.end !== command.length) return undefined;
  const start = words.join(' ');
  if (SYSTEM_SHELL.test(start)) return { shell: 'bash', script };
  return POWERSHELL.test(start) ? { shell: 'powershell', script } : undefined;
}

/** What `unwrap` finds. Anything else stays whole, so that no part of a command is hidden. */
export function shellScript(command: string, prefix = ''): string {
  const script = unwrap(command)?.script;
  return script === undefined ? command : withoutPrefix(script, prefix);
}

export function withoutPrefix(script: string, prefix: string): string {
  return script.startsWith(prefix) ? script.slice(prefix.length) : script;
}

/** For a file that is added or deleted, Codex sends its content in place of a diff. */
export function toFileChange({ path, kind, diff }: z.infer<typeof Change>): FileChange {
  if (kind.type === 'add') return describeChange(path, null, diff);
  if (kind.type === 'delete') return describeChange(path, diff, null);
  const lines = diff.split('\n');
  const hunks = lines.slice(
    Math.max(
      0,
      lines.findIndex((line) => line.startsWith('@@')),
    ),
  );
  return {
    path,
    kind: 'update',
    ...(kind.move_path && { movedTo: kind.move_path }),
    diff: hunks.filter((line) => /^[@+\\ -]/.test(line)).join('\n'),
  };
}

/** Without `prefix`, as for a saved conversation, the title goes without anything that looks like one of Belay's. */
export function describeTool(tool: ToolItem, prefix?: string): { kind: ToolKind; title: string } {
  switch (tool.type) {
    case 'commandExecution': {
      const script = shellScript(tool.command, prefix);
      return { kind: 'run', title: prefix === undefined ? script.replace(ANY_PREFIX, '') : script };
    }
    case 'fileChange':
      return { kind: 'edit', title: tool.changes.map(({ path }) => path).join(', ') };
    case 'mcpToolCall':
      return { kind: 'tool', title: `${tool.server}/${tool.tool}` };
    case 'collabAgentToolCall':
      return { kind: 'agent', title: tool.tool };
    case 'webSearch':
      return { kind: 'fetch', title: tool.query || 'web search' };
    case 'imageView':
      return { kind: 'read', title: tool.path };
    default:
      return { kind: 'tool', title: tool.type };
  }
}

export function imagesOf(tool: ToolItem): AgentEvent[] {
  const returned =
    tool.type === 'mcpToolCall' ? (tool.result?.content ?? []).filter(({ type }) => type === 'image') : [];
  const images = tool.type === 'imageGeneration' ? [tool.result] : returned.map(({ data }) => data);
  return images.flatMap((base64) => (base64 ? { type: 'image', base64 } : []));
}

/** Codex reports a refused MCP call as failed, so the caller says whether it was `denied`. */
export function toolResult(tool: ToolItem, denied: boolean): AgentEvent {
  const reported = ('status' in tool && tool.status) || 'completed';
  const status = denied || reported === 'declined' ? 'denied' : reported === 'completed' ? 'ok' : 'failed';
  const result = { type: 'tool-result', id: tool.id, status, output: '' } as const;
  if (tool.type === 'commandExecution') {
    return { ...result, output: tool.aggregatedOutput ?? '', exitCode: tool.exitCode ?? undefined };
  }
  if (tool.type !== 'mcpToolCall') return result;
  const text = tool.result?.content.map((part) => part.text ?? `[${part.type}]`).join('\n');
  const structured = tool.result?.structuredContent;
  return { ...result, output: tool.error?.message ?? (text || (structured ? JSON.stringify(structured) : '')) };
}
