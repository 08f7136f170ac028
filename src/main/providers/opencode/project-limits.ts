import { z } from 'zod';
import { FailureError } from '../../../shared/failure.ts';
import { pathStyle } from '../../machines/paths/folders.ts';
import { lenient } from '../acp/protocol.ts';
import { parseFrontMatter } from '../front-matter.ts';
import type { SessionContext } from '../provider.ts';
import { foldersFromRepository } from '../repository.ts';
import { parseJsonc, readRestrictions } from '../settings-text.ts';
import { Rule } from './permissions.ts';

/** What an untrusted project forbids. OpenCode loads a project's config whole or not at all, so Belay applies these. */
export interface ProjectLimits {
  rules: Rule[];
  disabledServers: string[];
  allowsProvider(id: string): boolean;
}

export const NO_LIMITS: ProjectLimits = { rules: [], disabledServers: [], allowsProvider: () => true };

export const CONFIG_FILES = ['opencode.json', 'opencode.jsonc'];
/** One permission governs all of these tools. */
const EDIT_TOOLS = ['write', 'edit', 'patch', 'multiedit'];
/** OpenCode replaces these in its config with a variable or a file's content, which a project could use to read them. */
const PLACEHOLDER = /\{(env|file):[^}"\\]*\}?/g;

const Action = Rule.shape.action;
const Patterns = z.union([Action, z.record(z.string(), Action)]);
const Restrictions = z.object({
  permission: z.union([Action, z.record(z.string(), Patterns)]).optional(),
  tools: z.record(z.string(), z.boolean()).optional(),
});
type Restrictions = z.infer<typeof Restrictions>;
const Config = Restrictions.extend({
  agent: z.record(z.string(), Restrictions).optional(),
  mcp: lenient(z.record(z.string(), z.object({ enabled: lenient(z.boolean()) }))),
  disabled_providers: z.array(z.string()).optional(),
  enabled_providers: z.array(z.string()).optional(),
});
type Config = z.infer<typeof Config>;

/** Reads the files in the order in which OpenCode would apply them. */
export async function readProjectLimits({ cli, cwd }: SessionContext, agentName: string): Promise<ProjectLimits> {
  const { files } = cli.machine;
  const { join } = pathStyle(cwd);
  const folders = await foldersFromRepository(files, cwd);
  const ownFolders = folders.map((folder) => join(folder, '.opencode'));

  const read = (path: string, parse: (text: string) => unknown): Promise<Config> =>
    readRestrictions(files, path, Config, (text) => JSON.parse(JSON.stringify(parse(text)).replace(PLACEHOLDER, '*')));

  const asAgent = (text: string): unknown => ({ agent: { [agentName]: parseFrontMatter(text).header } });
  const configs = await Promise.all([
    ...[...folders, ...ownFolders].flatMap((folder) =>
      CONFIG_FILES.map((name) => read(join(folder, name), parseJsonc)),
    ),
    ...ownFolders.flatMap((folder) =>
      ['agent', 'agents'].map((name) => read(join(folder, name, `${agentName}.md`), asAgent)),
    ),
  ]);
  const ofAgent = configs.flatMap(({ agent }) => agent?.[agentName] ?? []);
  return {
    rules: [...configs, ...ofAgent].flatMap((each) => rulesOf(each, cli.home)),
    disabledServers: configs.flatMap(({ mcp = {} }) => Object.keys(mcp).filter((name) => mcp[name]?.enabled === false)),
    allowsProvider: (id) =>
      configs.every(
        (config) => !config.disabled_providers?.includes(id) && (config.enabled_providers?.includes(id) ?? true),
      ),
  };
}

function rulesOf({ tools = {}, permission = {} }: Restrictions, home: string): Rule[] {
  const switches = Object.entries(tools).map(
    ([tool, on]) => [EDIT_TOOLS.includes(tool) ? 'edit' : tool, on ? 'allow' : 'deny'] as const,
  );
  const stated = Object.entries(typeof permission === 'string' ? { '*': permission } : permission);
  return [...switches, ...stated].flatMap(([name, patterns]) =>
    Object.entries(typeof patterns === 'string' ? { '*': patterns } : patterns).map(([pattern, action]) => ({
      permission: name,
      pattern: pattern.replace(/^(~|\$HOME)(?=\/|$)/, () => home),
      action,
    })),
  );
}

/** `model` reads `provider/model`. */
export function requireAllowedModel(limits: ProjectLimits, model: string | undefined): void {
  const provider = model?.split('/')[0];
  if (provider === undefined || limits.allowsProvider(provider)) return;
  const cause = `This project's OpenCode config forbids the model provider "${provider}".`;
  throw new FailureError('unsupported', `${cause} Name a model of another provider, or trust the project.`);
}
