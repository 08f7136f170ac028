import { CirclePause, X } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { create } from 'zustand';
import { persist } from 'zustand/middleware';
import { messageOf } from '../../shared/failure.ts';
import type { RunSummary } from '../../shared/run.ts';
import { call } from '../host/connection.ts';
import { useRuns } from '../stores/runs.ts';
import { Button, IconButton } from '../ui/button.tsx';
import { attempt } from '../ui/toasts.tsx';
import { readLastTurn } from './last-turn.ts';

const CARRY_ON =
  'Belay stopped while you were working, so your last step may not have finished. Check how far you got, then carry on with the task.';

/** Runs that were interrupted up to this time are offered no more. */
const useDismissed = create<{ until: number }>()(persist(() => ({ until: 0 }), { name: 'interrupted-notice' }));

/** Paperclip wakes its agents again by itself, and only it can give them their identity. */
function isResumable({ status, closed, starter }: RunSummary): boolean {
  return status === 'interrupted' && !closed && starter.kind !== 'paperclip';
}

/** Takes up the turn that was cut short, if one was, and then the messages that were waiting. */
async function resume(run: RunSummary): Promise<void> {
  const { id, conversationId } = run;
  const { wasDelivered: wasAtWork, leftOver: resend } = await readLastTurn(run);
  if (wasAtWork && !conversationId) throw new Error('Its agent does not know the task. Repeat it in a message.');
  if (wasAtWork) await call('runs.send', { id, prompt: CARRY_ON });
  if (resend.length > 0) await call('runs.send', { id, resend });
}

export function InterruptedNotice(): ReactNode {
  const byId = useRuns((state) => state.byId);
  const until = useDismissed((state) => state.until);
  const [busy, setBusy] = useState(false);
  const runs = [...byId.values()].filter((run) => isResumable(run) && (run.endedAt ?? 0) > until);
  if (runs.length === 0) return null;

  /** Oldest first, which is the order that they had in the queue. One that is refused holds up no other. */
  async function resumeAll(): Promise<void> {
    setBusy(true);
    const problems: string[] = [];
    for (const run of runs.toSorted((a, b) => a.id - b.id)) {
      await resume(run).catch((error: unknown) => problems.push(`Run ${run.id} did not resume. ${messageOf(error)}`));
    }
    setBusy(false);
    if (problems.length > 0) throw new Error(problems.join(' '));
  }
  const dismiss = (): void =>
    void useDismissed.setState({ until: Math.max(...runs.map(({ endedAt }) => endedAt ?? 0)) });

  return (
    <div role="status" className="flex shrink-0 items-center gap-2 border-b bg-ask-wash px-3.5 py-1.5">
      <CirclePause size={15} className="shrink-0 text-ask" />
      <p className="min-w-0 flex-1 truncate">
        {runs.length === 1 ? '1 run was' : `${runs.length} runs were`} interrupted when Belay stopped:{' '}
        <span className="text-muted">{runs.map(({ title }) => title).join(', ')}</span>
      </p>
      <Button busy={busy} disabled={busy} onClick={() => attempt(resumeAll())}>
        Resume all
      </Button>
      <IconButton icon={X} label="Leave them interrupted" onClick={dismiss} />
    </div>
  );
}
