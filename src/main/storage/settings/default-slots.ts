import { totalmem } from 'node:os';

/** An agent mostly waits for its model, so memory limits their number before cores do: its own, and that of its tests. */
const BYTES_FOR_EACH = 0.75 * 1024 ** 3;
const FEWEST = 5;
const MOST = 32;

/** The default of `maxRuns`. `limit` is that of a container, or 0. */
export function defaultSlots(memory: number = totalmem(), limit: number = process.constrainedMemory()): number {
  return Math.max(FEWEST, Math.min(MOST, Math.floor(Math.min(memory, limit || memory) / BYTES_FOR_EACH)));
}
