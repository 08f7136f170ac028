import type { AdapterExecutionContext, AdapterExecutionResult } from '@paperclipai/adapter-utils';
import type { Call, Input } from '../shared/api/index.ts';
import { messageOf } from '../shared/failure.ts';
import type { Targets } from '../shared/target.ts';
import { oneLine } from '../shared/text.ts';
import { type Config, readConfig } from './config.ts';
import { followRun } from './follow.ts';
import { Heartbeat, isPlanning } from './heartbeat.ts';
import { asPaperclip } from './host.ts';
import { identityOf, withheldVariables } from './identity.ts';
import { machinesOf, placeOf } from './place.ts';
import { promptOf } from './prompt.ts';
import { providerOf } from './provider.ts';
import { resultOf, resultWithoutRun } from './result.ts';
import { RunLog } from './run-log.ts';
import { readSession, whatChanged } from './session.ts';

export const ADAPTER_TYPE = 'belay';

/** One heartbeat is one run in Belay. */
export async function execute(context: AdapterExecutionContext): Promise<AdapterExecutionResult> {
  const { signal } = context;
  const log = new RunLog(context.onLog);
  let result: AdapterExecutionResult;
  try {
    await context.onCancellationReady?.();
    const config = readConfig(context.config);
    result = await asPaperclip((call) => runHeartbeat(call, context, config, log), signal);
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
  log: RunLog,
): Promise<AdapterExecutionResult> {
  const { targets } = (await call('settings.get')).values;
  const request = await requestOf(call, context, config, targets, log);
  const { provider, cwd, prompt } = request;
  await context.onMeta?.({ adapterType: ADAPTER_TYPE, command: 'belay', commandNotes: [provider], cwd, prompt });
  context.signal?.throwIfAborted();
  context.onDispatch?.();
  const { run, model } = await followRun(call, await call('runs.start', request), log, context.signal);
  return resultOf(run, model, targets, context.signal?.aborted ?? false);
}

async function requestOf(
  call: Call,
  context: AdapterExecutionContext,
  config: Config,
  targets: Targets,
  log: RunLog,
): Promise<Input<'runs.start'>> {
  const { agent, model, effort, sandbox, approvals, timeoutSec, graceSec } = config;
  const heartbeat = Heartbeat.parse(context.context);
  const { cwd, target } = await placeOf(config, context.executionTarget, heartbeat, targets);
  if (!cwd) throw new Error(`Set this agent's "cwd" to the folder to work in${target ? ` on ${target}` : ''}.`);
  if (target) await log.note(`The agent works in ${cwd} on ${target}. No files are copied there or back.`);
  const withheld = withheldVariables(context.agent.adapterConfig);
  if (withheld) await log.note(withheld);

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
    identity: identityOf(context, heartbeat, cwd),
  };
}
