const DEEP_NESTING = /^(?:[ \t]*(?:>|[-*+][ \t]|\d{1,9}[.)][ \t])){24}/m;
const MARKS = /[*_~[|]/g;
const MOST_MARKS = 2000;

/**
 * Whether text is better shown plain. The Markdown parser takes quadratic time or worse over nested quotes and lists,
 * and over the marks within one block, so a few kilobytes of either would freeze the window for minutes.
 */
export function isTangled(text: string): boolean {
  return (
    DEEP_NESTING.test(text) || text.split(/\n[ \t]*\n/).some((block) => (block.match(MARKS)?.length ?? 0) > MOST_MARKS)
  );
}
