import { stringify } from 'smol-toml';
import type { SessionContext } from '../provider.ts';
import { type Rule, SHELL_TOOL } from './restrictions.ts';

/** A sub-agent's requests never reach an ACP client, so only those that need to make none may start. */
const READING_AGENTS = ['codebase_investigator', 'cli_help'];
const READING = [
  ...['read_file', 'read_many_files', 'list_directory', 'glob', 'grep_search', 'google_web_search'],
  ...['write_todos', 'update_topic', 'get_internal_docs', 'list_background_processes', 'read_background_output'],
  ...['invoke_agent', 'complete_task', ...READING_AGENTS],
];
/** Belay runs the plan step itself. */
const NEVER = ['enter_plan_mode'];
/** The highest priority that a policy file may give. */
const TOP = 999;
const LOWEST_CARRIED = 2;

/** The CLI runs a command that it deems safe unasked, unless the rule that asks has a pattern for its arguments. */
const EVERY_COMMAND = { toolName: SHELL_TOOL, argsPattern: '"command"' };

/** What a read-only run keeps beside reading: the shell, if Belay can confine it. `null` for a run that may write. */
type ReadOnlyTools = string[] | null;

function baseRules(readOnly: ReadOnlyTools): Rule[] {
  return [
    { toolName: NEVER, decision: 'deny', priority: TOP },
    {
      toolName: 'invoke_agent',
      argsPattern: `"agent_name":"(?!${READING_AGENTS.map((name) => `${name}"`).join('|')})`,
      decision: 'deny',
      denyMessage: `Only ${READING_AGENTS.join(' and ')} can run here. Do the work yourself.`,
      priority: TOP,
    },
    { toolName: READING, decision: 'allow', priority: 1 },
    ...carryOver({ toolName: SHELL_TOOL, decision: 'ask_user', priority: 1 }, readOnly),
    { toolName: '*', decision: readOnly ? 'deny' : 'ask_user', priority: 0 },
  ];
}

/** An admin policy outranks all others, so their rules are repeated in it: denials stand, and only reading is free. */
export function carryOver(rule: Rule, readOnly: ReadOnlyTools): Rule[] {
  const named = [rule.toolName].flat();
  const among = (tools: string[]): string[] =>
    'mcpName' in rule ? [] : tools.filter((name) => named.includes(name) || named.includes('*'));
  const [reading, shell] = [among(READING), among([SHELL_TOOL])];
  const others = named.filter((name) => !reading.includes(name) && !shell.includes(name));
  const decide = (isOff: boolean): string => (isOff || rule.decision === 'deny' ? 'deny' : 'ask_user');
  const hasPattern = ['argsPattern', 'commandPrefix', 'commandRegex'].some((key) => key in rule);
  const ofShell = {
    ...rule,
    ...(hasPattern ? { toolName: SHELL_TOOL } : EVERY_COMMAND),
    decision: decide(readOnly !== null && !readOnly.includes(SHELL_TOOL)),
  };
  // Of rules with one priority the first that matches wins, so a remaining `*` comes last.
  const split = [
    { ...rule, toolName: reading },
    ...(shell.length > 0 ? [ofShell] : []),
    { ...rule, toolName: others, decision: decide(readOnly !== null) },
  ];
  return split.filter(({ toolName }) => toolName.length > 0);
}

/** A sub-agent that asked would wait for ever, so it is denied whatever the main agent must ask for. */
function denyingSubAgents(rule: Rule): Rule[] {
  if (rule.decision !== 'ask_user') return [rule];
  const agents = READING_AGENTS.filter((name) => (rule.subagent ?? name) === name);
  return [...agents.map((subagent) => ({ ...rule, subagent, decision: 'deny' })), rule];
}

/** Returns the files for `--admin-policy`. The CLI drops a whole file for one bad rule, so each source has its own. */
export async function writePolicies(
  context: SessionContext,
  sources: Rule[][],
  canConfine: boolean,
): Promise<string[]> {
  const confinedTools = canConfine ? [SHELL_TOOL] : [];
  const readOnly = context.options.access.sandbox === 'read-only' ? confinedTools : null;
  const ranks = [...new Set(sources.flat().map(({ priority }) => priority))].sort((a, b) => a - b);
  const fitted = (rule: Rule): Rule => ({
    ...rule,
    priority: Math.min(LOWEST_CARRIED + ranks.indexOf(rule.priority), TOP - 1),
  });
  const carried = sources.map((rules) => rules.flatMap((rule) => carryOver(fitted(rule), readOnly)));
  const policies = [baseRules(readOnly), ...carried]
    .filter(({ length }) => length > 0)
    .map((rules) => rules.flatMap(denyingSubAgents));
  return Promise.all(policies.map((rule, n) => context.writeScratchFile(`policy-${n}.toml`, stringify({ rule }))));
}
