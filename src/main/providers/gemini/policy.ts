import { parse, stringify } from 'smol-toml';
import { z } from 'zod';
import { FailureError, messageOf } from '../../../shared/failure.ts';
import { oneLine } from '../../../shared/text.ts';
import { type Files, readText } from '../../machines/machine.ts';
import { underHome } from '../../machines/paths/home.ts';
import type { SessionContext } from '../provider.ts';
import { geminiFolder, type UserSettings } from './account.ts';

const READING = [
  ...['read_file', 'read_many_files', 'list_directory', 'glob', 'grep_search', 'google_web_search'],
  ...['write_todos', 'update_topic', 'get_internal_docs', 'list_background_processes', 'read_background_output'],
];
/** A sub-agent's requests never reach an ACP client, and Belay runs the plan step itself. */
const NEVER = ['invoke_agent', 'enter_plan_mode'];
const TOP = 999;

const Rule = z.looseObject({
  toolName: z.union([z.string(), z.array(z.string())]),
  decision: z.string(),
  priority: z.number(),
});
type Rule = z.infer<typeof Rule>;
const PolicyFile = z.object({ rule: z.array(Rule).default([]) });

function baseRules(readOnly: boolean, excluded: string[]): Rule[] {
  return [
    { toolName: [...NEVER, ...excluded.filter(Boolean)], decision: 'deny', priority: TOP },
    { toolName: READING, decision: 'allow', priority: 1 },
    { toolName: '*', decision: readOnly ? 'deny' : 'ask_user', priority: 0 },
  ];
}

/** An admin policy outranks the user's, so their rules are repeated in it: denials stand, and only reading is free. */
export function carryOver(rule: Rule, readOnly: boolean): Rule[] {
  const priority = Math.min(rule.priority + 2, TOP - 1);
  const named = [rule.toolName].flat();
  const reading = 'mcpName' in rule ? [] : READING.filter((name) => named.includes(name) || named.includes('*'));
  const others = named.filter((name) => !reading.includes(name));
  const decision = readOnly || rule.decision === 'deny' ? 'deny' : 'ask_user';
  const split = [
    { ...rule, priority, toolName: reading },
    { ...rule, priority, toolName: others, decision },
  ];
  return split.filter(({ toolName }) => toolName.length > 0);
}

export function systemPolicyFolder(platform: NodeJS.Platform): string {
  if (platform === 'win32') return 'C:\\ProgramData\\gemini-cli\\policies';
  return platform === 'darwin' ? '/Library/Application Support/GeminiCli/policies' : '/etc/gemini-cli/policies';
}

export async function policyFilesIn(files: Files, path: string): Promise<string[]> {
  if (path.endsWith('.toml')) return [path];
  return (await Promise.all(['.*.toml', '*.toml'].map((pattern) => files.glob(path, pattern)))).flat();
}

/** Returns the files for `--admin-policy`. The CLI drops a whole file for one bad rule, so Belay's own stand apart. */
export async function writePolicies(context: SessionContext, settings: UserSettings): Promise<string[]> {
  const { cli } = context;
  const readOnly = context.options.access.sandbox === 'read-only';
  const places = settings.policyPaths?.length ? settings.policyPaths : [geminiFolder(cli, 'policies')];
  const { files } = cli.machine;
  const paths = await Promise.all(places.map((place) => policyFilesIn(files, underHome(place, cli.home))));
  const own = await Promise.all(paths.flat().map((path) => readRules(files, path)));
  const carried = own.map((rules) => rules.flatMap((rule) => carryOver(rule, readOnly)));
  const policies = [baseRules(readOnly, settings.tools?.exclude ?? []), ...carried].filter(({ length }) => length > 0);
  return Promise.all(policies.map((rule, n) => context.writeScratchFile(`policy-${n}.toml`, stringify({ rule }))));
}

async function readRules(files: Files, path: string): Promise<Rule[]> {
  const text = (await readText(files, path)) ?? '';
  try {
    return PolicyFile.parse(parse(text)).rule;
  } catch (error) {
    const cause = oneLine(error instanceof z.ZodError ? z.prettifyError(error) : messageOf(error), 300);
    throw new FailureError('unsupported', `Your Gemini CLI policy ${path} is invalid (${cause}). Mend or remove it.`);
  }
}
