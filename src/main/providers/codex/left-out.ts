import { z } from 'zod';
import { isTable } from '../../storage/config-formats/format.ts';
import type { SessionContext } from '../provider.ts';
import { presentInProject, sayWhatStaysOff } from '../untrusted.ts';
import { sayWithheldVariables } from '../withheld-variables.ts';
import { type Settings, tableAt } from './config.ts';

const Server = z
  .object({
    enabled: z.boolean().default(true),
    env_vars: z.array(z.union([z.string(), z.object({ name: z.string() }).transform(({ name }) => name)])).default([]),
    bearer_token_env_var: z.string().optional(),
    env_http_headers: z.record(z.string(), z.string()).default({}),
  })
  .transform(({ enabled, env_vars, bearer_token_env_var = [], env_http_headers }) =>
    enabled ? [env_vars, bearer_token_env_var, Object.values(env_http_headers)].flat() : [],
  );

/** Warns of what the agent goes without, and would have in the user's own terminal. */
export async function sayWhatIsLeftOut(context: SessionContext, { loaded, untrusted }: Settings): Promise<void> {
  // Belay's own server finds the host without any of the variables that its entry may list.
  const { belay: _, ...servers } = tableAt(loaded, 'mcp_servers');
  sayWithheldVariables(context, 'Codex', servers, (server) => Server.safeParse(server).data ?? []);
  if (context.trusted) return;

  const present = await presentInProject(context, ['.codex/hooks.json', '.codex/agents']);
  // What its profiles and server entries forbid is kept, so only the rest counts.
  const { mcp_servers, hooks, agents, permissions, default_permissions, ...others } = untrusted;
  const startsServer = (server: unknown): boolean => isTable(server) && ('command' in server || 'url' in server);
  const parts = {
    settings: Object.keys(others).length > 0,
    'MCP servers': Object.values(tableAt(untrusted, 'mcp_servers')).some(startsServer),
    hooks: hooks !== undefined || present.includes('.codex/hooks.json'),
    agents: agents !== undefined || present.includes('.codex/agents'),
  };
  const lost = Object.entries(parts).flatMap(([name, isLost]) => (isLost ? name : []));
  sayWhatStaysOff(context, 'Codex', lost);
}
