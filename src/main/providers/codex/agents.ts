import { parse } from 'smol-toml';
import { z } from 'zod';
import { FailureError } from '../../../shared/failure.ts';
import { pathStyle } from '../../machines/paths/folders.ts';
import type { Cli } from '../../machines/process/cli.ts';
import { codexHome, readFilesUnder } from './files.ts';

/** The rest of an agent's file is left out on purpose: it could widen the run's access. */
const CustomAgent = z.object({
  name: z.string(),
  description: z.string().default(''),
  developer_instructions: z.string(),
  model: z.string().optional(),
  sandbox_mode: z.string().optional(),
  model_reasoning_effort: z.string().optional(),
});
export type CustomAgent = z.infer<typeof CustomAgent>;

function agentsFolder(cli: Cli): string {
  return pathStyle(cli.home).join(codexHome(cli), 'agents');
}

export async function readAgents(cli: Cli): Promise<CustomAgent[]> {
  return (await readFilesUnder(cli, agentsFolder(cli), '.toml')).flatMap((text = '') => {
    try {
      return [CustomAgent.parse(parse(text))];
    } catch {
      // Codex itself warns of a malformed file in every run.
      return [];
    }
  });
}

export async function findAgent(cli: Cli, name: string): Promise<CustomAgent> {
  const agent = (await readAgents(cli)).find((candidate) => candidate.name === name);
  if (agent) return agent;
  const folder = agentsFolder(cli);
  throw new FailureError('unsupported', `No valid file in ${folder} defines the agent "${name}". See list_agents.`);
}
