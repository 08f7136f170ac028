import fc from 'fast-check';
import { expect, test } from 'vitest';
import { FRESH_MS, MAX_FRESH_CALLS, ReplayGuard } from './signatures.ts';

test('no call passes twice, whenever it is sent again', () => {
  const step = fc.record({ wait: fc.nat(FRESH_MS), call: fc.nat(5) });
  fc.assert(
    fc.property(fc.array(step), (steps) => {
      let now = 0;
      const guard = new ReplayGuard(() => now);
      const passed = steps.flatMap(({ wait, call }) => {
        now += wait;
        return guard.judge('phone', { ...guard.clock, at: call * FRESH_MS, nonce: `${call}` }) === 'fresh' ? call : [];
      });
      expect(passed).toEqual([...new Set(passed)]);
    }),
  );
});

test('a device that calls too often waits, and holds up no other', () => {
  let now = 0;
  const guard = new ReplayGuard(() => now);
  const judge = (device: string) => guard.judge(device, { ...guard.clock, nonce: crypto.randomUUID() });
  for (let count = 0; count < MAX_FRESH_CALLS; count++) expect(judge('busy')).toBe('fresh');
  expect([judge('busy'), judge('other')]).toEqual(['too-many', 'fresh']);
  now += FRESH_MS + 1;
  expect(judge('busy')).toBe('fresh');
});
