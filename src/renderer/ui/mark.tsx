import { Ban, Check, Circle, CircleDot, Diamond, type LucideIcon, Square, TimerOff, Unplug, X } from 'lucide-react';
import type { ReactNode } from 'react';
import type { ShownStatus } from '../../shared/run-status.ts';

/** Each state has a shape of its own, so that colour is never the only sign. */
const MARKS: Record<ShownStatus, [LucideIcon, string]> = {
  queued: [Circle, 'size-2.5 text-muted'],
  running: [Circle, 'size-2.5 fill-current text-busy'],
  waiting: [Diamond, 'size-3 fill-current text-ask'],
  idle: [CircleDot, 'size-3 text-muted'],
  done: [Check, 'size-3.5 text-good'],
  succeeded: [Check, 'size-3.5 text-good'],
  blocked: [Ban, 'size-3 text-bad'],
  failed: [X, 'size-3.5 text-bad'],
  timed_out: [TimerOff, 'size-3.5 text-bad'],
  cancelled: [Square, 'size-2.5 text-muted'],
  interrupted: [Unplug, 'size-3.5 text-bad'],
};

/** Give a `label` unless the state is also said in words beside it. */
export function Mark({ state, label }: { state: ShownStatus; label?: string }): ReactNode {
  const [Icon, className] = MARKS[state];
  return (
    <span className="inline-flex h-lh w-3.5 shrink-0 items-center justify-center" title={label}>
      <Icon className={className} strokeWidth={2.5} />
      {label && <span className="sr-only">{label}</span>}
    </span>
  );
}
