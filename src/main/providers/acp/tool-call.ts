import type { ApprovalSubject, FileChange } from '../../../shared/approval.ts';
import type { ToolKind } from '../../../shared/event.ts';
import { pathStyle } from '../../machines/paths/folders.ts';
import { describeChange } from '../file-change.ts';
import type { ToolHooks, ToolReading } from './descriptor.ts';
import { type ToolCall, toolText } from './protocol.ts';

const KINDS = new Map<string | undefined, ToolKind>([
  ['execute', 'run'],
  ['read', 'read'],
  ['search', 'search'],
  ['fetch', 'fetch'],
  ['edit', 'edit'],
  ['delete', 'edit'],
  ['move', 'edit'],
]);

export function kindOf(call: ToolCall): ToolKind {
  return KINDS.get(call.kind) ?? 'tool';
}

export function titleOf(call: ToolCall, reading: ToolReading): string {
  return reading.command ?? (call.title || call.name || 'tool');
}

export function readTool(call: ToolCall, cwd: string, hooks: ToolHooks): ToolReading {
  const own = hooks.readTool?.(call) ?? {};
  const input = call.kind === 'execute' ? call.rawInput : undefined;
  return {
    ...own,
    // A title is prose and may be cut short, so it never stands in for the command that rules match.
    command: own.command ?? (typeof input?.command === 'string' && !input.args ? input.command : undefined),
    cwd: pathStyle(cwd).resolve(cwd, own.cwd ?? (typeof input?.cwd === 'string' ? input.cwd : '.')),
    changes: own.changes ?? changesOf(call, cwd),
    output: own.output ?? toolText(call),
  };
}

function changesOf(call: ToolCall, cwd: string): FileChange[] {
  return (call.content ?? []).flatMap(({ type, path, oldText, newText }) => {
    if (type !== 'diff' || path === undefined || newText === undefined) return [];
    return describeChange(pathStyle(cwd).resolve(cwd, path), oldText || null, call.kind === 'delete' ? null : newText);
  });
}

/** What a card shows. A call that cannot be shown exactly as a command or an edit is shown whole, as a tool. */
export function subjectOf(call: ToolCall, reading: ToolReading): ApprovalSubject {
  const { subject, command, shell, cwd, changes } = reading;
  if (subject) return subject;
  if (command !== undefined && cwd !== undefined) {
    return { kind: 'command', command, shell, cwd, outsideSandbox: true, editable: false };
  }
  if (changes?.length && call.kind !== 'execute') return { kind: 'edit', changes };
  const hasInput = Object.keys(call.rawInput ?? {}).length > 0;
  const details = hasInput
    ? [JSON.stringify(call.rawInput, null, 2)]
    : [call.title, toolText(call), ...(call.locations ?? []).map(({ path }) => path)];
  if (call.kind === 'execute') details.push('Runs outside the sandbox if you allow it.');
  const input = details.filter(Boolean).join('\n');
  return { kind: 'tool', tool: call.name || titleOf(call, reading), input, ...reading.names };
}
