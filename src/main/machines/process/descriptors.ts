import type { IOType, StdioOptions } from 'node:child_process';
import { closeSync, openSync } from 'node:fs';
import { devNull } from 'node:os';

/**
 * Keeps a child from inheriting the `hidden` file descriptors, by giving it the null device at each of those numbers.
 * `standard` is its stdin, stdout and stderr.
 */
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
