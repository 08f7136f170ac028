import { expect, test } from 'vitest';
import type { Approval } from '../../shared/approval.ts';
import type { RunSummary } from '../../shared/run.ts';
import { NO_USAGE } from '../../shared/usage.ts';
import { agentsOf, type Filter, visibleAgents } from './agents.ts';

const run = (id: number, more: object = {}) =>
  ({
    ...{ id, title: `Task ${id}`, provider: 'codex', status: 'running', parentId: null, handedFrom: null },
    ...{ options: {}, progress: {}, usage: NO_USAGE, subAgents: [], ...more },
  }) as unknown as RunSummary;
const subAgent = (id: string, parentId: string | null) => ({ id, parentId, name: id, state: 'running' });

const all = agentsOf(
  [
    run(4, { handedFrom: 3, provider: 'claude' }),
    run(3, { status: 'failed' }),
    run(2, { parentId: 1, subAgents: [subAgent('outer', null)] }),
    run(1, { subAgents: [subAgent('inner', 'outer'), subAgent('outer', null), subAgent('stray', 'unheard-of')] }),
    run(5, { status: 'succeeded', parentId: 99 }),
  ],
  [{ runId: 1, request: { agentId: 'inner' } } as Approval],
);

test('every agent follows its parent, in whatever order they were told of', () => {
  expect([...all.values()].map(({ key, parentKey }) => `${parentKey} > ${key}`)).toEqual([
    'null > 1',
    '1 > 1/outer',
    '1/outer > 1/inner',
    '1 > 1/stray',
    '1 > 2',
    '2 > 2/outer',
    'null > 3',
    '3 > 4',
    'null > 5',
  ]);
  expect([...all.values()].filter(({ tookOver }) => tookOver)).toMatchObject([{ id: 4 }]);
});

test.each<[Partial<Filter>, string]>([
  [{ state: 'waiting' }, '1 1/outer 1/inner'],
  [{ provider: 'claude' }, '3 4'],
  [{ state: 'trouble' }, '3'],
  [{ text: ' TASK 5' }, ''],
  [{ text: '#5', earlier: true }, '5'],
])('the filter %j keeps its matches and those above them', (change, keys) => {
  const filter: Filter = { text: '', provider: '', state: 'any', earlier: false, ...change };
  const shown = visibleAgents(all, filter, (runId) => runId === 1 || runId === 4);
  expect(shown.map(({ key }) => key).join(' ')).toBe(keys);
});
