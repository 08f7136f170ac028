import { stat } from 'node:fs/promises';
import { isAbsolute } from 'node:path';
import type { AdapterExecutionContext, AdapterExecutionResult } from '@paperclipai/adapter-utils';
import type { Environment } from '../main/machines/process/environment.ts';
import { admittedVariables } from '../main/runs/agent-variables.ts';
import type { Call, Input } from '../shared/api/index.ts';
import { messageOf } from '../shared/failure.ts';
import type { Targets } from '../shared/target.ts';
import { oneLine } from '../shared/text.ts';
import { type Config, readConfig } from './config.ts';
import { followRun } from './follow.ts';
import { Heartbeat, isPlanning } from './heartbeat.ts';
import { asPaperclip } from './host.ts';
import { identityOf } from './identity.ts';
import { machinesOf, placeOf, type SandboxPlace } from './place.ts';
import { promptOf } from './prompt.ts';
import { providerOf } from './provider.ts';
import { afterDeparture, resultOf, resultWithoutRun } from './result.ts';
import { RunLog } from './run-log.ts';
import { type Departure, Sandbox } from './sandbox.ts';
import { readSession, whatChanged } from './session.ts';
import { configuredVariables, describeWithheld } from './variables.ts';

/** What is known of a heartbeat before its machine is reached. */
interface Work {
  call: Call;
  context: AdapterExecutionContext;
  config: Config;
  log: RunLog;
  heartbeat: Heartbeat;
  targets: Targets;
  cwd: string;
  target: string | undefined;
  identity: Environment;
  variables: Environment;
}

interface Outcome {
  /** Of the run in Belay. */
  id: number;
  result: AdapterExecutionResult;
}

/** One heartbeat is one run in Belay. */
export async function execute(context: AdapterExecutionContext): Promise<AdapterExecutionResult> {
  const { signal } = context;
  const log = new RunLog(context.onLog);
  let result: AdapterExecutionResult;
  try {
    await context.onCancellationReady?.();
    const config = readConfig(context.config);
    const variables = configuredVariables(context.config, context.agent.adapterConfig);
    result = await asPaperclip((call) => runHeartbeat(call, context, config, variables, log), { signal, variables });
  } catch (error) {
    const cancelled = signal?.aborted ?? false;
    result = resultWithoutRun(cancelled ? 'Cancelled before the agent started.' : messageOf(error), cancelled);
  }
  // The result carries the message too, and matters more than a log that cannot be written.
  if (result.errorMessage) await log.problem(result.errorMessage).catch(() => {});
  return result;
}

/** Throws only while there is no run. */
async function runHeartbeat(
  call: Call,
  context: AdapterExecutionContext,
  config: Config,
  configured: Environment,
  log: RunLog,
): Promise<AdapterExecutionResult> {
  const { targets, passEnv } = (await call('settings.get')).values;
  const heartbeat = Heartbeat.parse(context.context);
  const { cwd, target, sandbox } = await placeOf(config, context.executionTarget, heartbeat, targets);
  if (!cwd) throw new Error(`Set this agent's Folder to where it should work${target ? ` on ${target}` : ''}.`);
  const variables = admittedVariables(configured, passEnv, sandbox !== undefined);
  const withheld = describeWithheld(configured, variables);
  if (withheld) await log.problem(`Warning: ${withheld}`);
  const identity = identityOf(context, heartbeat, cwd);
  const work = { call, context, config, log, heartbeat, targets, cwd, target, identity, variables };
  if (sandbox) return runInSandbox(work, sandbox);
  if (target) await log.note(`The agent works in ${cwd} on ${target}. No files are copied there or back.`);
  return (await run(work)).result;
}

async function runInSandbox(work: Work, place: SandboxPlace): Promise<AdapterExecutionResult> {
  const { call, context, log } = work;
  const { name, cwd, workspace } = place;
  if (workspace && !(isAbsolute(workspace) && (await stat(workspace).catch(() => null))?.isDirectory())) {
    throw new Error(`${workspace} is not the absolute path of a folder. Create it, or correct Folder.`);
  }
  const copied = workspace
    ? `${workspace} is copied there, and back afterwards.`
    : 'No files are copied there or back.';
  await log.note(`The agent works in ${cwd} on ${name}, Paperclip's sandbox. ${copied}`);
  const sandbox = new Sandbox(call, place, context.runId);
  let outcome: Outcome | undefined;
  let departure: Departure;
  try {
    await sandbox.enter(work.variables);
    if (workspace) await sandbox.copyWorkspace(workspace);
    context.signal?.throwIfAborted();
    const api = context.authToken ? await sandbox.openApi(context.authToken) : {};
    await sandbox.connect(work.variables);
    // The host has put that PATH together with the login's.
    const { PATH, ...variables } = work.variables;
    outcome = await run({ ...work, variables, identity: { ...work.identity, ...api } });
  } finally {
    if (sandbox.complaint) await log.problem(`Paperclip's bridge said: ${sandbox.complaint}`).catch(() => {});
    departure = await sandbox.leave(outcome !== undefined);
  }
  const { id, result } = outcome;
  // The result says it too, also when the host is gone.
  if (departure.loss) await call('lease.warn', { id, text: departure.loss.message }).catch(() => {});
  return afterDeparture(result, departure);
}

async function run(work: Work): Promise<Outcome> {
  const { call, context, log, targets } = work;
  const request = await requestOf(work);
  const { provider, cwd, prompt } = request;
  const adapterType = context.agent.adapterType ?? 'belay';
  await context.onMeta?.({ adapterType, command: 'belay', commandNotes: [provider], cwd, prompt });
  context.signal?.throwIfAborted();
  context.onDispatch?.();
  const followed = await followRun(call, await call('runs.start', request), log, context.signal);
  const result = resultOf(followed.run, followed.model, targets, context.signal?.aborted ?? false);
  return { id: followed.run.id, result };
}

async function requestOf(work: Work): Promise<Input<'runs.start'>> {
  const { call, context, config, log, heartbeat, targets, cwd, target, identity, variables } = work;
  const { agent, model, effort, sandbox, approvals, timeoutSec, graceSec } = config;
  const machines = machinesOf({ target }, targets);
  const provider = await providerOf(call, config, machines[0]);
  const saved = readSession(context.runtime.sessionParams);
  // Only a target knows where a link or `~` leads there.
  const name = machines.find((machine) => machine === saved?.target);
  const folder = name ? await call('targets.realFolder', { name, folder: cwd }) : cwd;
  const changed = saved && whatChanged(saved, { provider, cwd: folder, target }, targets);
  if (changed) await log.note(`The ${changed} has changed, so this is a new conversation.`);
  const resumed = changed ? null : saved;

  const instructionsFile = config.instructionsFilePath;
  return {
    ...{ provider, agent, model, effort, sandbox, approvals, timeoutSec, graceSec, cwd },
    // Belay would look for the file on the target. There its text goes in the prompt.
    instructionsFile: target ? undefined : instructionsFile,
    target: resumed?.target ?? target,
    conversationId: resumed?.sessionId,
    prompt: promptOf(context, heartbeat, { template: config.promptTemplate, instructionsFile, isLocal: !target }),
    plan: isPlanning(heartbeat),
    slashCommands: config.disableSlashCommands === false,
    name: oneLine(`paperclip:${context.agent.name}`, 200),
    owner: context.agent.id,
    identity: { ...variables, ...identity },
  };
}
