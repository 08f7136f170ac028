import { resolve } from 'node:path';
import { z } from 'zod';
import type { FileChange } from '../../../../shared/approval.ts';
import type { RunEvent } from '../../../../shared/event.ts';
import { lenient } from '../../acp/protocol.ts';
import { asText, type JsonObject, required } from '../../records/fields.ts';
import { parseJson } from '../../records/reader.ts';
import { partsOf, scriptOf } from './items.ts';

// Older rollouts have commands only as the model's calls, and their results as the text that it was given.

const SHELL_TOOLS = ['shell', 'shell_command', 'exec_command', 'container.exec'];
const PATCH_FILE = /^\*\*\* (Add|Update|Delete) File: (.+)$/m;
const HEADER =
  /^((?:(?:Chunk ID|Wall time|Exit code|Process|Original token count|Total output lines|Script)\b.*\n)+)Output:\n/;
const REJECTED = /^(?:\w+ failed: .*|(?:exec command|patch) )rejected by user/;
const JsonOutput = z.object({ output: z.string(), metadata: lenient(z.object({ exit_code: z.number() })) });

export function callEvents(call: JsonObject, id: string, cwd: string): RunEvent[] {
  const given = typeof call.arguments === 'string' ? parseJson(call.arguments) : call.action;
  const args = Object(given) as JsonObject;
  const name = asText(call.name) ?? 'shell';
  const patch = name === 'apply_patch' ? (call.input ?? args.input) : undefined;
  if (typeof patch === 'string') {
    const changes = changesOf(patch, cwd);
    const title = changes.map(({ path }) => path).join(', ') || name;
    return [
      { type: 'tool-call', id, kind: 'edit', title },
      { type: 'diff', id, changes },
    ];
  }
  const command = SHELL_TOOLS.includes(name) ? (args.cmd ?? args.command) : undefined;
  if (command) return [{ type: 'tool-call', id, kind: 'run', title: scriptOf(command) }];
  // In code mode the call is JavaScript.
  if (typeof call.input === 'string') return [{ type: 'tool-call', id, kind: 'tool', title: `${name}: ${call.input}` }];
  const server = typeof call.namespace === 'string' ? /^mcp__(.+?)_*$/.exec(call.namespace)?.[1] : undefined;
  return [{ type: 'tool-call', id, kind: 'tool', title: server ? `${server}/${name}` : name }];
}

function changesOf(patch: string, cwd: string): FileChange[] {
  return patch.split(/^(?=\*\*\* \w+ File: )/m).flatMap((section) => {
    const [, verb, path] = PATCH_FILE.exec(section) ?? [];
    if (!verb || !path) return [];
    const diff = section.split('\n').filter((line) => /^[@+ -]/.test(line));
    return { path: resolve(cwd, path), kind: verb.toLowerCase() as FileChange['kind'], diff: diff.join('\n') };
  });
}

export function resultEvent(result: unknown, id: string): RunEvent {
  const whole = Array.isArray(result)
    ? partsOf(result).join('')
    : required(asText(result) ?? asText((Object(result) as JsonObject).content));
  const wrapped = whole.startsWith('{"output":') ? JsonOutput.safeParse(parseJson(whole)).data : undefined;
  const [header = '', lines = ''] = HEADER.exec(whole) ?? [];
  const code = /(?:Exit code:|exited with code) (-?\d+)/.exec(lines)?.[1];
  const exitCode = wrapped?.metadata?.exit_code ?? (code === undefined ? undefined : Number(code));
  const output = wrapped?.output ?? whole.slice(header.length);
  const failed = exitCode || lines.startsWith('Script failed') || /^(\w+ failed|aborted\b|failed to )/.test(whole);
  return {
    type: 'tool-result',
    id,
    status: REJECTED.test(whole) ? 'denied' : failed ? 'failed' : 'ok',
    output,
    exitCode,
  };
}
