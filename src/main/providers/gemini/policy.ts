import { stringify } from 'smol-toml';
import type { SessionContext } from '../provider.ts';
import type { Rule } from './restrictions.ts';

const READING = [
  ...['read_file', 'read_many_files', 'list_directory', 'glob', 'grep_search', 'google_web_search'],
  ...['write_todos', 'update_topic', 'get_internal_docs', 'list_background_processes', 'read_background_output'],
];
/** A sub-agent's requests never reach an ACP client, and Belay runs the plan step itself. */
const NEVER = ['invoke_agent', 'enter_plan_mode'];
/** The highest priority that a policy file may give. */
const TOP = 999;
const LOWEST_CARRIED = 2;

function baseRules(readOnly: boolean): Rule[] {
  return [
    { toolName: NEVER, decision: 'deny', priority: TOP },
    { toolName: READING, decision: 'allow', priority: 1 },
    { toolName: '*', decision: readOnly ? 'deny' : 'ask_user', priority: 0 },
  ];
}

/** An admin policy outranks all others, so their rules are repeated in it: denials stand, and only reading is free. */
export function carryOver(rule: Rule, readOnly: boolean): Rule[] {
  const named = [rule.toolName].flat();
  const reading = 'mcpName' in rule ? [] : READING.filter((name) => named.includes(name) || named.includes('*'));
  const others = named.filter((name) => !reading.includes(name));
  const decision = readOnly || rule.decision === 'deny' ? 'deny' : 'ask_user';
  const split = [
    { ...rule, toolName: reading },
    { ...rule, toolName: others, decision },
  ];
  return split.filter(({ toolName }) => toolName.length > 0);
}

/** Returns the files for `--admin-policy`. The CLI drops a whole file for one bad rule, so each source has its own. */
export async function writePolicies(context: SessionContext, sources: Rule[][]): Promise<string[]> {
  const readOnly = context.options.access.sandbox === 'read-only';
  const ranks = [...new Set(sources.flat().map(({ priority }) => priority))].sort((a, b) => a - b);
  const fitted = (rule: Rule): Rule => ({
    ...rule,
    priority: Math.min(LOWEST_CARRIED + ranks.indexOf(rule.priority), TOP - 1),
  });
  const carried = sources.map((rules) => rules.flatMap((rule) => carryOver(fitted(rule), readOnly)));
  const policies = [baseRules(readOnly), ...carried].filter(({ length }) => length > 0);
  return Promise.all(policies.map((rule, n) => context.writeScratchFile(`policy-${n}.toml`, stringify({ rule }))));
}
