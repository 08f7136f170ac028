// The user's `PermissionRequest` hooks are off in Codex, where one could allow a request in a person's place.
// What they forbid must stay forbidden, so Belay runs them itself and heeds only a denial.

import { z } from 'zod';
import type { Answer, ApprovalRequest } from '../../../shared/approval.ts';
import { withDeadline } from '../../deadline.ts';
import { collectOutput, type ExecResult } from '../../machines/process/scope.ts';
import type { SessionContext } from '../provider.ts';
import { parseJsonc } from '../settings-text.ts';
import type { HookList } from './hook-relay.ts';

/** One that takes longer is waiting for a person, whom Belay's card asks instead. */
const MAX_SECONDS = 15;
const DENIED = 'A PermissionRequest hook in the settings of Codex denied this.';

const Hook = z.object({
  eventName: z.literal('permissionRequest'),
  enabled: z.literal(true),
  trustStatus: z.literal('trusted'),
  async: z.literal(false).optional(),
  source: z.string(),
  command: z.string(),
  matcher: z.string().nullish(),
  timeoutSec: z.number(),
});
export type PermissionHook = z.infer<typeof Hook>;

const Denial = z.object({
  hookSpecificOutput: z.object({ decision: z.object({ behavior: z.literal('deny'), message: z.string().nullish() }) }),
});

/** Those that Codex itself would run, less those of a project that Belay does not trust. */
export function permissionHooksIn({ data }: z.infer<typeof HookList>, trusted: boolean): PermissionHook[] {
  return data
    .flatMap((entry) => entry.hooks.flatMap((hook) => Hook.safeParse(hook).data ?? []))
    .filter(({ source }) => trusted || source !== 'project');
}

/** The denial of one of the hooks, if there is any. */
export async function askPermissionHooks(
  { cli, cwd }: Pick<SessionContext, 'cli' | 'cwd'>,
  all: PermissionHook[],
  thread: { id: string; model: string },
  request: ApprovalRequest,
): Promise<Answer | undefined> {
  const call = callOf(request);
  const hooks = all.filter(({ matcher }) => call?.names.some((name) => matches(matcher, name)));
  if (!call || hooks.length === 0) return undefined;
  const input = JSON.stringify({
    ...{ hook_event_name: 'PermissionRequest', session_id: thread.id, turn_id: '', transcript_path: null },
    ...{ cwd, model: thread.model, permission_mode: 'default', tool_name: call.names[0], tool_input: call.input },
  });
  const [file, flag] = cli.machine.platform === 'win32' ? ['cmd.exe', '/c'] : [cli.env.SHELL || '/bin/sh', '-c'];
  const scope = cli.machine.openScope();
  const reasonOf = ({ command, timeoutSec }: PermissionHook): Promise<string | undefined> => {
    const started = scope.spawn({ file, args: [flag, command], env: cli.env, cwd });
    started.child.stdin.write(input);
    return withDeadline(
      collectOutput(started).then(denialIn),
      Math.min(timeoutSec, MAX_SECONDS) * 1000,
      () => undefined,
    );
  };
  const message = (await Promise.all(hooks.map(reasonOf)).finally(() => scope.kill())).find(Boolean);
  return message ? { verdict: 'deny', message } : undefined;
}

/** As Codex tells a hook of it. A matcher may use any of `names`. */
function callOf(request: ApprovalRequest): { names: string[]; input: unknown } | null {
  if (request.kind === 'command')
    return { names: ['Bash'], input: { command: request.command, description: request.reason } };
  if (request.kind === 'tool' && request.mcp)
    return { names: [`mcp__${request.mcp.server}__${request.mcp.tool}`], input: readJson(request.input) ?? {} };
  if (request.kind !== 'edit') return null;
  const files = request.changes.map(
    ({ kind, path, movedTo, diff }) =>
      `*** ${kind.replace(/^./, (first) => first.toUpperCase())} File: ${path}\n${movedTo ? `*** Move to: ${movedTo}\n` : ''}${diff}`,
  );
  return {
    names: ['apply_patch', 'Edit', 'Write'],
    input: { command: `*** Begin Patch\n${files.join('\n')}\n*** End Patch` },
  };
}

function matches(matcher: PermissionHook['matcher'], name: string): boolean {
  if (!matcher || matcher === '*') return true;
  if (/^[\w|]+$/.test(matcher)) return matcher.split('|').includes(name);
  try {
    return new RegExp(matcher).test(name);
  } catch {
    // Rust's patterns have forms that JavaScript lacks, and a hook that is left out forbids nothing.
    return true;
  }
}

function denialIn({ code, stdout, stderr }: ExecResult): string | undefined {
  if (code === 2) return stderr.trim() || undefined;
  const decision = code === 0 ? Denial.safeParse(readJson(stdout)).data?.hookSpecificOutput.decision : undefined;
  return decision && (decision.message || DENIED);
}

function readJson(text: string): unknown {
  try {
    return parseJsonc(text);
  } catch {
    return undefined;
  }
}
