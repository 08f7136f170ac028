import { randomBytes } from 'node:crypto';
import type { Cli } from '../../machines/process/cli.ts';
import type { AcpDescriptor, AcpLaunch } from '../acp/descriptor.ts';
import type { SessionContext } from '../provider.ts';
import { refuseHostedFallback } from './account.ts';
import { BELAY_AGENT, buildConfig, readAgent } from './config.ts';
import { currentModel, meterUsage, readSession } from './ledger.ts';
import { NO_LIMITS } from './project-limits.ts';
import { openCommands, withheldTools } from './shell.ts';
import { toolReader, waitForArguments } from './tools.ts';

/** An agent that is built on OpenCode, and shares its config, its subcommands and its way of reporting tools. */
export interface Fork {
  /** Stands in place of `OPENCODE` in the names of its variables, and in lower case of its data folder. */
  variablePrefix: string;
  defaultAgent: string;
  /** The prefix of the models that it falls back on when it is signed out. */
  hostedService?: string;
}

export type ForkHooks = Pick<
  AcpDescriptor,
  'env' | 'commands' | 'configure' | 'rewrite' | 'beforeAsk' | 'readTool' | 'readUsage'
>;

/** A fork has no mode that asks, so it gets what OpenCode gets: a tightened copy of its default agent. */
export async function forkHooks(context: SessionContext, fork: Fork, launch: AcpLaunch): Promise<ForkHooks> {
  const { label, args } = launch;
  const { options } = context;
  // What comes before "acp" starts the program, as in `npx @kilocode/cli acp`.
  const launcher = args.slice(0, Math.max(0, args.lastIndexOf('acp')));
  const cli: Cli = { ...context.cli, exec: (rest, options) => context.cli.exec([...launcher, ...rest], options) };
  const configVariable = `${fork.variablePrefix}_CONFIG_CONTENT`;
  // It loads the project's config itself, as every agent from Settings does.
  const agent = await readAgent(cli, fork.defaultAgent, true);
  const commands = await openCommands(context, label, fork.variablePrefix);
  const parts = {
    shell: commands?.shimPath,
    agent,
    project: NO_LIMITS,
    inherited: cli.env[configVariable],
    withheld: withheldTools(context, label),
  };
  const config = await buildConfig({ ...context, instructions: null }, parts);
  const meter = meterUsage(context, (id) => readSession(cli, id, fork.variablePrefix));
  return {
    env: {
      [configVariable]: config.text,
      // It also serves its API on a loopback port, which is otherwise open to every local user.
      [`${fork.variablePrefix}_SERVER_PASSWORD`]: randomBytes(24).toString('hex'),
    },
    async configure(session) {
      await session.select('mode', BELAY_AGENT);
      if (fork.hostedService && !options.model) {
        await refuseHostedFallback(cli, currentModel(session), fork.hostedService, launch);
      }
      await meter.start(session);
    },
    ...waitForArguments(),
    commands,
    readTool: toolReader(context.cwd, config.permissions),
    readUsage: meter.readUsage,
  };
}
