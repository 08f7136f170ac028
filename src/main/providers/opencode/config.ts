import { parse } from 'jsonc-parser';
import { z } from 'zod';
import { FailureError } from '../../../shared/failure.ts';
import type { Cli } from '../../machines/process/cli.ts';
import { dependsOnAsking } from '../acp/no-sandbox.ts';
import { lenient } from '../acp/protocol.ts';
import type { SessionContext } from '../provider.ts';
import { query } from './cli.ts';
import { Rule, tighten } from './permissions.ts';
import type { ProjectLimits } from './project-limits.ts';

/** Rules of an agent outrank those of the user's and the project's config, so each run gets an agent of its own. */
export const BELAY_AGENT = 'belay';

const text = lenient(z.string());
const number = lenient(z.number());
const fields = lenient(z.record(z.string(), z.unknown()));

const Agent = z.object({
  permission: z.array(Rule),
  prompt: text,
  model: lenient(z.object({ providerID: z.string(), modelID: z.string() })),
  variant: text,
  temperature: number,
  topP: number,
  steps: number,
  options: fields,
});
export type Agent = z.infer<typeof Agent>;

const Inherited = z.looseObject({
  agent: fields,
  mcp: fields,
  experimental: fields,
  instructions: lenient(z.array(z.string())),
});

/** The agent that the run is modelled on. Unlike `debug config`, this prints no provider's key. */
export async function readAgent(cli: Cli, name: string, trusted: boolean): Promise<Agent> {
  const agent = Agent.safeParse(parse(await query(cli, ['debug', 'agent', name], trusted))).data;
  if (agent) return agent;
  throw new FailureError(
    'protocol',
    `Belay cannot read the permission rules of OpenCode ${cli.version}. Upgrade Belay.`,
  );
}

/** `shell` is the path of the shell guard. Where there is none, OpenCode would run some commands unasked. */
export function withholdsShell(context: Pick<SessionContext, 'options'>, shell: string | undefined): boolean {
  return shell === undefined && dependsOnAsking(context.options);
}

interface ConfigParts {
  agent: Agent;
  project: ProjectLimits;
  /** The user's own value of the variable, which the result replaces. */
  inherited: string | undefined;
  shell?: string;
  /** Tools to deny whatever the rules say. */
  withheld: string[];
}

/** The value of OPENCODE_CONFIG_CONTENT. */
export async function buildConfig(context: SessionContext, parts: ConfigParts): Promise<string> {
  const { options, instructions, writeScratchFile } = context;
  const { agent, project, shell, withheld } = parts;
  const inherited = Inherited.catch({}).parse(parse(parts.inherited ?? ''));
  const serversOff = project.disabledServers.map((name) => [name, { enabled: false }]);
  const permission = tighten(agent.permission, {
    readOnly: options.access.sandbox === 'read-only',
    addDirs: options.addDirs,
    withheld,
    projectRules: project.rules,
  });
  const prompt = agent.prompt && `{file:${(await writeScratchFile('agent.md', agent.prompt)).replaceAll('\\', '/')}}`;
  const added = instructions ? [await writeScratchFile('instructions.md', instructions)] : [];
  const { temperature, topP, steps } = agent;
  return JSON.stringify({
    ...inherited,
    ...(shell && { shell }),
    mcp: { ...inherited.mcp, ...Object.fromEntries(serversOff) },
    share: 'disabled',
    default_agent: BELAY_AGENT,
    instructions: [...(inherited.instructions ?? []), ...added],
    // Otherwise a rejection ends the turn with no answer.
    experimental: { ...inherited.experimental, continue_loop_on_deny: true },
    agent: {
      ...inherited.agent,
      [BELAY_AGENT]: { mode: 'primary', permission, prompt, temperature, top_p: topP, steps, options: agent.options },
    },
  });
}
