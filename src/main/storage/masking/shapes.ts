// Secrets that cannot be taken for anything else, and so are masked whoever wrote them.

import { isGenerated } from './looks.ts';
import { ending, type Shape, shape, textBefore } from './pattern.ts';
import { tokensIn } from './tokens.ts';

const IN_WORD = String.raw`[\w+/=.:-]`;
/** What is left at the start of a word by `\n`, `\u0020` or `%3D`. */
const ESCAPE = /^(?:\\(?:[nrt]|u[\da-f]{4})|%[\dA-F]{2})/;

const TOKEN = shape({
  candidate: new RegExp(`(?<!${IN_WORD})${IN_WORD}{20,3900}`, 'g'),
  unfinished: new RegExp(`(?<!${IN_WORD})${IN_WORD}{1,3900}$`, 'g'),
  secretIn(match) {
    const skipped = (ESCAPE.exec(textBefore(match, 1) + match[0].slice(0, 5))?.[0].length ?? 1) - 1;
    const range = tokensIn(match[0].slice(skipped));
    return range && [skipped + range[0], skipped + range[1]];
  },
  // A full stop belongs to a token only when more of the token follows it.
  tail: { run: /[\w-]*/y, bridge: { whole: /(?:\.{1,2}|\\\/)[\w-]/y, undecided: /(?:\.{0,2}|\\\/?)$/y } },
});

// Between a key's lines there may be anything: `\n`, quotes, line numbers, diff marks or `Proc-Type` headers.
const KEY_GAP = '(?:(?!-----[BE])[^])';
const KEY_LINE = '[A-Za-z0-9+/]{40}';
const KEY_START = '-----BEGIN [A-Z0-9 ]{0,24}PRIVATE KEY(?: BLOCK)?-----';

/** secretlint's rule needs the whole key, unbroken. This also finds one that is cut off, numbered or still arriving. */
const PRIVATE_KEY = shape({
  candidate: new RegExp(`${KEY_START}(${KEY_GAP}{0,200}?${KEY_LINE})`, 'g'),
  unfinished: new RegExp(`(?:-{1,5}|-----B[A-Z0-9 ]{0,48}-{0,5}|${KEY_START}${KEY_GAP}{0,246})$`, 'g'),
  secretIn: (match) => ending(match, match[1] ?? ''),
  tail: {
    run: /[A-Za-z0-9+/=]*/y,
    bridge: {
      whole: new RegExp(`${KEY_GAP}{1,200}?(?=${KEY_LINE}|-----END)`, 'y'),
      undecided: /(?!-----END)[\s\S]{0,240}$/y,
    },
  },
});

const IN_LOGIN = '[^\\s/?#"\'`<>\\\\{}[\\]]';

/** The password in a URL, or a token in place of the user's name. `isPassword` judges the first. */
export function urlLogin(isPassword: (password: string, user: string) => boolean): Shape {
  return shape({
    // An image's digest also follows an `@`, and the key in a Sentry address is public.
    candidate: new RegExp(String.raw`:\\?/\\?/(${IN_LOGIN}{1,2048})(?=@(?!sha\d+:|[\w.]{0,40}sentry\.io))`, 'g'),
    unfinished: /:(?:\\?|\\?\/\\?|\\?\/\\?\/[^\s/]{0,2100})$/g,
    secretIn(match) {
      const [, login = ''] = match;
      const [user = ''] = login.split(':', 1);
      const password = login.slice(user.length + 1);
      if (isGenerated(user) && !user.includes('@')) return ending(match, login);
      return password && isPassword(password, user) ? ending(match, password) : null;
    },
  });
}

/** What follows a word and a space. It starts at the space, so that a stream need not hold the word back. */
export function after(words: string, isSecret: (value: string) => boolean): Shape {
  const start = ` (?<=(?:${words}) )`;
  const inValue = String.raw`[\w+/=~%|.-]`;
  return shape({
    candidate: new RegExp(String.raw`${start}["']?(${inValue}{5,2048}[\w+/=~-])`, 'g'),
    unfinished: new RegExp(`${start}["']?${inValue}{0,2049}$`, 'g'),
    secretIn: (match) => (isSecret(match[1] ?? '') ? ending(match, match[1] ?? '') : null),
  });
}

export const SHAPES: readonly Shape[] = [PRIVATE_KEY, TOKEN, urlLogin(isGenerated), after('Bearer', isGenerated)];
