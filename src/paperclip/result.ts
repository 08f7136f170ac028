import type { AdapterExecutionResult } from '@paperclipai/adapter-utils';
import type { FailureKind } from '../shared/failure.ts';
import type { Run } from '../shared/run.ts';
import { isLeaseName, type Targets } from '../shared/target.ts';
import type { Departure } from './sandbox.ts';
import { machineOf, type Session } from './session.ts';

export const SIGN_IN_THERE = "Sign it in within the sandbox's image, or set its API key among the agent's variables.";

const FAILED = { exitCode: 1, signal: null, timedOut: false };

/** Without this Paperclip tells the person who cancelled that the agent may still be working. */
const stoppedForCertain = (): object => ({
  executionCancellation: { state: 'acknowledged', acknowledgedAt: new Date().toISOString() },
});

/** Paperclip waits and retries by these. */
const FAMILIES: Partial<Record<FailureKind, AdapterExecutionResult['errorFamily']>> = {
  quota: 'provider_quota',
  network: 'transient_upstream',
};

/** No run was made, so the saved conversation stays as it was. */
export function resultWithoutRun(errorMessage: string, cancelled: boolean): AdapterExecutionResult {
  return {
    ...FAILED,
    errorCode: cancelled ? 'cancelled' : 'belay_not_started',
    errorMessage,
    executionRecovery: { kind: 'bootstrap', providerWorkStarted: false },
    resultJson: cancelled ? { ...stoppedForCertain() } : null,
  };
}

export function resultOf(
  run: Run,
  model: string | undefined,
  targets: Targets,
  askedToStop: boolean,
): AdapterExecutionResult {
  const { id, status, usage, denied, warnings } = run;
  const cancelled = status === 'cancelled';
  // A run may end by itself just as it is cancelled. Only one that was lost may still be working.
  const stopped = cancelled || (askedToStop && status !== 'interrupted');
  const session = sessionOf(run, targets);
  return {
    ...(status === 'succeeded' ? { ...FAILED, exitCode: 0 } : failureOf(run)),
    summary: run.answer,
    provider: run.provider,
    model: model ?? run.options.model ?? null,
    // Paperclip adds cached tokens to input, where Belay counts them as part of it.
    usage: {
      inputTokens: usage.inputTokens - usage.cachedTokens,
      cachedInputTokens: usage.cachedTokens,
      outputTokens: usage.outputTokens,
    },
    usageBasis: 'per_run',
    costUsd: usage.costUsd,
    sessionParams: session,
    sessionDisplayId: session?.sessionId ?? null,
    clearSession: session === null,
    resultJson: {
      belay: { runId: id, status, denied, warnings, reasoningTokens: usage.reasoningTokens },
      ...(stopped && stoppedForCertain()),
    },
    // A tool call that was cut short may have done half its work, which is for a person to look into.
    ...(cancelled &&
      session &&
      run.progress.steps === 0 && {
        executionRecovery: {
          kind: 'interrupted',
          providerStopped: true,
          sessionPreserved: true,
          actionOutcomes: 'settled',
        },
      }),
  };
}

/** Work that did not come back is no success, and a sandbox that could not be reached may still be at work. */
export function afterDeparture(result: AdapterExecutionResult, { isStill, loss }: Departure): AdapterExecutionResult {
  const { executionCancellation, ...unconfirmed } = result.resultJson ?? {};
  return {
    ...result,
    ...(!isStill && { resultJson: unconfirmed }),
    ...((!isStill || loss) && { executionRecovery: undefined }),
    ...(loss && {
      exitCode: 1,
      errorCode: result.errorCode ?? loss.code,
      errorMessage: [result.errorMessage, loss.message].filter(Boolean).join(' '),
    }),
  };
}

function failureOf({ status, error, target }: Run): AdapterExecutionResult {
  const kind = error?.kind ?? 'other';
  const remedy =
    kind === 'signed-out' && target && isLeaseName(target) && `It is signed out on ${target}. ${SIGN_IN_THERE}`;
  const said = [error?.message ?? `The run is ${status}.`, remedy].filter(Boolean).join(' ');
  return {
    ...FAILED,
    timedOut: status === 'timed_out',
    errorCode: `belay_${status === 'failed' && kind !== 'other' ? kind.replace('-', '_') : status}`,
    errorMessage:
      kind === 'conversation' ? `${said} The task was not sent again; the next heartbeat starts afresh.` : said,
    errorFamily: FAMILIES[kind] ?? null,
    retryNotBefore: error?.resetsAt ? new Date(error.resetsAt).toISOString() : null,
  };
}

function sessionOf({ conversationId, provider, cwd, target, error }: Run, targets: Targets): Session | null {
  if (conversationId === null || error?.kind === 'conversation') return null;
  return { sessionId: conversationId, provider, folder: cwd, target, machine: machineOf(targets, target) };
}
