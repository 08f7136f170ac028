import type { FileChange } from '../../../shared/approval.ts';
import type { AgentEvent, ToolKind } from '../../../shared/event.ts';
import { pathStyle } from '../../machines/paths/folders.ts';
import { underHome } from '../../machines/paths/home.ts';
import { describeChange } from '../file-change.ts';
import type { ToolInput, ToolResult, ToolUse } from './protocol.ts';

/** Each tool's kind, and the field of its input that names the call. */
const TOOLS = new Map<string, [ToolKind, string]>([
  ['Bash', ['run', 'command']],
  ['PowerShell', ['run', 'command']],
  ['Monitor', ['run', 'command']],
  ['Read', ['read', 'file_path']],
  ['Write', ['edit', 'file_path']],
  ['Edit', ['edit', 'file_path']],
  ['NotebookEdit', ['edit', 'notebook_path']],
  ['Glob', ['search', 'pattern']],
  ['Grep', ['search', 'pattern']],
  ['WebSearch', ['search', 'query']],
  ['WebFetch', ['fetch', 'url']],
  ['Agent', ['agent', 'description']],
  ['Task', ['agent', 'description']],
]);

export function textField(input: ToolInput, name: string): string {
  const value = input[name];
  return typeof value === 'string' ? value : '';
}

/** `title` is the whole command, path or pattern. A call that lacks one is a plain `tool`. */
export function describeTool({ name, input }: ToolUse): { kind: ToolKind; title: string } {
  const known = TOOLS.get(name);
  const title = known && textField(input, known[1]);
  return title ? { kind: known[0], title } : { kind: 'tool', title: name };
}

export function toolCallEvent(tool: ToolUse): AgentEvent {
  return { type: 'tool-call', id: tool.id, ...describeTool(tool) };
}

/** `null` for a call that is no edit. */
export function editedPath(tool: ToolUse, cwd: string): string | null {
  const { kind, title } = describeTool(tool);
  return kind === 'edit' ? pathStyle(cwd).resolve(cwd, title) : null;
}

/** The file or folder that a call reads. `null` for one that reads none, or only the run's own folder. */
export function readPath({ name, input }: ToolUse, cwd: string, home: string): string | null {
  const path = ['Read', 'Glob', 'Grep'].includes(name) && (textField(input, 'file_path') || textField(input, 'path'));
  return path ? pathStyle(cwd).resolve(cwd, underHome(path, home)) : null;
}

/**
 * What a call changes. `before` is the file's text, or `null` if it does not exist. Where that is not known, the diff
 * holds only what the call itself says.
 */
export function toolChanges(tool: ToolUse, cwd: string, before?: string | null): FileChange[] {
  const path = editedPath(tool, cwd);
  // A notebook's cell is named by its id, which no diff of the call could show.
  if (!path || tool.name === 'NotebookEdit') return [];
  if (tool.name === 'Write') {
    return [describeChange(path, before === undefined ? '' : before, textField(tool.input, 'content'))];
  }
  // The CLI matches and replaces with line feeds, and keeps the file's own line endings.
  const text = before?.replaceAll('\r\n', '\n');
  const [from, to] = [textField(tool.input, 'old_string'), textField(tool.input, 'new_string')];
  if (from === '') return [describeChange(path, text ?? null, to)];
  if (!text?.includes(from)) return [describeChange(path, `${from}\n`, `${to}\n`)];
  // It also deletes the line feed after deleted text.
  const target = to === '' && !from.endsWith('\n') && text.includes(`${from}\n`) ? `${from}\n` : from;
  const after = tool.input.replace_all === true ? text.replaceAll(target, () => to) : text.replace(target, () => to);
  return [describeChange(path, text, after)];
}

export function toolResultEvent(result: ToolResult, rejected: boolean): AgentEvent {
  const { content = '', tool_use_id: id } = result;
  const text = typeof content === 'string' ? content : content.map((part) => part.text ?? `[${part.type}]`).join('\n');
  if (!result.is_error) return { type: 'tool-result', id, status: 'ok', output: text };
  const output = text.replace(/<\/?tool_use_error>|^PreToolUse:\S+ hook error: /g, '');
  // This is how a read-only run, which has no tool that writes, refuses one.
  const withheld = /^Error: No such tool available: \S+ \S+ is disabled/.test(output);
  if (rejected || withheld) return { type: 'tool-result', id, status: 'denied', output };
  const exit = /^Exit code (\d+)\n?/.exec(output);
  if (!exit) return { type: 'tool-result', id, status: 'failed', output };
  return { type: 'tool-result', id, status: 'failed', output: output.slice(exit[0].length), exitCode: Number(exit[1]) };
}
