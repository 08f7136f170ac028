import { z } from 'zod';
import { FailureError } from '../../../shared/failure.ts';
import { RUN_AS_NODE } from '../../installation.ts';
import { lineage, pathStyle } from '../../machines/paths/folders.ts';
import { shellQuote } from '../../machines/process/shell-quote.ts';
import type { SessionContext } from '../provider.ts';
import { codexHome, readFilesUnder } from './files.ts';
import type { Config } from './policy.ts';

/**
 * Codex never asks about a command that its saved rules allow, and `app-server` cannot be told to ignore them.
 * It does ask when any part of a script matches no rule. So a hook, for this process alone, puts a command that does
 * nothing in front of each script. Rules that forbid a command still apply.
 */
export interface RuleGuard {
  /** For `codex app-server`. */
  args: string[];
  prefix: string;
}

export const HookList = z.object({
  data: z.array(
    z.object({
      hooks: z.array(z.object({ key: z.string(), eventName: z.string(), source: z.string(), currentHash: z.string() })),
    }),
  ),
});

type GuardContext = Pick<SessionContext, 'writeScratchFile'>;

const FAILED = 'Belay could not prepare this command for approval';

export async function hasSavedRules({
  cli,
  cwd,
  trusted,
}: Pick<SessionContext, 'cli' | 'cwd' | 'trusted'>): Promise<boolean> {
  const { join } = pathStyle(cwd);
  const projects = trusted ? lineage(cwd).map((folder) => join(folder, '.codex')) : [];
  const folders = [codexHome(cli), '/etc/codex', ...projects];
  const rules = await Promise.all(folders.map((folder) => readFilesUnder(cli, join(folder, 'rules'), '.rules')));
  return rules.flat().some((text) => text?.includes('prefix_rule') ?? true);
}

export async function prepareRuleGuard(context: GuardContext, platform: NodeJS.Platform): Promise<RuleGuard> {
  const prefix = platform === 'win32' ? 'Out-Null; ' : ':; ';
  const command = await (platform === 'win32' ? windowsHook : posixHook)(context, prefix);
  const hook = `{matcher="^Bash$",hooks=[{type="command",command=${JSON.stringify(command)}}]}`;
  return { args: ['-c', `hooks.PreToolUse=[${hook}]`], prefix };
}

/** Trusts the guard's hook, and turns off the hooks that would answer an approval in a person's place. */
export function hookStates({ data }: z.infer<typeof HookList>, guard: RuleGuard | null): Config {
  const hooks = data.flatMap((entry) => entry.hooks);
  const own = hooks.find(({ source }) => source === 'sessionFlags');
  if (guard && !own) throw guardFailure('Hooks are turned off in Codex');
  const answering = hooks.filter(({ eventName }) => eventName === 'permissionRequest');
  return {
    ...Object.fromEntries(answering.map(({ key }) => [key, { enabled: false }])),
    ...(own && { [own.key]: { enabled: true, trusted_hash: own.currentHash } }),
  };
}

export function guardFailure(cause: string): FailureError {
  return new FailureError(
    'unsupported',
    `${cause}, so Belay cannot keep Codex's saved rules from running commands unasked. ` +
      'Check features.hooks and your PreToolUse hooks in config.toml, or move the files out of .codex/rules.',
  );
}

function hookScript(prefix: string): string {
  return `const { tool_input } = JSON.parse(require('node:fs').readFileSync(0, 'utf8'));
const updatedInput = { command: ${JSON.stringify(prefix)} + tool_input.command };
const hookSpecificOutput = { hookEventName: 'PreToolUse', permissionDecision: 'allow', updatedInput };
console.log(JSON.stringify({ hookSpecificOutput }));
`;
}

/** Needs no Node, which a target may lack. Codex goes on after a hook that fails, unless its status is 2. */
async function posixHook(context: GuardContext, prefix: string): Promise<string> {
  // A quote inside a JSON string is escaped, so no command can imitate the keys.
  const command = String.raw`.*"tool_input":\{"command":"(([^"\\]|\\.)*)".*`;
  const allow = '"hookEventName":"PreToolUse","permissionDecision":"allow"';
  const reply = String.raw`{"hookSpecificOutput":{${allow},"updatedInput":{"command":"${prefix}\1"}}}`;
  const rewrite = `sed -n -E ${shellQuote(`s/${command}/${reply}/p`)}`;
  const script = `export LC_ALL=C\n${rewrite} | grep . || { echo ${FAILED} >&2; exit 2; }\n`;
  return `/bin/sh ${shellQuote(await context.writeScratchFile('rule-guard.sh', script))}`;
}

async function windowsHook(context: GuardContext, prefix: string): Promise<string> {
  const script = await context.writeScratchFile('rule-guard.cjs', hookScript(prefix));
  const quote = (word: string): string => `"${word.replaceAll('%', '%%')}"`;
  const lines = [
    '@echo off',
    'chcp 65001 >nul',
    ...Object.entries(RUN_AS_NODE).map(([name, value]) => `set ${name}=${value}`),
    `${quote(process.execPath)} ${quote(script)} || (echo ${FAILED} 1>&2 & exit /b 2)`,
  ];
  return `cmd /d /c "${await context.writeScratchFile('rule-guard.cmd', `${lines.join('\r\n')}\r\n`)}"`;
}
