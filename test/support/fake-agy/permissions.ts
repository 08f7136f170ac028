import { execFile } from 'node:child_process';
import { tmpdir } from 'node:os';
import { dirname, join, sep } from 'node:path';
import { CONFIG, entries, readJson, type Settings, setup, since } from './machine.ts';

export interface Launch {
  /** The working folder first. */
  roots: string[];
  settings: Settings;
  mode: string;
  sandbox: boolean;
  skipPermissions: boolean;
  headless: boolean;
}

export interface ToolCall {
  name: string;
  args: Record<string, unknown>;
  /** The permission that it needs, if any. */
  action?: 'command' | 'write_file' | 'read_file';
  target: string;
}

type HookFile = Record<string, { enabled?: boolean; PreToolUse?: { matcher: string; hooks: Handler[] }[] }>;
type Handler = { command: string; timeout?: number };
type HookAnswer = { decision: string; reason?: string; overwrite?: object };

const inside = (path: string, root: string) => (path + sep).startsWith(root + sep);

/** No workspace's hooks load, an added folder's included, until the working folder is trusted. */
export function loadHooks({ roots, settings }: Launch) {
  const trusted = settings.trustedWorkspaces?.includes(roots[0] ?? '');
  const workspaces = trusted ? roots.map((root) => join(root, '.agents')) : [];
  return [CONFIG, ...entries(join(CONFIG, 'plugins')), ...workspaces].flatMap((folder) => {
    const source = join(folder, 'hooks.json');
    return Object.entries(readJson<HookFile>(source) ?? {}).map(([name, hook]) => ({
      name,
      enabled: hook.enabled ?? true,
      source,
      actions: (hook.PreToolUse ?? []).flatMap(({ matcher, hooks }) =>
        hooks.map(({ command, timeout = 30 }) => ({ event: 'PreToolUse', matcher, command, timeout_seconds: timeout })),
      ),
    }));
  });
}

/** `allow` passes the call on to the next hook, and in the end to the default policy. */
export async function runHooks(launch: Launch, call: ToolCall, payload: object): Promise<HookAnswer> {
  for (const { enabled, source, actions } of setup.skipsHooks ? [] : loadHooks(launch)) {
    for (const { matcher, command, timeout_seconds } of enabled ? actions : []) {
      if (!['', '*'].includes(matcher) && !new RegExp(matcher).test(call.name)) continue;
      const answer = await new Promise<HookAnswer>((resolve) => {
        const options = { cwd: dirname(source), timeout: timeout_seconds * 1000 };
        execFile('sh', ['-c', command], options, (error, stdout) => {
          try {
            if (error) throw error;
            resolve(JSON.parse(stdout));
          } catch {
            resolve({ decision: 'broken', reason: 'Hook error: command failed: exit status 1' });
          }
        })
          .stdin?.on('error', () => {})
          .end(JSON.stringify({ ...payload, toolCall: { name: call.name, args: call.args } }));
      });
      if (answer.decision !== 'allow') return answer;
    }
  }
  return { decision: 'allow' };
}

export const permissionMode = ({ skipPermissions, settings }: Launch) =>
  skipPermissions ? 'always-proceed' : (settings.toolPermission ?? 'request-review');

const matches = (rules: string[] = [], { action, target }: ToolCall) =>
  rules.some((rule) => rule === `${action}(*)` || `${action}(${target}`.startsWith(rule.slice(0, -1)));

/** A hook's `auto_approve` yields to the user's own rules. */
export function wouldPrompt(launch: Launch, call: ToolCall, autoApproved: boolean) {
  const { settings, mode, roots } = launch;
  const { action, target, args } = call;
  if (!action || permissionMode(launch) === 'always-proceed') return false;
  if (matches(settings.permissions?.ask, call)) return true;
  if (autoApproved || matches(settings.permissions?.allow, call)) return false;
  if (action === 'command') {
    const contained = launch.sandbox || settings.enableTerminalSandbox || mode === 'auto';
    return !contained || Boolean(setup.noSandbox) || (args.BypassSandbox === true && mode !== 'auto');
  }
  if (inside(target, tmpdir())) return false;
  if (!roots.some((root) => inside(target, root))) return true;
  return action === 'write_file' && !launch.headless && !['accept-edits', 'auto'].includes(mode);
}

export const defaultMode = (settings: Settings) =>
  settings.agentMode ?? (since('1.5.7') && !setup.noSandbox ? 'auto' : 'default');
