// biome-ignore-all lint/suspicious/noControlCharactersInRegex: matching them is the point

/** A longer one, such as an image, is passed on in pieces. */
const LONGEST_HELD = 8192;
/** The start of a control sequence, or of a string that ends at BEL or `ESC \`. */
const UNFINISHED = /^\x1b(?:\[[ -?]*|[ -/]*|\][^\x07\x1b]*|[PX^_][^\x1b]*)$/;

/** Splits off an escape sequence that the end of `text` cuts short. */
export function splitUnfinished(text: string): [finished: string, rest: string] {
  let start = text.lastIndexOf('\x1b');
  if (start < 0 || text.length - start > LONGEST_HELD || !UNFINISHED.test(text.slice(start))) return [text, ''];
  // A final ESC may be the first half of a string's terminator.
  if (start > 0 && start === text.length - 1)
    start = splitUnfinished(text.slice(0, start).replace(/\x1b$/, ' '))[0].length;
  return [text.slice(0, start), text.slice(start)];
}
