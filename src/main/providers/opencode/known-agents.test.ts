import fc from 'fast-check';
import { expect, test } from 'vitest';
import { KnownAgents } from './known-agents.ts';

/** What each run does, where reading gives `read` and a running process has `served`. */
function play(runs: [read: string, served?: string][]) {
  const known = new KnownAgents();
  return runs.map(([read, served = read]) => {
    const guess = known.likely('key');
    if (guess?.prompt === served) return 'guessed';
    if (guess) known.noteRefuted('key', guess);
    known.noteRead('key', { permission: [], prompt: read });
    return guess ? 'wasted' : 'read';
  });
}

test('an agent is guessed until it changes, and again once it has stayed the same', () => {
  expect(play([['a'], ['a'], ['b'], ['b'], ['b']])).toEqual(['read', 'guessed', 'wasted', 'read', 'guessed']);
});

test('one that differs in each folder, or that no process confirms, wastes one start', () => {
  expect(play([['a'], ['b'], ['c'], ['d']])).toEqual(['read', 'wasted', 'read', 'read']);
  expect(play(Array(4).fill(['a', 'other']))).toEqual(['read', 'wasted', 'read', 'read']);
});

test('two runs in a row never both waste a start', () => {
  const run = fc.tuple(fc.constantFrom('a', 'b', 'c'), fc.constantFrom(undefined, 'a', 'other'));
  fc.assert(
    fc.property(fc.array(run), (runs) => !play(runs).join().includes('wasted,wasted')),
    { seed: 1 },
  );
});
