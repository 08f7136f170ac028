import { randomUUID } from 'node:crypto';
import { stat } from 'node:fs/promises';
import { isAbsolute } from 'node:path';
import type {
  AdapterEnvironmentCheck,
  AdapterEnvironmentTestContext,
  AdapterEnvironmentTestResult,
} from '@paperclipai/adapter-utils';
import { realPath } from '../main/machines/paths/real-paths.ts';
import type { Environment } from '../main/machines/process/environment.ts';
import { entriesAsNamed, entriesOf, levelsIn } from '../main/projects/project-settings.ts';
import { admittedVariables } from '../main/runs/agent-variables.ts';
import { withProjectLevel } from '../main/runs/default-access.ts';
import { ceilingOf } from '../main/runs/limits.ts';
import { type Access, describeAccess, isSameAccess, isWithin, READ_ONLY } from '../shared/access.ts';
import type { Call } from '../shared/api/index.ts';
import { messageOf } from '../shared/failure.ts';
import type { ProviderStatus } from '../shared/provider.ts';
import { isLeaseName } from '../shared/target.ts';
import { type Config, readConfig } from './config.ts';
import { asPaperclip } from './host.ts';
import { machinesOf, type Place, placeOf } from './place.ts';
import { providerOf } from './provider.ts';
import { SIGN_IN_THERE } from './result.ts';
import { Sandbox } from './sandbox.ts';
import { configuredVariables, describeWithheld } from './variables.ts';

type Check = AdapterEnvironmentCheck;

/** Spends no token. */
export async function testEnvironment(context: AdapterEnvironmentTestContext): Promise<AdapterEnvironmentTestResult> {
  const checks: Check[] = [];
  try {
    const config = readConfig(context.config);
    const variables = configuredVariables(context.config, context.config);
    const collect = async (call: Call): Promise<void> => {
      for await (const check of checksOf(call, config, variables, context)) checks.push(check);
    };
    await asPaperclip(collect, { variables });
  } catch (error) {
    checks.push({ code: 'belay_unusable', level: 'error', message: messageOf(error) });
  }
  const has = (level: Check['level']): boolean => checks.some((check) => check.level === level);
  const status = has('error') ? 'fail' : has('warn') ? 'warn' : 'pass';
  return { adapterType: context.adapterType, status, checks, testedAt: new Date().toISOString() };
}

async function* checksOf(
  call: Call,
  config: Config,
  configured: Environment,
  { executionTarget }: AdapterEnvironmentTestContext,
): AsyncGenerator<Check> {
  const { version, dataFolder, homeFolder } = await call('host.status');
  yield { code: 'belay_host', level: 'info', message: `Belay ${version} is running in ${dataFolder}.` };
  const { values: settings, problem } = await call('settings.get');
  if (problem) throw new Error(problem);

  const place = await placeOf(config, executionTarget, {}, settings.targets);
  yield await checkFolder(place);
  const variables = admittedVariables(configured, settings.passEnv, place.sandbox !== undefined);
  const withheld = describeWithheld(configured, variables);
  if (withheld) yield { code: 'belay_variables', level: 'warn', message: withheld };
  const statuses = await statusesAt(call, config, place, machinesOf(place, settings.targets), variables);
  yield* statuses.map(checkProvider);

  const folder = place.cwd && (place.target ? place.cwd : realPath(place.cwd));
  const entries = place.target ? entriesAsNamed(settings, place.target) : entriesOf(settings, homeFolder);
  const levels = folder ? levelsIn(entries, [folder]) : [undefined];
  const ceiling = ceilingOf(settings, { kind: 'paperclip', name: 'Paperclip' }, levels);
  const wish = withProjectLevel(config, levels, (level) => isWithin(level, ceiling));
  const { sandbox = 'workspace-write', approvals = 'ask' } = wish;
  const access = sandbox === 'read-only' || sandbox === 'none' ? READ_ONLY : { sandbox, approvals };
  yield checkAccess(access, ceiling, statuses[0]?.access ?? []);
}

async function statusesAt(
  call: Call,
  config: Config,
  place: Place,
  machines: (string | undefined)[],
  variables: Environment,
): Promise<ProviderStatus[]> {
  const sandbox = place.sandbox && new Sandbox(call, place.sandbox, randomUUID());
  try {
    await sandbox?.enter(variables);
    await sandbox?.connect(variables);
    const provider = await providerOf(call, config, machines[0]);
    return await Promise.all(machines.map((target) => call('providers.status', { provider, refresh: true, target })));
  } finally {
    await sandbox?.leave(false);
  }
}

async function checkFolder({ cwd, target, sandbox }: Place): Promise<Check> {
  const code = 'belay_folder';
  if (sandbox) return { code, level: 'info', message: `The agent works in ${cwd} in Paperclip's sandbox.` };
  if (!cwd) {
    return target
      ? { code, level: 'error', message: `Set Folder to where it should work on ${target}.` }
      : { code, level: 'info', message: "The agent works in Paperclip's workspace." };
  }
  if (target) return { code, level: 'info', message: `${cwd} on ${target} is checked when a run starts.` };
  const isFolder = isAbsolute(cwd) && (await stat(cwd).catch(() => null))?.isDirectory();
  return isFolder
    ? { code, level: 'info', message: `Without a workspace the agent works in ${cwd}.` }
    : { code, level: 'error', message: `${cwd} is not the absolute path of a folder. Create it, or correct Folder.` };
}

function checkProvider({ label, version, target, problem, signedIn, payer, models }: ProviderStatus): Check {
  const [code, name] = ['belay_provider', [label, version, target && `on ${target}`].filter(Boolean).join(' ')];
  if (problem) return { code, level: 'error', message: problem };
  if (signedIn === false) {
    const hint = target && isLeaseName(target) ? SIGN_IN_THERE : "Sign in on Belay's Providers screen.";
    return { code, level: 'error', message: `${name} is signed out.`, hint };
  }
  if (signedIn === null) return { code, level: 'warn', message: `${name} cannot tell whether it is signed in.` };
  return { code, level: 'info', message: `${name} is signed in and offers ${models.length} models.`, detail: payer };
}

function checkAccess(access: Access, ceiling: Access, levels: ProviderStatus['access']): Check {
  const code = 'belay_access';
  const level = levels.find((each) => isSameAccess(each.access, access));
  if (level?.refusal) return { code, level: 'error', message: level.refusal };
  const message = `Access: ${describeAccess(access)}.`;
  if (isWithin(access, ceiling)) {
    return { code, level: access.sandbox === 'danger-full-access' ? 'warn' : 'info', message };
  }
  return {
    code,
    level: 'warn',
    message: `${message} That is above Paperclip's ceiling, so every heartbeat will wait for a person.`,
    hint: `To allow it, add this to "clientCeilings" in Belay's Settings: "Paperclip": ${JSON.stringify(access)}`,
  };
}
