import { randomBytes } from 'node:crypto';
import type { Cli } from '../../machines/process/cli.ts';
import type { AcpDescriptor, AcpLaunch } from '../acp/descriptor.ts';
import type { SessionContext } from '../provider.ts';
import { BELAY_AGENT, buildConfig, readAgent } from './config.ts';
import { askCli, meterUsage } from './ledger.ts';
import { NO_LIMITS } from './project-limits.ts';
import { openCommands } from './shell.ts';
import { toolReader, waitForArguments } from './tools.ts';

/** An agent that is built on OpenCode, and shares its config, its subcommands and its way of reporting tools. */
export interface Fork {
  /** Stands in place of `OPENCODE` in the names of its variables. */
  variablePrefix: string;
  defaultAgent: string;
}

export type ForkHooks = Pick<
  AcpDescriptor,
  'env' | 'commands' | 'configure' | 'rewrite' | 'beforeAsk' | 'readTool' | 'readUsage'
>;

/** A fork has no mode that asks, so it gets what OpenCode gets: a tightened copy of its default agent. */
export async function forkHooks(context: SessionContext, fork: Fork, { label, args }: AcpLaunch): Promise<ForkHooks> {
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
    withheld: [],
  };
  const config = await buildConfig({ ...context, instructions: null }, parts);
  const meter = meterUsage(context, (id) => askCli(cli, id));
  return {
    env: {
      [configVariable]: config.text,
      // It also serves its API on a loopback port, which is otherwise open to every local user.
      [`${fork.variablePrefix}_SERVER_PASSWORD`]: randomBytes(24).toString('hex'),
    },
    async configure(session) {
      await session.select('mode', BELAY_AGENT);
      await meter.start(session);
    },
    ...waitForArguments(),
    commands,
    readTool: toolReader(context.cwd, config.permissions),
    readUsage: meter.readUsage,
  };
}
