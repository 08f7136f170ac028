import { type Command, Option } from 'commander';
import { launcherPath } from '../../main/machines/paths/home.ts';
import { findElectron, NO_ELECTRON } from '../../main/machines/process/runtimes.ts';
import type { HostStatus } from '../../shared/api/host.ts';
import type { Call } from '../../shared/api/index.ts';
import { messageOf } from '../../shared/failure.ts';
import type { ProviderStatus, SandboxProof, TargetReport } from '../../shared/provider.ts';
import { machineNames } from '../../shared/target.ts';
import { VERSION } from '../../shared/version.ts';
import { type JsonOption, print, printJson, warn } from '../print.ts';
import { runningHost, withHost } from '../with-host.ts';
import type { DesktopProblems } from './desktop-check.ts';
import type { Sections } from './report.ts';

export function addDoctorCommand(program: Command): void {
  program
    .command('doctor')
    .description('check the installation, each provider and each target; exits 0 if an agent can run')
    .option('--json', 'print JSON')
    .addOption(new Option('--report', 'print Markdown for a bug report, with the end of the log').conflicts('json'))
    .action(async ({ json, report }: JsonOption & { report?: boolean }) => {
      if (report) return printReport();
      const checkUp = await visitHost(examine);
      if (checkUp.problems.length > 0) process.exitCode = 1;
      if (json) printJson(checkUp);
      else print(describe(checkUp).join('\n'));
    });
}

type Examined = ProviderStatus & { sandbox?: SandboxProof };

interface CheckUp extends Pick<HostStatus, 'version' | 'dataFolder' | 'mode'> {
  electron: string | null;
  launcher: string;
  desktop: DesktopProblems;
  problems: string[];
  warnings: string[];
  providers: Examined[];
  targets: TargetReport[];
}

/** A check-up leaves no host running that was not, unless someone has begun to use it meanwhile. */
async function visitHost<T>(work: (call: Call) => Promise<T>): Promise<T> {
  const running = await runningHost();
  running?.close();
  return withHost(async (call) => {
    const result = await work(call);
    const { clients, slots } = await call('host.status');
    if (!running && clients.length + slots.used + slots.queued === 0) await call('host.quit');
    return result;
  });
}

/** It is needed most when no host will start, so that is a finding and no error. */
async function printReport(): Promise<void> {
  const { bugReport, hostSections } = await import('./report.ts');
  const findings = await visitHost(async (call): Promise<Sections> => {
    return { 'Check-up': describe(await examine(call), { anonymous: true }), ...(await hostSections(call)) };
  }).catch((error: unknown) => ({ 'Check-up': [`✕ ${messageOf(error)}`] }));
  print(await bugReport(findings));
  warn('secrets are masked, but paths and error messages are as they were. Read the report before you share it.');
}

async function examineProvider(call: Call, provider: string): Promise<Examined> {
  const status = await call('providers.status', { provider, refresh: true });
  return status.supported ? { ...status, sandbox: await call('access.proof', { provider, refresh: true }) } : status;
}

async function examine(call: Call): Promise<CheckUp> {
  const [host, settings, known] = await Promise.all([
    call('host.status'),
    call('settings.get'),
    call('providers.list'),
  ]);
  const { examineDesktop } = await import('./desktop-check.ts');
  const [desktop, providers, reports] = await Promise.all([
    examineDesktop(host),
    Promise.all(known.map(({ id }) => examineProvider(call, id))),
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
  const warnings = [settings, ...targets].flatMap((each) => ('warnings' in each ? each.warnings : []));
  const { dataFolder, mode } = host;
  return { version: VERSION, dataFolder, mode, electron, launcher, desktop, problems, warnings, providers, targets };
}

/** `anonymous` leaves out who pays, which may be an e-mail address. */
function describe(checkUp: CheckUp, { anonymous = false } = {}): string[] {
  const { version, dataFolder, mode, electron, launcher, desktop, problems, warnings, providers, targets } = checkUp;
  const linesOf = (status: ProviderStatus): string[] =>
    describeProvider(anonymous ? { ...status, payer: null } : status);
  return [
    `Belay ${version}, ${mode}\n  data folder  ${dataFolder}\n  launcher     ${launcher}`,
    `  electron     ${electron ?? NO_ELECTRON}`,
    `\n${describeDesktop(desktop).join('\n')}`,
    ...providers.map((provider) => `\n${linesOf(provider).join('\n  ')}`),
    ...targets.map((target) => `\n${describeTarget(target, linesOf).join('\n  ')}`),
    ...warnings.map((warning) => `\n! ${warning}`),
    ...problems.map((problem) => `\n✕ ${problem}`),
  ];
}

function describeDesktop(problems: DesktopProblems): string[] {
  return Object.entries(problems).map(([part, problem]) => {
    const name = part.charAt(0).toUpperCase() + part.slice(1);
    return problem ? `! ${name}: ${problem}` : `✓ ${name}`;
  });
}

function isUsable({ supported, signedIn, problem }: ProviderStatus): boolean {
  return supported && !problem && signedIn !== false;
}

function describeTarget(report: TargetReport, linesOf: (status: ProviderStatus) => string[]): string[] {
  if (report.problem !== null) return [`✕ ${report.problem}`];
  const providers = report.providers.map((status) => linesOf(status).join('\n    '));
  return [`✓ Target ${report.name}, with its home in ${report.home}`, ...providers];
}

function describeProvider(status: Examined): string[] {
  const { label, version, path, signedIn, payer, models, quota, problem, notice, sandbox } = status;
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
    sandbox?.proven && `sandbox  proven. ${sandbox.caveat ?? ''}`.trim(),
    sandbox?.problem && `sandbox  none. ${sandbox.problem}`,
    problem && `problem  ${problem}`,
    notice && `note     ${notice}`,
  ].filter((line) => typeof line === 'string');
}
