import { resolve } from 'node:path';
import { z } from 'zod';
import type { FileChange } from '../../../../shared/approval.ts';
import type { RunEvent } from '../../../../shared/event.ts';
import { maybe } from '../../records/fields.ts';
import { parseJson } from '../../records/reader.ts';
import { scriptOf } from './items.ts';
import { type Call, CallArguments } from './records.ts';

// Older rollouts have commands only as the model's calls, and their results as the text that it was given.

const SHELL_TOOLS = ['shell', 'shell_command', 'exec_command', 'container.exec'];
const PATCH_FILE = /^\*\*\* (Add|Update|Delete) File: (.+)$/m;
const HEADER =
  /^((?:(?:Chunk ID|Wall time|Exit code|Process|Original token count|Total output lines|Script)\b.*\n)+)Output:\n/;
const REJECTED = /^(?:\w+ failed: .*|(?:exec command|patch) )rejected by user/;
const JsonOutput = z.object({ output: z.string(), metadata: maybe(z.object({ exit_code: z.number() })) });

export function callEvents(call: Call, id: string, cwd: string): RunEvent[] {
  const args = CallArguments.parse(call.arguments === undefined ? call.action : parseJson(call.arguments));
  const { name = 'shell' } = call;
  const patch = name === 'apply_patch' ? (call.input ?? args.input) : undefined;
  if (patch !== undefined) {
    const changes = changesOf(patch, cwd);
    const title = changes.map(({ path }) => path).join(', ') || name;
    return [
      { type: 'tool-call', id, kind: 'edit', title },
      { type: 'diff', id, changes },
    ];
  }
  const command = SHELL_TOOLS.includes(name) ? (args.cmd ?? args.command) : undefined;
  if (command) return [{ type: 'tool-call', id, kind: 'run', title: scriptOf(command) }];
  if (name === 'write_stdin') {
    const session = `session ${args.session_id ?? ''}`.trim();
    const title = args.chars
      ? `Type ${JSON.stringify(args.chars)} into ${session}`
      : `Wait for more output of ${session}`;
    return [{ type: 'tool-call', id, kind: 'run', title }];
  }
  if (name === 'update_plan' && args.plan) {
    const steps = args.plan.map(({ step, status }) => `- [${status === 'completed' ? 'x' : ' '}] ${step}`);
    return [{ type: 'plan', text: steps.join('\n') }];
  }
  if (name === 'view_image' && args.path) return [{ type: 'tool-call', id, kind: 'read', title: args.path }];
  // In code mode the call is JavaScript.
  if (call.input !== undefined) return [{ type: 'tool-call', id, kind: 'tool', title: `${name}: ${call.input}` }];
  const server = /^mcp__(.+?)_*$/.exec(call.namespace ?? '')?.[1];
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

export function resultEvent(whole: string, id: string): RunEvent {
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
