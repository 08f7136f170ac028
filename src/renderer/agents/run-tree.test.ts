import { expect, test } from 'vitest';
import type { RunSummary } from '../../shared/run.ts';
import { groupRuns } from './run-tree.ts';

const run = (fields: Partial<RunSummary>) =>
  ({ cwd: '/a', parentId: null, status: 'running', ...fields }) as RunSummary;

test('an ended parent stays in its project while a run that it delegated works, wherever that is', () => {
  const [parent, child] = [run({ id: 1, status: 'succeeded' }), run({ id: 2, parentId: 1, cwd: '/b' })];
  expect(groupRuns([child, parent])).toEqual({
    projects: [['/a', [{ run: parent, children: [{ run: child, children: [] }] }]]],
    earlier: [],
  });
});

test('ended runs come latest first, also one whose parent is not loaded', () => {
  const runs = [
    run({ id: 5, status: 'failed', endedAt: 1, parentId: 2 }),
    run({ id: 6, status: 'blocked', endedAt: 9 }),
  ];
  expect(groupRuns(runs).earlier.map((node) => node.run.id)).toEqual([6, 5]);
});
