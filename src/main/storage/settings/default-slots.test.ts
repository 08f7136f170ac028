import { expect, test } from 'vitest';
import { defaultSlots } from './default-slots.ts';

const GB = 1024 ** 3;

test('the turns at once follow the memory, or the limit of a container', () => {
  expect([2, 8, 15.5, 128].map((size) => defaultSlots(size * GB, 0))).toEqual([5, 10, 20, 32]);
  expect([defaultSlots(64 * GB, 6 * GB), defaultSlots(8 * GB, 2 ** 64)]).toEqual([8, 10]);
});
