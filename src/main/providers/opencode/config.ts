import { parse } from 'jsonc-parser';
import { z } from 'zod';
import { FailureError } from '../../../shared/failure.ts';
import { dependsOnAsking } from '../acp/no-sandbox.ts';
import { lenient } from '../acp/protocol.ts';
import type { SessionContext } from '../provider.ts';
import { query } from './cli.ts';
import { Rule, tighten } from './permissions.ts';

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

const Inherited = z.looseObject({ agent: fields, experimental: fields, instructions: lenient(z.array(z.string())) });

/** The agent that the run is modelled on. Unlike `debug config`, this prints no provider's key. */
export async function readAgent({ cli, options, trusted }: SessionContext): Promise<Agent> {
  const agent = Agent.safeParse(parse(await query(cli, ['debug', 'agent', options.agent ?? 'build'], trusted))).data;
  if (agent) return agent;
  throw new FailureError(
    'protocol',
    `Belay cannot read the permission rules of OpenCode ${cli.version}. Upgrade Belay.`,
  );
}

/** Without the guard in `shell`, some commands would run unasked. */
export function withholdsShell(context: Pick<SessionContext, 'options'>, shell: string | undefined): boolean {
  return shell === undefined && dependsOnAsking(context.options);
}

/** The value of OPENCODE_CONFIG_CONTENT, on top of the user's own. */
export async function buildConfig(context: SessionContext, agent: Agent, shell: string | undefined): Promise<string> {
  const { cli, options, instructions, writeScratchFile } = context;
  const inherited = Inherited.catch({}).parse(parse(cli.env.OPENCODE_CONFIG_CONTENT ?? ''));
  const permission = tighten(agent.permission, {
    readOnly: options.access.sandbox === 'read-only',
    addDirs: options.addDirs,
    withheld: withholdsShell(context, shell) ? ['bash'] : [],
  });
  const prompt = agent.prompt && `{file:${(await writeScratchFile('agent.md', agent.prompt)).replaceAll('\\', '/')}}`;
  const added = instructions ? [await writeScratchFile('instructions.md', instructions)] : [];
  const { temperature, topP, steps } = agent;
  return JSON.stringify({
    ...inherited,
    ...(shell && { shell }),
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
