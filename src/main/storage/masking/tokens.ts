import { rules } from '@secretlint/secretlint-rule-preset-recommend';
import { hasRandomPart } from './looks.ts';

type Range = [number, number];

/** These read files or whole lines, or take a template such as `postgres://%v:%v@%v` for a password. */
const UNSUITED_RULE = /-(?:gcp|privatekey|basicauth|database-connection-string|filter-comments)$/;
/** These go by a label, and report where the label is. */
const UNSUITED_MESSAGES = ['AWSSecretAccessKey', 'AWSAccountID'];

/** What secretlint lacks, and the tokens of the agents' own vendors and GitHub, which it knows at one length only. */
const MORE_TOKENS = new RegExp(
  `(?<![A-Za-z])(?:${[
    /(?:sk-(?:ant|proj|svcacct|admin|or-v1)-|github_pat_|GOCSPX-|ya29\.|pypi-AgE|AGE-SECRET-KEY-1)[\w-]{20,}/,
    /(?:AIza|1\/\/0)[\w-]{35,}/,
    /(?:sk-|whsec_)[A-Za-z0-9]{20,}/,
    /(?:gh[pousr]_|xai-|pplx-|dop_v1_)[A-Za-z0-9]{30,}/,
    /(?<![\w-])eyJ[\w-]{10,}\.{1,2}[\w-]{10,}(?:\.[\w-]+)*/,
  ]
    .map(({ source }) => source)
    .join('|')})`,
  'g',
);

let reported: Range[] = [];

// secretlint's own runner is asynchronous, and a stream cannot wait. Its rules are not, and need only this much.
const context = {
  createTranslator: () => (messageId: string) => messageId,
  report({ message, range }: { message: string; range: Range }) {
    if (!UNSUITED_MESSAGES.includes(message)) reported.push(range);
  },
};
const scanners: { file(source: { content: string }): void }[] = rules
  .filter(({ meta }) => !UNSUITED_RULE.test(meta.id))
  .map((rule) => rule.create(context, { enableIDScanRule: true }));

/** From the start of the first vendor's token in a word to the end of the last. */
export function tokensIn(word: string): Range | null {
  if (!hasRandomPart(word)) return null;
  reported = [...word.matchAll(MORE_TOKENS)].map(({ 0: token, index }) => [index, index + token.length]);
  for (const scanner of scanners) scanner.file({ content: word });
  const ranges = reported.filter((range) => isFilledIn(word.slice(...range)));
  if (ranges.length === 0) return null;
  return [Math.min(...ranges.map(([start]) => start)), Math.max(...ranges.map(([, end]) => end))];
}

function isFilledIn(token: string): boolean {
  return hasRandomPart(token) && !/x{12}|X{12}/.test(token);
}
