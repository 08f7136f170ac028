import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { type Command, Option } from 'commander';
import { dial } from '../../client/address.ts';
import { findDisplay } from '../../client/display.ts';
import { ALREADY_RUNNING, launchHost, START_DEADLINE_MS } from '../../client/launch.ts';
import { builtScript } from '../../main/installation.ts';
import { dataFolderOf } from '../../main/machines/paths/home.ts';
import { copyEnvironment } from '../../main/machines/process/environment.ts';
import { CAN_HOST, findElectron, findHostRuntime, NO_ELECTRON } from '../../main/machines/process/runtimes.ts';
import { bridge } from '../bridge.ts';
import { runningHost, withHost } from '../with-host.ts';

const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

export function addHostCommands(program: Command): void {
  program
    .option('--tray', 'start in the tray, without the window')
    .addOption(new Option('--in-place').hideHelp())
    .allowExcessArguments()
    .action(async ({ tray, inPlace }: { tray?: boolean; inPlace?: boolean }) => {
      const [unknown] = program.args;
      if (unknown !== undefined) program.error(`error: unknown command '${unknown}'`);
      if (tray) return startInBackground(inPlace);
      if (!findDisplay(copyEnvironment(process.env))) {
        throw new Error('there is no display, so there is no window. "belay serve" runs the host without one.');
      }
      if (!findElectron(process.env)) throw new Error(NO_ELECTRON);
      // A person asked for this host, so it takes this shell's variables, as one on demand would not.
      await startInBackground();
      await withHost((call) => call('host.reveal', {}));
    })
    .helpCommand(true);
  // Subcommands copy this setting when they are made.
  program.hook('preSubcommand', (_, command) => void command.allowExcessArguments(false));

  program
    .command('mcp')
    .description('serve MCP on stdio, starting the host if there is none')
    .addOption(new Option('--tools <set>', 'which tools to offer').choices(['belay', 'antigravity']).default('belay'))
    .action(({ tools }: { tools: string }) => bridge(tools));

  program
    .command('serve')
    .description('run a windowless host in the foreground')
    .action(CAN_HOST ? serve : serveOnNewerNode);

  program
    .command('quit')
    .description('stop the host; live runs are interrupted and can be resumed')
    .action(async () => {
      const host = await runningHost({ anyProtocol: true });
      if (!host) return console.log('Belay is not running.');
      await host.call('host.quit');
      await host.closed;
      console.log('Belay has stopped.');
    });
}

/** Returns once a host listens. Every other client starts a host through this command, as `reachHost` explains. */
async function startInBackground(inPlace = false): Promise<void> {
  const dataFolder = dataFolderOf(process.env);
  const reach = (): ReturnType<typeof dial> => dial(dataFolder, { kind: 'terminal' });
  let socket = await reach();
  if (!socket && process.platform === 'win32' && !inPlace) {
    await startOutsideJobs();
    socket = await reach();
  }
  // Where that brought no host, this try can tell why.
  socket ??= await launchHost(dataFolder, { kind: 'terminal' });
  socket.destroy();
}

/** A host in its client's job would end with that client, and with it the runs of all the others. */
async function startOutsideJobs(): Promise<void> {
  const { runOutsideJobs } = await import('../../main/machines/process/windows/outside-job.ts');
  const env = copyEnvironment(process.env);
  const args = [builtScript('belay'), '--tray', '--in-place'];
  await runOutsideJobs({ file: process.execPath, args, env, cwd: process.cwd() }, START_DEADLINE_MS);
}

async function serve(): Promise<void> {
  const [{ startHost }, { HostRunningError }, { closeLog, logStrayErrors }] = await Promise.all([
    import('../../main/host/host.ts'),
    import('../../main/host/lock.ts'),
    import('../../main/storage/logger.ts'),
  ]);
  const dataFolder = dataFolderOf(process.env);
  const host = await startHost({ dataFolder, env: process.env, mode: 'windowless' }).catch((error: unknown) => {
    if (!(error instanceof HostRunningError)) throw error;
    console.error(`belay: ${error.message}`);
    return process.exit(ALREADY_RUNNING);
  });
  for (const signal of STOP_SIGNALS) process.on(signal, () => void host.stop());
  logStrayErrors();
  process.once('uncaughtException', () => void closeLog().finally(() => process.exit(1)));
  console.log(`Belay is serving ${dataFolder} without a window. Answer approvals with "belay approvals".`);
  await host.stopped;
  process.exit(0);
}

async function serveOnNewerNode(): Promise<void> {
  const { file, env } = findHostRuntime(process.env);
  const child = spawn(file, [builtScript('belay'), 'serve'], { stdio: 'inherit', env: { ...process.env, ...env } });
  for (const signal of STOP_SIGNALS) process.on(signal, () => child.kill(signal));
  const [code] = (await once(child, 'exit')) as [number | null];
  process.exitCode = code ?? 1;
}
