import { clip } from '../../shared/text.ts';
import { candidatesIn, READ_CHARS } from '../../shared/title-lines.ts';

const TITLE_CHARS = 60;
/** A shorter sentence, such as "It broke.", seldom names the task. */
const TELLING_CHARS = 20;

const COURTESY =
  /^(?:(?:hi|hey|hello|ok|okay|so)[,.!]\s+|please,?\s+|(?:can|could|would) you\s+|i(?:['’]d| would) like you to\s+|i (?:want|need) you to\s+)+/i;
const GITHUB_THREAD = /https?:\/\/github\.com\/[\w.-]+\/([\w.-]+)\/(?:issues|pull)\/(\d+)\S*/g;
/** From the root or the home folder, and at least three names deep, so that a command or a route stays whole. */
const LONG_PATH = /(?<=^|[\s("'])(?:~|[A-Z]:)?(?:[\\/][^\s\\/]+){2,}[\\/](?=[^\s\\/]+\.\w+)/g;

/** A few words that stand for a prompt in a list. Empty if it has none. */
export function shortTitle(prompt: string): string {
  const [line = ''] = candidatesIn(
    prompt.trimStart().slice(0, READ_CHARS).replace(GITHUB_THREAD, '$1#$2').replace(LONG_PATH, ''),
  );
  const plain = line.replace(/`([^`]+)`|\*\*([^*]+)\*\*/g, '$1$2');
  const request = plain.replace(COURTESY, '');
  const text =
    request === plain
      ? plain
      : request.replace(/^\p{Ll}+(?= )/u, (word) => word.replace(/^./u, (first) => first.toUpperCase()));
  const sentenceEnd = [...text.matchAll(/(?<!\b(?:e\.g|i\.e|vs|etc))[.?!](?= \p{Lu})|[。？！]/gu)].find(
    ({ index }) => index >= TELLING_CHARS,
  );
  const sentence = text.slice(0, sentenceEnd && sentenceEnd.index + 1).replace(/(?<=\p{L})[.。]$/u, '');
  if (sentence.length <= TITLE_CHARS) return sentence;
  const space = sentence.lastIndexOf(' ', TITLE_CHARS - 1);
  return space < TITLE_CHARS / 2 ? clip(sentence, TITLE_CHARS) : `${sentence.slice(0, space).replace(/[,;:]$/, '')}…`;
}
