import { ANY_OPTION, everyIndex, isOption, operands, options, type Reader } from './reader.ts';

export const SEARCH_OPTIONS = `line-number ignore-case word-regexp line-regexp fixed-strings extended-regexp perl-regexp
  files-with-matches files-without-match count invert-match only-matching max-count context after-context
  before-context color no-filename with-filename regexp quiet text null`;

// Other scripts can write files and run programs.
const SED_ADDRESS = String.raw`(?:\d+|\$|/(?:[^/\\\n[]|\\[^\n]|\[[^\]/\n[\\]+\])*/)`;
const SED_PIECE = String.raw`(?:[^/\\\n[]|\\[^\n]|\[[^\]/\n[\\]+\])*`;
const SED_COMMAND = `(?:${SED_ADDRESS}(?:,(?:${SED_ADDRESS}|\\+\\d+))?)?(?:[pdq=]|s/${SED_PIECE}/${SED_PIECE}/[gpI]*)`;
const SED_SCRIPT = new RegExp(`^${SED_COMMAND}(?:; ?${SED_COMMAND})*$`);
const AWK_TEST = String.raw`(?:N[RF] ?(?:[<>]=?|==) ?\d+(?: ?(?:&&|\|\||,) ?N[RF] ?(?:[<>]=?|==) ?\d+)*)`;
const AWK_PRINT = String.raw`\{ ?print(?:[ ,]|\$\d+|\$?N[RF]|"[\w :\\]*")* ?\}`;
const AWK_SCRIPT = new RegExp(`^(?:${AWK_TEST}|(?:${AWK_TEST} ?)?${AWK_PRINT})$`);
/** A filter can read the environment and load files. */
const JQ_REACHES_OUT = /\b(?:env|ENV|import|include|modulemeta)\b/;

/** The first operand, which is a pattern or a script if none of the options before it could take it as a value. */
function leadingText(takesValue?: RegExp, hasOwnText?: RegExp): (args: string[]) => number[] {
  return (args) => {
    if (hasOwnText && args.some((word) => hasOwnText.test(word))) return [];
    const first = args.findIndex((word, index) => !isOption(word) && !takesValue?.test(args[index - 1] ?? ''));
    return first < 0 || args.slice(0, first).includes('--') ? [] : [first];
  };
}

function scripted(script: RegExp): Pick<Reader, 'accepts' | 'texts'> {
  const texts = leadingText();
  return { texts, accepts: (args) => texts(args).some((index) => script.test(args[index] ?? '')) };
}

const withoutOperands = (args: string[]): boolean => operands(args).length === 0;
const printsItsWords: Reader = { options: ANY_OPTION, texts: everyIndex };
const checksum: Reader = { options: options('a|b|q') };

const grep: Reader = {
  options: options(
    '[acEFhHiIlLnoPqrsvwxZ]*(?:[ABCm]\\d*|e)?|\\d+',
    `${SEARCH_OPTIONS} recursive include exclude exclude-dir no-messages`,
  ),
  // A long option with no `=` may or may not take the next word, so the pattern is then checked as a path too.
  texts: leadingText(/^-\w*[ABCm]$/, /^-\w*e$|^--regexp|^--[^=]*$/),
  descends: (args) => args.some((word) => /^-\w*r|^--recursive/.test(word)),
};

export const READING_PROGRAMS: Record<string, Reader> = {
  true: printsItsWords,
  false: printsItsWords,
  echo: printsItsWords,
  // zsh evaluates the argument of `%d`, and both shells assign with `-v` and `%n`.
  printf: { ...printsItsWords, accepts: ([format = '']) => /^(?!-[^-])(?:[^%\\]|\\[nt]|%s)*$/.test(format) },
  sleep: { options: options('') },
  pwd: { options: options('[LP]') },
  whoami: { options: options('') },
  uname: { options: options('[amnprsv]+') },
  date: { options: options('u|I\\w*'), accepts: (args) => operands(args).every((word) => word.startsWith('+')) },
  which: { options: options('a') },
  'command -v': { options: options('') },
  basename: { options: options(''), texts: everyIndex },
  dirname: { options: options(''), texts: everyIndex },
  test: { options: options('[defnrswxzL]') },
  ls: { options: options('[1aAdFGhilmnpRrsStT]+', 'all almost-all color human-readable group-directories-first') },
  tree: { options: options('[adfFhis]+|[LIP]', 'dirsfirst noreport prune gitignore') },
  du: { options: options('[achkms]+|d\\d*', 'max-depth') },
  stat: { options: options('[cf]', 'format') },
  file: { options: options('b', 'mime mime-type brief') },
  realpath: { options: options('') },
  readlink: { options: options('f') },
  cat: { options: options('[AbeEnstTv]+', 'number') },
  tac: { options: options('') },
  head: { options: options('[qv]|[nc]?-?\\d+|[nc]', 'lines bytes') },
  tail: { options: options('[qv]|[nc]?\\+?\\d+|[nc]', 'lines bytes') },
  wc: { options: options('[clmwL]+', 'lines words bytes chars') },
  nl: { options: options('b[at]?|[wv]\\d*|s\\W*') },
  od: { options: options('[abcx]+|An|t\\w*') },
  sed: { options: options('[nEr]+'), ...scripted(SED_SCRIPT) },
  awk: { options: options('F[^\\w]'), ...scripted(AWK_SCRIPT) },
  cut: { options: options('[bcf][\\d,-]*|d.?|s') },
  tr: { options: options('[cds]+'), texts: everyIndex },
  sort: { options: options('[bfhnruV]*(?:k[\\d,.nr]*|t.?)?') },
  // Its second operand is a file to write.
  uniq: { options: options('[cdiu]+'), accepts: withoutOperands },
  column: { options: options('t|s.?') },
  comm: { options: options('[123]+') },
  cmp: { options: options('[ls]') },
  diff: { options: options('[bBiqsuwy]+|U\\d*', 'brief color unified side-by-side'), filesOnly: true },
  md5sum: checksum,
  shasum: checksum,
  sha256sum: checksum,
  jq: {
    options: options('[cCeMnrRsSj]+', 'raw-output compact-output slurp sort-keys tab'),
    accepts: (args) => !args.some((word) => JQ_REACHES_OUT.test(word)),
    texts: leadingText(),
  },
  grep,
  egrep: grep,
  rg: {
    options: options(
      '[acFHiIlnNoPqsSuUvwx]*(?:[ABCmM]\\d*|[egtT])?|[tT][a-z]+|g.+',
      `${SEARCH_OPTIONS} files hidden glob iglob type type-not smart-case no-heading heading no-ignore max-depth
      multiline max-columns column json sort stats pcre2 no-messages count-matches`,
    ),
    texts: leadingText(
      /^-\w*[ABCmMgtT]$|^--(?:i?glob|type|type-not)$/,
      /^-\w*e$|^--(?:regexp|files$)|^-[gtT]\w+$|^--(?:max-\w+|\w*-?context|color|sort)$/,
    ),
    descends: (args) => !args.includes('--files'),
  },
  find: {
    options: options(
      'i?name|i?path|i?regex|type|m(?:ax|in)depth|[mc](?:time|min)|newer|size|empty|prune|print[0f]?|not|o|or|a|and|\\d+\\w?',
    ),
  },
};
