import { expect, test } from 'vitest';
import type { Worktree } from '../../../shared/changes.ts';
import type { Check } from '../../../shared/check.ts';
import type { RunSummary } from '../../../shared/run.ts';
import { familiesOf, listingOf, projectFinder, type RunNode } from './run-tree.ts';

const run = (id: number, fields: Partial<RunSummary> = {}) =>
  ({ id, cwd: '/a', parentId: null, handedTo: null, status: 'succeeded', endedAt: id, ...fields }) as RunSummary;
const ids = (nodes: RunNode[]) => nodes.map((node) => node.run.id);
const list = (...runs: RunSummary[]) => listingOf(familiesOf(runs));
const projectsOf = (...runs: RunSummary[]) => [...list(...runs).projects].map(([key, { nodes }]) => [key, ids(nodes)]);

test('a project lists what works first, also through a delegate, and then the latest', () => {
  const delegate = run(2, { parentId: 1, cwd: '/c', status: 'running' });
  const orphan = run(6, { parentId: 3, endedAt: 1 });
  expect(projectsOf(run(1), delegate, run(4), run(5, { archived: true }), orphan, run(7, { cwd: '/b' }))).toEqual([
    ['/a', [1, 4, 6]],
    ['/b', [7]],
  ]);
});

test('a repository is one project, with its subfolders and worktrees, and one inside it is another', () => {
  const worktree = { path: '/w', project: '/a' } as Worktree;
  const runs = [
    run(1, { cwd: '/a/docs' }),
    run(2, { cwd: '/a/src', repository: '/a' }),
    run(3, { cwd: '/w/src', repository: '/w', worktree }),
    run(4, { cwd: '/a/vendor/lib', repository: '/a/vendor' }),
    run(5, { cwd: '/ab' }),
    run(6, { cwd: 'C:\\b\\src' }),
    run(7, { cwd: 'C:\\b', repository: 'C:\\b' }),
  ];
  expect(projectsOf(...runs)).toEqual([
    ['C:\\b', [7, 6]],
    ['/ab', [5]],
    ['/a/vendor', [4]],
    ['/a', [3, 2, 1]],
  ]);
  const projectAt = projectFinder(runs);
  expect([projectAt({ cwd: '/w/lib' }).cwd, projectAt({ cwd: '/a/src', target: 'far' }).cwd]).toEqual(['/a', '/a/src']);
});

test('each family is listed once, under its most pressing need', () => {
  const work = {
    cwd: '/w',
    worktree: { path: '/w', project: '/a', state: 'open' } as Worktree,
    changes: { files: 1, additions: 1, deletions: 0, seen: true },
  };
  const { waiting, unread, ready, pinned, projects } = list(
    run(1, { unread: true, pinned: true }),
    run(2, { parentId: 1, status: 'waiting' }),
    run(3, { unread: true, status: 'failed' }),
    run(4, { unread: true, ...work }),
    run(5, { status: 'idle', ...work }),
    run(6, { status: 'idle', interrupted: true, ...work }),
    run(7, { check: { status: 'failed' } as Check, ...work }),
    run(8, { pinned: true }),
  );
  expect([waiting, unread, ready, pinned].map(ids)).toEqual([[1], [3, 4], [5], [8]]);
  expect(ids(projects.get('/a')?.nodes ?? [])).toEqual([7, 6]);
});
