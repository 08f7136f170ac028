import { afterEach, expect, test, vi } from 'vitest';
import { NO_USAGE } from '../../shared/usage.ts';
import { toHistoryFilter } from './filters.ts';
import { roundUp, sharesBy, toTimeline } from './usage-sums.ts';

const row = (day: string, provider = 'a', costUsd: number | null = null) => ({
  ...{ day, provider, model: null, project: null },
  usage: { ...NO_USAGE, inputTokens: 10, costUsd },
});
afterEach(() => vi.unstubAllEnvs());

// Clocks in Santiago skip midnight on 6 September 2026.
test.each(['UTC', 'America/Santiago'])('days follow the calendar in %s', (zone) => {
  vi.stubEnv('TZ', zone);
  const { unit, bars } = toTimeline([row('2026-09-06'), row('2026-09-20'), row('2026-09-01'), row('2026-09-20')]);
  expect(unit).toBe('day');
  expect(bars.map(({ rows }) => rows.length).join('')).toBe('10000100000000000002');
  expect(toHistoryFilter({ period: 'dates', from: '2026-09-01', to: '2026-09-06' })).toEqual({
    since: +new Date(2026, 8, 1),
    until: +new Date(2026, 8, 7),
  });
  expect(toHistoryFilter({ period: '7' }, new Date(2026, 8, 8, 15))).toEqual({ since: +new Date(2026, 8, 2) });
});

test('a long span is counted by month', () => {
  const { unit, bars } = toTimeline([row('2025-10-31'), row('2026-03-01'), row('2026-03-31')]);
  expect([unit, bars.map(({ rows }) => rows.length)]).toEqual(['month', [1, 0, 0, 0, 0, 2]]);
});

test('a cost that was never reported stays unknown', () => {
  const shares = sharesBy([row('', 'a'), row('', 'b', 0.5), row('', 'b')], 'provider');
  expect(shares.map(({ name, usage }) => [name, usage.costUsd])).toEqual([
    ['b', 0.5],
    ['a', null],
  ]);
});

test('an axis ends at a round number', () => {
  expect([0, 10, 11, 4200, 8001].map(roundUp)).toEqual([10, 10, 20, 6000, 10_000]);
});
