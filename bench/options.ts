import { parseArgs } from 'node:util';

const list = { type: 'string', multiple: true } as const;
const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { quick: { type: 'boolean' }, provider: list, row: list, case: list },
});

export const benchmarkNames = positionals;
export const isQuick = values.quick === true;

/** How many rounds to take. */
export function rounds(full: number) {
  return isQuick ? Math.min(full, 3) : full;
}

/** Those of `all` that a flag names, as in `--provider codex,claude`. Without the flag, all of them. */
export function chosen<Name extends string>(flag: 'provider' | 'row' | 'case', all: readonly Name[]): Name[] {
  const named = values[flag]?.flatMap((each) => each.split(',')) ?? all;
  const unknown = named.find((name) => !all.includes(name as Name));
  if (unknown) throw new Error(`There is no ${flag} "${unknown}" in this benchmark. Use one of: ${all.join(', ')}`);
  return all.filter((name) => named.includes(name));
}
