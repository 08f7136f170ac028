import { z } from 'zod';
import { FailureError } from '../../../shared/failure.ts';
import { readText } from '../../machines/machine.ts';
import type { Cli } from '../../machines/process/cli.ts';
import { lenient } from '../acp/protocol.ts';
import { parseFrontMatter } from '../front-matter.ts';
import type { SessionContext } from '../provider.ts';
import { query } from './query.ts';
import { customFolders, enabledPlugins, findFiles, type UserHome } from './user-config.ts';

const Definition = z.looseObject({ name: z.string(), description: lenient(z.string()) });
const Listing = z.object({ agents: z.array(z.string()).nullish() });

/** The front matter of the user's agents and of their plugins' agents. */
export async function agentDefinitions(user: UserHome): Promise<z.infer<typeof Definition>[]> {
  const { files } = user.machine;
  const paths = await findFiles(files, await customFolders(user), ['agents/*.md', 'agents/*/agent.md']);
  return (await Promise.all(paths.map((path) => readText(files, path)))).flatMap((text) => {
    try {
      return Definition.parse(parseFrontMatter(text ?? '').header);
    } catch {
      // A broken definition defines no agent, and must not hide the others.
      return [];
    }
  });
}

async function agentNames(cli: Cli): Promise<string[]> {
  const answer = await query(cli, ['agents'], Listing);
  return answer.ok ? (answer.data.agents ?? []) : (await agentDefinitions(cli)).map(({ name }) => name);
}

export async function listAgents(cli: Cli): Promise<{ name: string; description: string }[]> {
  const names = await agentNames(cli);
  const definitions = await agentDefinitions(cli);
  const agents = names.map((name) => ({
    name,
    description: definitions.find((each) => each.name === name)?.description ?? 'Custom agent',
  }));
  const plugins = (await enabledPlugins(cli))
    .filter(({ name }) => !names.includes(name))
    .map(({ name, description }) => ({ name, description: description ? `Plugin: ${description}` : 'Plugin' }));
  return [...agents, ...plugins];
}

/** No flag selects a plugin, so it is named in the instructions. Before 1.3.4 an unknown agent ran as the default one. */
export async function resolveAgent(context: SessionContext): Promise<SessionContext> {
  const { cli, options, instructions } = context;
  const { agent } = options;
  if (agent === undefined || (await agentNames(cli)).includes(agent)) return context;
  if (!(await enabledPlugins(cli)).some(({ name }) => name === agent)) {
    throw new FailureError('unsupported', `Antigravity has no agent or plugin "${agent}". Pick one from list_agents.`);
  }
  const lead = `Do this work with the skills, rules and agents of the installed plugin "${agent}".`;
  return {
    ...context,
    options: { ...options, agent: undefined },
    instructions: instructions ? `${lead}\n\n${instructions}` : lead,
  };
}
