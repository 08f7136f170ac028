import type { Command } from 'commander';
import { findElectron, NO_ELECTRON } from '../../main/machines/process/runtimes.ts';
import { launcherPath } from '../../main/mcp/connect/launcher.ts';
import type { Call } from '../../shared/api/index.ts';
import type { ProviderStatus, TargetReport } from '../../shared/provider.ts';
import { machineNames } from '../../shared/target.ts';
import { VERSION } from '../../shared/version.ts';
import { type JsonOption, print, printJson } from '../print.ts';
import { runningHost, withHost } from '../with-host.ts';

export function addDoctorCommand(program: Command): void {
  program
    .command('doctor')
    .description('check the installation, each provider and each target; exits 0 if an agent can run')
    .option('--json', 'print JSON')
    .action(async ({ json }: JsonOption) => {
      const running = await runningHost();
      running?.close();
      await withHost(async (call) => {
        await examine(call, json);
        // A check-up leaves nothing running, unless someone has begun to use it meanwhile.
        const { clients, slots } = await call('host.status');
        if (!running && clients.length + slots.used + slots.queued === 0) await call('host.quit');
      });
    });
}

async function examine(call: Call, json: boolean | undefined): Promise<void> {
  const [host, settings, known] = await Promise.all([
    call('host.status'),
    call('settings.get'),
    call('providers.list'),
  ]);
  const [providers, reports] = await Promise.all([
    Promise.all(known.map(({ id }) => call('providers.status', { provider: id, refresh: true }))),
    Promise.all(machineNames(settings.values.targets).map((name) => call('targets.test', { name }))),
  ]);
  const targets = reports.flat();
  const anywhere = [...providers, ...targets.flatMap((target) => (target.problem === null ? target.providers : []))];
  const electron = findElectron(process.env);
  const launcher = launcherPath(host.dataFolder);
  const problems = [
    host.problem,
    settings.problem,
    host.version !== VERSION && `The running host is ${host.version}, not ${VERSION}. Run "belay quit" to restart it.`,
    !anywhere.some(isUsable) && 'No provider is ready. Install one and sign in.',
  ].filter((problem) => typeof problem === 'string');
  if (problems.length > 0) process.exitCode = 1;
  const { dataFolder, mode } = host;
  if (json) return printJson({ version: VERSION, dataFolder, mode, electron, launcher, problems, providers, targets });

  print(`Belay ${VERSION}, ${mode}\n  data folder  ${dataFolder}\n  launcher     ${launcher}`);
  print(`  electron     ${electron ?? NO_ELECTRON}`);
  for (const provider of providers) print(`\n${describeProvider(provider).join('\n  ')}`);
  for (const target of targets) print(`\n${describeTarget(target).join('\n  ')}`);
  for (const problem of problems) print(`\n✕ ${problem}`);
}

function isUsable({ supported, signedIn, problem }: ProviderStatus): boolean {
  return supported && !problem && signedIn !== false;
}

function describeTarget(report: TargetReport): string[] {
  if (report.problem !== null) return [`✕ ${report.problem}`];
  const providers = report.providers.map((status) => describeProvider(status).join('\n    '));
  return [`✓ Target ${report.name}, with its home in ${report.home}`, ...providers];
}

function describeProvider(status: ProviderStatus): string[] {
  const { label, version, path, signedIn, payer, models, quota, problem, notice } = status;
  if (!status.installed) return [`- ${problem}`];
  const account = signedIn === null ? 'unknown' : signedIn ? 'signed in' : "signed out: use Belay's Providers screen";
  const shown = models.slice(0, 6).map(({ id }) => id);
  const more = models.length > shown.length ? ` and ${models.length - shown.length} more` : '';
  return [
    `${isUsable(status) ? '✓' : '✕'} ${label} ${version ?? ''}`.trim(),
    path && `path     ${path}`,
    status.supported && `account  ${account}${payer ? `; ${payer}` : ''}`,
    shown.length > 0 && `models   ${shown.join(', ')}${more}`,
    ...quota.map((window) => `quota    ${Math.round(window.usedPercent)}% of the ${window.label} limit used`),
    problem && `problem  ${problem}`,
    notice && `note     ${notice}`,
  ].filter((line) => typeof line === 'string');
}
