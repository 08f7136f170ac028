import type { Call } from '../shared/api/index.ts';
import { messageOf } from '../shared/failure.ts';
import type { Run } from '../shared/run.ts';
import { hasEnded } from '../shared/run-status.ts';
import type { RunLog } from './run-log.ts';

/** Only a backstop: the longest grace that a CLI can be given, and then its kill. */
const EXIT_WAIT_MS = 660_000;

/** Copies a run to the log until it has ended and its processes are gone. Never rejects, so no usage is lost. */
export async function followRun(
  call: Call,
  started: Run,
  log: RunLog,
  signal: AbortSignal | undefined,
): Promise<{ run: Run; model: string | undefined }> {
  const { id } = started;
  let run = started;
  let model: string | undefined;
  // If this fails the host is gone, and the loop below says so.
  const stop = (): Promise<unknown> => call('runs.stop', { id }).catch(() => {});
  signal?.addEventListener('abort', stop);
  if (signal?.aborted) void stop();
  try {
    const waits = run.status === 'queued' && run.progress.action ? ` It is queued: ${run.progress.action}.` : '';
    await log.note(`This is run ${id} in Belay.${waits}`);
    for (let after = 0; !hasEnded(run.status) || after < run.lastSeq; ) {
      const page = await call('runs.events', { id, after, wait: true });
      run = await call('runs.get', { id });
      for (const { seq, event } of page) {
        if (event.type === 'usage' && !event.agentId) model = event.model ?? model;
        await log.add(event);
        after = seq;
      }
    }
    // Paperclip may clear the workspace as soon as it has the result.
    await call('runs.wait', { id, timeoutMs: EXIT_WAIT_MS, untilExit: true });
  } catch (error) {
    // Paperclip is about to count the heartbeat as over, so the agent must not go on under its name.
    await stop();
    const message = `Paperclip lost track of run ${id}. ${messageOf(error)}`;
    if (!hasEnded(run.status)) run = { ...run, status: 'interrupted', error: { kind: 'other', message } };
  }
  signal?.removeEventListener('abort', stop);
  return { run, model };
}
