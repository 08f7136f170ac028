import { resolve } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { overlap } from '../machines/paths/folders.ts';
import { type Claim, type Load, schedule } from './schedule.ts';

const claim = (runId: number, writes: string[] = [], ancestors: number[] = []): Claim => ({
  runId,
  writes: writes.map((folder) => resolve('/', folder)),
  ancestors,
});
const reasons = (load: Partial<Load>) => [
  ...schedule({ holders: [], queue: [], slots: () => 5, lending: new Set(), heldBack: () => null, ...load }).values(),
];

test('readers work beside a writer; a writer waits for its folder, a parent of it or a child of it', () => {
  const queue = [claim(2), claim(3, ['shop/src']), claim(4, ['shop-api']), claim(5, ['docs', 'shop'])];
  expect(reasons({ holders: [claim(1, ['shop'])], queue })).toEqual([
    null,
    'folder in use by #1',
    null,
    'folder in use by #1',
  ]);
});

test('a writer of several folders is not starved by later ones', () => {
  const queue = [claim(2, ['a', 'b']), claim(3, ['b'])];
  expect(reasons({ holders: [claim(1, ['a'])], queue })).toEqual(['folder in use by #1', 'folder in use by #2']);
});

test('a waiting parent lends its slot and its folder to its child, and to nobody else', () => {
  const load = {
    holders: [claim(1, ['shop'])],
    queue: [claim(2, ['shop']), claim(3), claim(4, ['shop'], [1])],
    slots: () => 1,
  };
  expect(reasons(load)).not.toContain(null);
  expect(reasons({ ...load, lending: new Set([1]) }).map((reason) => reason === null)).toEqual([false, false, true]);
});

test('never admits too many or two writers of a folder, and never leaves everything waiting', () => {
  const writes = fc.subarray(['a', 'a/x', 'b', 'c'], { maxLength: 2 });
  fc.assert(
    fc.property(fc.array(writes, { minLength: 1 }), fc.integer({ min: 1, max: 4 }), (wishes, slots) => {
      const queue = wishes.map((folders, index) => claim(index, folders));
      const result = reasons({ queue, slots: () => slots });
      const admitted = queue.filter((_, index) => result[index] === null);
      expect(admitted[0]).toBe(queue[0]);
      expect(admitted.length).toBeLessThanOrEqual(slots);
      for (const [index, one] of admitted.entries()) {
        const others = admitted.slice(index + 1).flatMap((other) => other.writes);
        expect(one.writes.some((folder) => others.some((other) => overlap(folder, other)))).toBe(false);
      }
    }),
  );
});

test('each machine has its own slots and its own folders', () => {
  const on = (target: string, runId: number, writes?: string[]) => ({ ...claim(runId, writes), target });
  const queue = [on('big', 2, ['a']), on('big', 3, ['a']), on('box', 4, ['a']), on('box', 5), on('big', 6), claim(7)];
  expect(reasons({ holders: [claim(1, ['a'])], queue, slots: (target) => (target === 'big' ? 2 : 1) })).toEqual([
    null,
    'folder in use by #2',
    null,
    'all 1 slots on box in use',
    null,
    'all 1 slots in use',
  ]);
});
