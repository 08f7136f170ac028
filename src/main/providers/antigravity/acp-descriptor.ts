import { z } from 'zod';
import type { FileChange } from '../../../shared/approval.ts';
import type { Files } from '../../machines/machine.ts';
import type { AcpDescriptor } from '../acp/descriptor.ts';
import { chunkText, lenient } from '../acp/protocol.ts';
import type { SessionContext } from '../provider.ts';
import { failureOf, SIGN_IN_HINT } from './failures.ts';
import { chooseModel } from './models.ts';
import { changesOf, kindOf, pathOf, statedChanges, type Tool, textArg } from './tools.ts';
import { NO_UPDATE } from './version.ts';

const WARNING = /^\n⚠ /;
const Output = z.object({ output: lenient(z.string()), exit_code: lenient(z.number()) });
const OUTPUT_HEADER = /^Created At: .*?\nCommand output:\n/s;

type Context = Pick<SessionContext, 'cwd' | 'options' | 'instructions' | 'emit'>;

export function acpDescriptor({ cwd, options, instructions, emit }: Context, files: Files): AcpDescriptor {
  const { access, agent, addDirs } = options;
  // The `auto` mode is never used: it lets a model approve leaving the sandbox.
  const sandboxed = access.sandbox === 'workspace-write' && access.approvals === 'auto';
  /** The calls that are under way. A permission request need not repeat their arguments. */
  const tools = new Map<string, Tool>();
  /** Worked out when a call is asked about, since the file is no longer the same afterwards. */
  const changes = new Map<string, FileChange[] | undefined>();
  /** An error that was sent as the agent's own words, for as long as nothing has followed it. */
  let heldError: string | null = null;

  return {
    label: 'Antigravity',
    args: ['acp', ...(sandboxed ? ['--sandbox'] : []), ...(agent ? [`--agent=${agent}`] : [])],
    env: NO_UPDATE,
    signInHint: SIGN_IN_HINT,
    sessionParams: {
      additionalDirectories: addDirs,
      ...(instructions && { _meta: { antigravity: { systemPrompt: { append: instructions } } } }),
    },
    async configure(session) {
      const { family, effort } = chooseModel(options);
      if (family) await session.select('model', family);
      if (effort) await session.select('thought_level', effort);
      // `accept-edits` would also free the files that make other tools run code, so Belay judges each edit itself.
      await session.select('mode', 'default');
    },
    subAgentOf: (toolCallId) => /^([\da-f-]{36}):/.exec(toolCallId)?.[1],
    async beforeAsk({ toolCallId, name, rawInput }) {
      const known = tools.get(toolCallId);
      const tool = { name: name ?? known?.name ?? '', args: { ...known?.args, ...rawInput } };
      changes.set(toolCallId, await changesOf(files, tool, cwd));
    },
    readTool({ toolCallId, name = '', status, rawInput = {}, rawOutput }) {
      const tool = { name, args: rawInput };
      const isOver = status === 'completed' || status === 'failed';
      const ranUnasked = status === 'completed' && !changes.has(toolCallId);
      const change = ranUnasked ? statedChanges(tool, cwd) : changes.get(toolCallId);
      if (isOver) for (const calls of [tools, changes]) calls.delete(toolCallId);
      else tools.set(toolCallId, tool);
      const { output, exit_code } = Output.parse(rawOutput ?? {});
      return {
        command: textArg(tool, 'CommandLine'),
        cwd: textArg(tool, 'Cwd'),
        changes: change,
        writes: kindOf(tool) === 'edit' ? pathOf(tool, cwd) : undefined,
        output: output?.replace(OUTPUT_HEADER, ''),
        exitCode: exit_code,
      };
    },
    rewrite(update) {
      const text = chunkText(update, 'agent_message_chunk');
      if (heldError !== null && (text?.trim() || update.sessionUpdate === 'tool_call')) {
        emit({ type: 'notice', level: 'warning', text: heldError });
        heldError = null;
      }
      if (text === null || !WARNING.test(text) || !/\b(error|quota)\b.*\n$/is.test(text)) return update;
      heldError = text.replace(WARNING, '').trim();
      return null;
    },
    judgeTurn({ usage, chunks }) {
      const held = heldError;
      heldError = null;
      if (held !== null) return failureOf(held);
      // Text that cost no token did not come from a model.
      const last = usage?.outputTokens ? undefined : chunks.at(-1);
      if (last === undefined) return null;
      const failure = failureOf(last.replace(WARNING, ''));
      return WARNING.test(last) || failure.kind !== 'other' ? failure : null;
    },
  };
}
