import { clip } from './text.ts';

const MAX_WARNING_CHARS = 1000;
const MAX_TOTAL_CHARS = 5000;
const LEFT_OUT = "Earlier warnings are left out here. The run's output has them all.";

/** Adds a warning unless it is there already. The oldest give way, so that the whole list fits any reply. */
export function withWarning(warnings: string[], text: string): string[] {
  const warning = clip(text.trim(), MAX_WARNING_CHARS);
  if (warning === '' || warnings.includes(warning)) return warnings;
  const all = [...warnings, warning];
  if (all.join('').length <= MAX_TOTAL_CHARS) return all;
  const kept = all.filter((each) => each !== LEFT_OUT);
  while (LEFT_OUT.length + kept.join('').length > MAX_TOTAL_CHARS) kept.shift();
  return [LEFT_OUT, ...kept];
}
