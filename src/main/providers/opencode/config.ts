import { json } from 'node:stream/consumers';
import { parse } from 'jsonc-parser';
import { z } from 'zod';
import { isSandboxed } from '../../../shared/access.ts';
import { FailureError } from '../../../shared/failure.ts';
import type { RunOptions } from '../../../shared/run.ts';
import { whyNoSandbox } from '../../approvals/confinement/sandbox.ts';
import type { Machine } from '../../machines/machine.ts';
import type { Cli } from '../../machines/process/cli.ts';
import { dependsOnAsking } from '../acp/levels.ts';
import { lenient } from '../acp/protocol.ts';
import type { SessionContext } from '../provider.ts';
import { query } from './cli.ts';
import { type Permissions, Rule, taskAction, tighten, withReadsAsked } from './permissions.ts';
import type { ProjectLimits } from './project-limits.ts';
import type { Server } from './server.ts';

/** Rules of an agent outrank those of the user's and the project's config, so each run gets an agent of its own. */
export const BELAY_AGENT = 'belay';

/**
 * Stand-ins for OpenCode's own sub-agents, which the user's config could loosen. Each has the run's rules, and the
 * user's verdict on the one that it stands for.
 */
const SUB_AGENTS = [
  { standsFor: 'general', description: 'Researches a question or carries out a task of several steps.' },
  { standsFor: 'explore', description: 'Finds files and answers questions about the code. It cannot edit.' },
];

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

/** The same from a process that is running, which reads a folder's config when it is first asked about the folder. */
export async function askForAgent(server: Server, cwd: string, name: string): Promise<Agent | undefined> {
  const agents = z.array(z.looseObject({ name: z.string() })).parse(await json(await server.send(cwd, '/agent')));
  return Agent.safeParse(agents.find((each) => each.name === name)).data;
}

/** With no shim OpenCode would run some commands unasked, and with no sandbox a read-only run could write. */
export function withholdsShell(
  options: Pick<RunOptions, 'access' | 'plan'>,
  machine: Pick<Machine, 'platform'>,
): boolean {
  if (options.access.sandbox === 'read-only') return whyNoSandbox(machine) !== null;
  return machine.platform === 'win32' && dependsOnAsking(options);
}

/** Whether the user's config turns on formatters or language servers, which are otherwise off. */
export async function startsProjectTools(cli: Cli, trusted: boolean): Promise<boolean> {
  const { formatter, lsp } = z.looseObject({}).parse(parse(await query(cli, ['debug', 'config'], trusted)));
  return Boolean(formatter || lsp);
}

interface ConfigParts {
  agent: Agent;
  project: ProjectLimits;
  /** The user's own value of the variable, which the result replaces. */
  inherited: string | undefined;
  shell?: string;
  /** Tools to deny whatever the rules say. */
  withheld: string[];
  /** Set where Belay hears their requests. */
  hasSubAgents?: boolean;
}

interface Config {
  /** The value of OPENCODE_CONFIG_CONTENT. */
  text: string;
  /** What the run may do, before reading was made to ask. */
  permissions: Permissions;
}

export async function buildConfig(context: SessionContext, parts: ConfigParts): Promise<Config> {
  const { options, instructions, writeScratchFile } = context;
  const { agent, project, shell, withheld } = parts;
  const inherited = Inherited.catch({}).parse(parse(parts.inherited ?? ''));
  const serversOff = project.disabledServers.map((name) => [name, { enabled: false }]);
  const permissions = tighten(agent.permission, {
    readOnly: options.access.sandbox === 'read-only',
    addDirs: options.addDirs,
    withheld,
    projectRules: project.rules,
  });
  const prompt = agent.prompt && `{file:${(await writeScratchFile('agent.md', agent.prompt)).replaceAll('\\', '/')}}`;
  const added = instructions ? [await writeScratchFile('instructions.md', instructions)] : [];
  const { temperature, topP, steps } = agent;
  const asked = withReadsAsked(permissions);
  const subAgents = (parts.hasSubAgents ? SUB_AGENTS : []).map(({ standsFor, description }) => ({
    name: `${BELAY_AGENT}-${standsFor}`,
    action: taskAction(standsFor, agent.permission, project.rules),
    definition: {
      mode: 'subagent',
      description,
      permission: { ...asked, todowrite: 'deny', ...(standsFor === 'explore' && { edit: 'deny' }) },
    },
  }));
  const task = { '*': 'deny', ...Object.fromEntries(subAgents.map(({ name, action }) => [name, action])) };
  const permission = { ...asked, task };
  const text = JSON.stringify({
    // OpenCode would copy the repository and look at it around each model call, though Belay keeps checkpoints.
    snapshot: false,
    ...inherited,
    ...(shell && { shell }),
    mcp: { ...inherited.mcp, ...Object.fromEntries(serversOff) },
    // OpenCode starts these itself after an edit, outside the sandbox, and they run code that the agent can write.
    ...(isSandboxed(options.access) && { formatter: false, lsp: false }),
    share: 'disabled',
    default_agent: BELAY_AGENT,
    instructions: [...(inherited.instructions ?? []), ...added],
    // Otherwise a rejection ends the turn with no answer.
    experimental: { ...inherited.experimental, continue_loop_on_deny: true },
    agent: {
      ...inherited.agent,
      ...Object.fromEntries(subAgents.map(({ name, definition }) => [name, definition])),
      [BELAY_AGENT]: { mode: 'primary', permission, prompt, temperature, top_p: topP, steps, options: agent.options },
    },
  });
  return { text, permissions };
}
