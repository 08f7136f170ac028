import fc from 'fast-check';
import { expect, test } from 'vitest';
import { arrange } from './arrange.ts';

const live = (key: string) => ({ key, live: true, fresh: false });
const ended = (key: string, fresh = false) => ({ key, live: false, fresh });

test('a live run takes the place of an ended one, and the others stay put', () => {
  expect(arrange(['a', 'b', 'c'], [live('a'), ended('b'), live('c'), live('d')], null, 3)).toEqual(['a', 'd', 'c']);
});

test('an idle run gives way to a working one, and comes back when there is room', () => {
  const idle = { ...live('a'), idle: true };
  expect(arrange(['a', 'b'], [idle, live('b'), live('c')], null, 2)).toEqual(['c', 'b']);
  expect(arrange(['c', 'b'], [idle, live('b'), ended('c')], null, 2)).toEqual(['a', 'b']);
});

test('a waiting run takes the place of a working one but not of the selected, and keeps it once answered', () => {
  const waiting = { ...live('c'), waiting: true };
  expect(arrange(['a', 'b'], [live('a'), live('b'), waiting], 'b', 2)).toEqual(['c', 'b']);
  expect(arrange(['c', 'b'], [live('a'), live('b'), live('c')], 'b', 2)).toEqual(['c', 'b']);
});

test('a new window shows the latest ended runs, but closing a pane brings back no older one', () => {
  expect(arrange([], [ended('a', true), ended('b', true), ended('c', true)], null, 2)).toEqual(['b', 'c']);
  expect(arrange(['b', 'c'], [ended('a'), ended('b')], null, 2)).toEqual(['b']);
});

test('the grid is within its room, shows the selection, and is at rest afterwards', () => {
  const candidate = fc.record({
    key: fc.constantFrom(...'abcdefgh'),
    live: fc.boolean(),
    idle: fc.boolean(),
    waiting: fc.boolean(),
    fresh: fc.boolean(),
  });
  const candidates = fc.uniqueArray(candidate, { selector: ({ key }) => key, minLength: 1 });
  fc.assert(
    fc.property(fc.shuffledSubarray([...'abcdefgh']), candidates, fc.integer({ min: 1, max: 6 }), (old, all, room) => {
      const selected = all[0]?.key ?? null;
      const shown = arrange(old, all, selected, room);
      expect(new Set(shown).size).toBe(shown.length);
      expect(shown.length).toBeLessThanOrEqual(room);
      expect(shown).toContain(selected);
      const later = all.map((each) => ({ ...each, fresh: false }));
      expect(arrange(shown, later, selected, room)).toEqual(shown);
    }),
  );
});
