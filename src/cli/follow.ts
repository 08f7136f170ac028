import type { Call } from '../shared/api/index.ts';
import { unsentWarning } from '../shared/message.ts';
import type { Run, RunReport } from '../shared/run.ts';
import { hasEnded, isResting } from '../shared/run-status.ts';
import { joinLines, type OutputLine, OutputWriter } from '../shared/transcript/output.ts';
import { print, printJson, warn } from './print.ts';

const CARD_POLL_MS = 500;

/** What must not be missed, whatever the run's status. */
export function caveatsOf({ id, warnings, denied, messages }: Run): string[] {
  const unsent = messages.filter(({ state }) => state === 'unsent');
  const ofUnsent = unsent.map(unsentWarning);
  return [
    ...warnings.filter((warning) => !ofUnsent.includes(warning)).map((warning) => `warning: ${warning}`),
    ...denied.map((action) => `denied: ${action}`),
    ...unsent.map((message) => `not sent: ${message.preview}\n  belay send ${id} --resend ${message.id}`),
  ];
}

/** Waits until the run rests, or with `untilEnd` until it has ended, and says when it needs a person meanwhile. */
export async function waitFor(call: Call, id: number, untilEnd: boolean): Promise<RunReport> {
  const told = new Set<number>();
  for (let untilExit = false; ; ) {
    const { status }: Run = await call('runs.wait', { id, timeoutMs: CARD_POLL_MS, untilExit });
    if (untilEnd ? hasEnded(status) : isResting(status)) return call('runs.report', { id });
    // It is idle only if a person interrupted it. A plain wait would then return at once, so the next waits for the
    // end.
    untilExit = status === 'idle';
    if (status !== 'waiting') continue;
    for (const approval of await call('approvals.pending')) {
      if (approval.runId !== id || told.has(approval.id)) continue;
      told.add(approval.id);
      const { windowProblem } = await call('host.status');
      const where = windowProblem
        ? `See "belay approvals": the window could not open. ${windowProblem}`
        : 'Answer in the window, or see "belay approvals".';
      warn(`run ${id} waits for approval ${approval.id}. ${where}`);
    }
  }
}

/** Prints a run's output from its start, or its events as lines of JSON, until it rests. */
export async function printAsItGoes(call: Call, id: number, json: boolean): Promise<Run> {
  const writer = new OutputWriter();
  const held: OutputLine[] = [];
  for (let after = 0; ; ) {
    const run = await call('runs.get', { id });
    if (isResting(run.status) && after >= run.lastSeq) {
      held.push(...writer.end());
      if (held.length > 0) print(joinLines(held));
      return run;
    }
    for (const stored of await call('runs.events', { id, after, wait: true })) {
      if (json) printJson(stored, 0);
      else held.push(...writer.add(stored));
      after = stored.seq;
    }
    const whole = held.splice(0, held.findLastIndex(({ continues }) => !continues) + 1);
    if (whole.length > 0) print(joinLines(whole));
  }
}
