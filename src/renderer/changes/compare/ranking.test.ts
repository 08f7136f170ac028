import { expect, test } from 'vitest';
import type { Check } from '../../../shared/check.ts';
import type { RunStatus } from '../../../shared/run-status.ts';
import { ranked } from './ranking.ts';

const PASSED: Check = {
  status: 'passed',
  command: 't',
  exitCode: 0,
  output: '',
  attempts: 1,
  turn: 1,
  version: 'v',
  changedTests: [],
};
const run = (id: number, check: Partial<Check>, status: RunStatus = 'idle') => ({
  id,
  status,
  check: { ...PASSED, ...check },
});

test('candidates are ranked by the check once all rest, and only one that passed has a place', () => {
  const runs = [
    run(1, { status: 'failed' }),
    run(2, { status: 'stale' }),
    run(3, { changedTests: ['a'] }),
    run(4, { attempts: 2 }),
    run(5, {}),
    run(6, {}),
  ];
  const order = (all: typeof runs) =>
    ranked(all)
      .map(({ run, place }) => `${run.id}:${place ?? ''}`)
      .join(' ');
  expect(order(runs)).toBe('5:1 6:1 4:3 3:4 2: 1:');
  expect(order([run(1, {}, 'running'), run(2, {})])).toBe('1: 2:');
});
