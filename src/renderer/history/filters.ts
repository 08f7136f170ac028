import type { HistoryFilter } from '../../shared/history.ts';

export const PERIODS = {
  '': 'Any time',
  '1': 'Today',
  '7': 'Past 7 days',
  '30': 'Past 30 days',
  dates: 'Dates…',
} as const;

/** The filters as the person sets them. */
export interface Filters extends Pick<HistoryFilter, 'provider' | 'project' | 'status'> {
  period?: Exclude<keyof typeof PERIODS, ''>;
  /** Local dates such as `2026-01-31`, both included. */
  from?: string;
  to?: string;
}

/** By the calendar, since a day is not always 24 hours long. */
export function midnight(date: Date, daysLater = 0): Date {
  return new Date(date.getFullYear(), date.getMonth(), date.getDate() + daysLater);
}

export function parseDay(day: string): Date {
  return new Date(`${day}T00:00`);
}

export function toHistoryFilter({ period, from, to, ...others }: Filters, now = new Date()): HistoryFilter {
  if (period === undefined) return others;
  if (period !== 'dates') return { ...others, since: midnight(now, 1 - Number(period)).getTime() };
  return {
    ...others,
    since: from ? parseDay(from).getTime() : undefined,
    until: to ? midnight(parseDay(to), 1).getTime() : undefined,
  };
}
