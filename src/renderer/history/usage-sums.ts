import type { UsageDimension, UsageRow } from '../../shared/history.ts';
import { addUsage, NO_USAGE, totalTokens, type Usage } from '../../shared/usage.ts';
import { midnight, parseDay } from './filters.ts';

/** More bars than this would be too thin to read. */
const MOST_DAYS = 120;
/** Fewer would make one day look like a wall. */
const FEWEST_DAYS = 14;

export function sumOf(rows: UsageRow[]): Usage {
  return rows.reduce((sum, { usage }) => addUsage(sum, usage), NO_USAGE);
}

export interface Share {
  name: string | null;
  usage: Usage;
}

/** The largest first. */
export function sharesBy(rows: UsageRow[], dimension: UsageDimension): Share[] {
  return [...Map.groupBy(rows, (row) => row[dimension])]
    .map(([name, group]) => ({ name, usage: sumOf(group) }))
    .sort((a, b) => totalTokens(b.usage) - totalTokens(a.usage));
}

export interface Timeline {
  unit: 'day' | 'month';
  /** Oldest first, with the empty ones. */
  bars: { start: Date; rows: UsageRow[] }[];
}

export function toTimeline(rows: UsageRow[]): Timeline {
  const dated = rows.flatMap((row) => (row.day === null ? [] : { row, date: parseDay(row.day) }));
  dated.sort((a, b) => +a.date - +b.date);
  const [first, last] = [dated[0]?.date, dated.at(-1)?.date];
  if (!first || !last) return { unit: 'day', bars: [] };
  const unit = first > midnight(last, -MOST_DAYS) ? 'day' : 'month';
  const startOf = (date: Date, later = 0): Date =>
    unit === 'day' ? midnight(date, later) : new Date(date.getFullYear(), date.getMonth() + later);
  const groups = Map.groupBy(dated, ({ date }) => +startOf(date));
  const bars: Timeline['bars'] = [];
  const earliest = new Date(Math.min(+first, +midnight(last, 1 - FEWEST_DAYS)));
  for (let start = startOf(earliest); start <= last; start = startOf(start, 1)) {
    bars.push({ start, rows: groups.get(+start)?.map(({ row }) => row) ?? [] });
  }
  return { unit, bars };
}

/** The top of an axis: a round number whose half is round too. */
export function roundUp(value: number): number {
  const power = 10 ** Math.floor(Math.log10(Math.max(10, value)));
  return power * ([1, 2, 3, 4, 6, 8].find((step) => step * power >= value) ?? 10);
}
