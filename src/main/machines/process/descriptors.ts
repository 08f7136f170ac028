import type { IOType, StdioOptions } from 'node:child_process';
import { closeSync, openSync } from 'node:fs';
import { devNull } from 'node:os';

/** Calls `start` with a `stdio` that begins with `standard` and gives the child nothing in place of each of `hidden`. */
export function hiding<Child>(
  hidden: ReadonlySet<number>,
  standard: (IOType | number)[],
  start: (stdio: StdioOptions) => Child,
): Child {
  if (hidden.size === 0) return start(standard);
  const nothing = openSync(devNull, 'r');
  try {
    const length = Math.max(...hidden) + 1;
    return start(Array.from({ length }, (_, index) => standard[index] ?? (hidden.has(index) ? nothing : 'ignore')));
  } finally {
    closeSync(nothing);
  }
}
