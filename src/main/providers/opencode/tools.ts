import { EventEmitter, once } from 'node:events';
import { z } from 'zod';
import type { FileChange } from '../../../shared/approval.ts';
import { pathStyle } from '../../machines/paths/folders.ts';
import type { AcpDescriptor, ToolReading } from '../acp/descriptor.ts';
import { lenient, type ToolCall, toolText } from '../acp/protocol.ts';
import { UNASKED } from '../acp/shell-shim.ts';
import { asksAbout, type Permissions } from './permissions.ts';

const ARGUMENTS_DEADLINE_MS = 5000;

const text = lenient(z.string());
const Input = z.object({
  workdir: text,
  description: text,
  filePath: text,
  path: text,
  pattern: text,
  filepath: text,
  diff: text,
  files: lenient(z.array(z.object({ filePath: z.string(), type: z.string(), patch: z.string(), movePath: text }))),
  parentDir: text,
  directories: lenient(z.array(z.string())),
});
const Output = z.object({ metadata: z.object({ exit: z.number().nullable() }) });

/** A rule's denial, or a call to a tool that the rules took away, which a read-only run reports as `invalid`. */
const REFUSED =
  /^The user has specified a rule which prevents|Model tried to call unavailable tool '(bash|write|edit|apply_patch|task|webfetch|invalid)'/;

export function readTool(call: ToolCall): ToolReading {
  const input = Input.parse(call.rawInput ?? {});
  const exit = Output.safeParse(call.rawOutput).data?.metadata.exit;
  const ending = { exitCode: exit ?? undefined, cutShort: exit === null };
  const output = toolText(call);
  const unavailable = call.kind === 'other' && call.rawInput !== undefined && 'error' in call.rawInput;
  const denied =
    ((call.status === 'failed' || unavailable) && REFUSED.test(output)) || (exit === 126 && output.includes(UNASKED));
  const reading = { cwd: input.workdir, reason: input.description, changes: changesOf(call, input), ...ending, denied };

  // A call that reaches outside the run's folders asks for that first, and then for itself.
  const outside = call.kind === 'other' && (input.directories ?? (input.parentDir && [input.parentDir]));
  if (!outside) return reading;
  return {
    ...reading,
    onlyEntersFolder: true,
    subject: { kind: 'tool', tool: 'external_directory', input: JSON.stringify(call.rawInput, null, 2) },
  };
}

/** `readTool`, which also names the path of a read that only Belay made OpenCode ask about. */
export function toolReader(cwd: string, permissions: Permissions): (call: ToolCall) => ToolReading {
  const { resolve, sep } = pathStyle(cwd);
  return (call) => {
    const reading = readTool(call);
    const { filePath, path = '.', pattern } = Input.parse(call.rawInput ?? {});
    if (call.kind === 'read' && filePath !== undefined) {
      const reads = resolve(cwd, filePath);
      // Rules are matched against the path from the repository's root, which is one of these endings.
      const endings = reads.split(sep).map((_, index, names) => names.slice(index).join('/'));
      return asksAbout(permissions, 'read', endings) ? reading : { ...reading, reads };
    }
    if (call.kind !== 'search' || pattern === undefined) return reading;
    const isFree = ['grep', 'glob'].every((tool) => !asksAbout(permissions, tool, [pattern]));
    return isFree ? { ...reading, reads: resolve(cwd, path) } : reading;
  };
}

/** The standard diff is missing whenever OpenCode cannot apply its own patch, and shows no deletion or move. */
function changesOf(call: ToolCall, { files, filepath, diff }: z.infer<typeof Input>): FileChange[] {
  if (call.kind !== 'edit') return [];
  if (files) {
    return files.map(({ filePath, type, patch, movePath }) => ({
      path: filePath,
      kind: type === 'add' || type === 'delete' ? type : 'update',
      ...(movePath && { movedTo: movePath }),
      diff: hunksOf(patch),
    }));
  }
  if (filepath === undefined || diff === undefined) return [];
  const hunks = hunksOf(diff);
  return [{ path: filepath, kind: hunks.startsWith('@@ -0,0 ') ? 'add' : 'update', diff: hunks }];
}

function hunksOf(patch: string): string {
  const start = patch.search(/^@@ /m);
  return start < 0 ? '' : patch.slice(start).replace(/\n$/, '');
}

/**
 * OpenCode can send a permission request before the update that holds the call's arguments, and Kilo before any. The card needs those
 * (a command's folder, or all of an MCP call's input), so the request waits for them.
 */
export function waitForArguments(): Pick<AcpDescriptor, 'rewrite' | 'beforeAsk'> {
  const complete = new Set<unknown>();
  const arrivals = new EventEmitter();
  return {
    rewrite(update) {
      if (update.sessionUpdate === 'tool_call' && update.status === 'pending') complete.delete(update.toolCallId);
      else if (update.toolCallId !== undefined) {
        complete.add(update.toolCallId);
        arrivals.emit(`call ${update.toolCallId}`);
      }
      return update;
    },
    async beforeAsk({ toolCallId }) {
      if (!complete.has(toolCallId)) {
        const signal = AbortSignal.timeout(ARGUMENTS_DEADLINE_MS);
        await once(arrivals, `call ${toolCallId}`, { signal }).catch(() => {});
      }
    },
  };
}
