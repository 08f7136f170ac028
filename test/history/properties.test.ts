import { appendFileSync, globSync, readFileSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { HISTORY_READERS } from '../../src/main/providers/history-readers.ts';
import type { Batch, Entry } from '../../src/main/providers/records/reader.ts';
import { Scan } from '../../src/main/providers/records/scan.ts';
import { useWorld } from '../support/host.ts';

const FOLDERS = { claude: '.claude/projects/p', codex: '.codex/sessions', gemini: '.gemini/tmp/p/chats' };
const samples = Object.entries(FOLDERS).flatMap(([provider, folder]) =>
  globSync(join(import.meta.dirname, 'samples', provider, '*.jsonl')).map(
    (path) => [basename(path), folder, path] as const,
  ),
);

/** Writes a file piece by piece, and reads on after each. */
function useGrowingFile(folder: string, name: string) {
  const world = useWorld();
  const path = join(world.folder('home', folder), name);
  return async (pieces: Buffer[]) => {
    rmSync(path, { force: true });
    const entries: Entry[] = [];
    let last: Batch | undefined;
    for (const piece of pieces) {
      appendFileSync(path, piece);
      for (const source of HISTORY_READERS.flatMap((reader) => reader.sources(world, new Scan()))) {
        for await (last of source.read(last?.cursor ?? null)) entries.push(...last.entries);
      }
    }
    // An inferred end is given at each pause, until the next record confirms it or takes it back.
    const stands = (entry: Entry, index: number) =>
      !('inferred' in entry) ||
      !entries.slice(index + 1).some((later) => ('drop' in later ? later.drop : later.key) === entry.key);
    return { entries: entries.filter(stands), damagedLines: last?.damagedLines };
  };
}

test.each(samples)('%s reads the same wherever its writing pauses', async (name, folder, sample) => {
  const read = useGrowingFile(folder, name);
  const bytes = readFileSync(sample);
  const whole = await read([bytes]);
  expect(whole).toMatchObject({ damagedLines: 0, entries: expect.arrayContaining([expect.anything()]) });
  const pauses = fc.uniqueArray(fc.integer({ min: 1, max: bytes.length - 1 }), { maxLength: 8 });
  await fc.assert(
    fc.asyncProperty(pauses, async (cuts) => {
      const edges = [0, ...cuts.toSorted((a, b) => a - b)];
      expect(await read(edges.map((start, index) => bytes.subarray(start, edges[index + 1])))).toEqual(whole);
    }),
    { numRuns: 20 },
  );
});

test.each(samples)('%s with any value changed still gives events that can be stored', async (name, folder, sample) => {
  const read = useGrowingFile(folder, name);
  const lines = readFileSync(sample, 'utf8').trim().split('\n');
  await fc.assert(
    fc.asyncProperty(fc.integer({ min: 2, max: 40 }), fc.jsonValue({ maxDepth: 1 }), async (every, junk) => {
      let count = 0;
      const spoil = (key: string, value: unknown) => (key !== '' && ++count % every === 0 ? junk : value);
      const { entries } = await read([
        Buffer.from(lines.map((line) => JSON.stringify(JSON.parse(line, spoil))).join('\n')),
      ]);
      for (const { key, at, event } of entries.filter((entry) => 'event' in entry)) {
        const texts = Object.entries(event).filter(([field]) => /^(id|text|title|output)$/.test(field));
        expect([key, ...texts.map(([, value]) => value)].every((value) => typeof value === 'string')).toBe(true);
        expect(Number.isInteger(at)).toBe(true);
      }
    }),
    { numRuns: 20, examples: [[2, { toString: null }]] },
  );
});
