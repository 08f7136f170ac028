import { oneLine } from './text.ts';

export const TITLE_CHARS = 120;
export const READ_CHARS = 8000;

const MARKUP = /^(?:#{1,6}\s+|[-*>]\s+)?(?:(?:implementation )?(?:plan|task):\s+)?/i;
/** A lead-in, a tag, a rule or a heading that any prompt could have. */
const BOILERPLATE =
  /^(?:\P{L}*|```\w*|<\/?[\w -]+>|\[image[^\]]*\]|.{0,40}\b(?:the following|this|below)(?: \w+){0,2}:|(?:implementation )?(?:plan|task|context|goal|summary|overview|instructions|background):?)$/iu;

/** The lines of a prompt that could stand for it. A long one counts as its sentences. */
export function candidatesIn(prompt: string): string[] {
  const lines = prompt.trimStart().slice(0, READ_CHARS).split('\n');
  const telling = lines.map((line) => line.trim().replace(MARKUP, '')).filter((line) => !BOILERPLATE.test(line));
  return (telling.length > 0 ? telling : lines.slice(0, 1))
    .flatMap((line) => (line.length > TITLE_CHARS ? [line, ...line.split(/(?<=[.:?!])\s+/).slice(1)] : line))
    .map((line) => oneLine(line, TITLE_CHARS));
}
