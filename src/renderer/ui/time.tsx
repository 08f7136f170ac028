import { type ReactNode, useSyncExternalStore } from 'react';
import { formatDuration } from '../../shared/transcript/format.ts';

const MINUTE = 60_000;
const TIME = new Intl.DateTimeFormat(undefined, { hour: 'numeric', minute: '2-digit' });
const DAY = new Intl.DateTimeFormat(undefined, { month: 'short', day: 'numeric' });
const DATE = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium' });
/** After this, a day without its year could be taken for a recent one. */
const HALF_YEAR = 183 * 24 * 60 * MINUTE;

function subscribe(tick: () => void): () => void {
  const timer = setInterval(tick, MINUTE / 4);
  return () => clearInterval(timer);
}

/** Counts in minutes, so that an idle window has next to nothing to redraw. */
export function Age({ since, suffix = '' }: { since: number; suffix?: string }): ReactNode {
  return useSyncExternalStore(subscribe, () => {
    const age = Date.now() - since;
    return age < MINUTE ? 'now' : formatDuration(age) + suffix;
  });
}

export function useHasPassed(time: number | null): boolean {
  return useSyncExternalStore(subscribe, () => time !== null && time <= Date.now());
}

/** The time if it is today, and otherwise the day. */
export function Moment({ at }: { at: number }): ReactNode {
  const date = new Date(at);
  const today = date.toDateString() === new Date().toDateString();
  return (
    <time dateTime={date.toISOString()} title={date.toLocaleString()}>
      {(today ? TIME : Date.now() - at < HALF_YEAR ? DAY : DATE).format(date)}
    </time>
  );
}
