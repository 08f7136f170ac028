import fc from 'fast-check';
import { expect, test } from 'vitest';
import { NODE, type Places, place } from './layout.ts';

const forests = fc.array(fc.option(fc.nat()), { minLength: 1, maxLength: 40 }).map((parents) =>
  parents.map((parent, index) => ({
    key: `${index}`,
    parentKey: parent === null || index === 0 ? null : `${parent % index}`,
    status: index % 3 === 0 ? ('running' as const) : ('succeeded' as const),
  })),
);

test('agents that arrive move no other, cover none, and stand to the right of their parents', () => {
  fc.assert(
    fc.property(forests, fc.array(fc.nat(40), { maxLength: 5 }), (agents, arrivals) => {
      let places: Places = new Map();
      for (const count of [...arrivals.sort((a, b) => a - b), agents.length]) {
        const next = place(places, agents.slice(0, count));
        expect([...next].slice(0, places.size)).toEqual([...places]);
        places = next;
      }
      for (const { key, parentKey } of agents) {
        const { x, y } = places.get(key) ?? expect.fail(`${key} has no place`);
        const here = [...places.values()].filter(
          (other) => Math.abs(other.x - x) < NODE.width && Math.abs(other.y - y) < NODE.height,
        );
        expect(here).toHaveLength(1);
        if (parentKey) expect(places.get(parentKey)?.x).toBeLessThan(x - NODE.width);
      }
    }),
  );
});

test('teams and siblings read from the top in the order in which they began', () => {
  const parents = [null, '0', '0', null, '0', '3', null];
  const agents = parents.map((parentKey, index) => ({ key: `${index}`, parentKey }));
  const order = [...place(new Map(), agents)].sort(([, a], [, b]) => a.x - b.x || a.y - b.y).map(([key]) => key);
  expect(order.join('')).toBe('0361245');
});

test('agents that ended alone stand side by side, below those at work', () => {
  const statuses = ['succeeded', 'failed', 'waiting'] as const;
  const places = place(
    new Map(),
    statuses.map((status) => ({ key: status, parentKey: null, status })),
  );
  expect(places.get('waiting')).toMatchObject({ x: 0, y: 0 });
  expect(places.get('succeeded')?.y).toBeGreaterThan(0);
  expect(places.get('failed')?.y).toBe(places.get('succeeded')?.y);
});

test('live runs fill rows of three, whether they are there at first or come one by one', () => {
  const runs = Array.from({ length: 7 }, (_, key) => ({ key: `${key}`, parentKey: null, status: 'running' as const }));
  const atOnce = place(new Map(), runs);
  const spots = [...atOnce.values()];
  expect([new Set(spots.map(({ x }) => x)).size, new Set(spots.map(({ y }) => y)).size]).toEqual([3, 3]);
  expect(runs.reduce<Places>((places, _, last) => place(places, runs.slice(0, last + 1)), new Map())).toEqual(atOnce);
});

test('a run that turns out to have taken over from another moves beside it', () => {
  const first = { key: '1', parentKey: null };
  const apart = place(new Map(), [first, { key: '2', parentKey: null }]);
  const linked = place(apart, [first, { key: '2', parentKey: '1' }]);
  expect(linked.get('1')).toEqual(apart.get('1'));
  expect(linked.get('2')?.y).toBe(apart.get('1')?.y);
});

test("a large team's root is at the top", () => {
  const team = Array.from({ length: 100 }, (_, index) => ({ key: `${index}`, parentKey: index ? '0' : null }));
  expect(place(new Map(), team).get('0')).toMatchObject({ x: 0, y: 0 });
});
