import { either, inAnyCase, oneOf, type Piece, run, type Shape, sequence, shape, type Tail, where } from './pattern.ts';

const ALPHANUMERIC = '[A-Za-z0-9]';
const URL_SAFE = '[\\w-]';
const CREDENTIAL = '[\\w+/=~%-]';

// Hints that several shapes share. Looking around from a few characters is much quicker than looking for whole words.
const LABEL_END = /[:=](?<=(?:authorization|cookie|token|secret|passw(?:or)?d|key)[\\"' \t]{0,8}.)/gi;
const FLAG_OR_LEAD = /[b/-](?<=b(?=earer )|\.com\/|--|-(?=[fiksvl]{0,6}u[^:\n]{0,150}:))/gi;
const BARE_PREFIX = /[9/IGJ](?<=ya29|1\/\/|A[KS]?I|SG|eyJ)/g;

/** A prefix that also occurs inside words counts only at the start of one, or after an escape such as `\n` or `%20`. */
function startingWord(...prefixes: string[]): Piece {
  const { whole, partial, reach } = oneOf(...prefixes);
  const boundary = String.raw`(?<=(?:^|[^A-Za-z0-9]|\\[nrt]|%[0-9A-F]{2}|\\u[0-9a-f]{4})${whole})`;
  // Looking back only after the prefix has matched keeps the scan fast.
  return { whole: whole + boundary, partial, reach };
}

/** At least `min` characters with a sign of randomness, which tells a credential from a name or a placeholder. */
function opaque(min: number, sign = '\\d'): Piece {
  const whole = `(?=${CREDENTIAL}{0,64}?(?:${sign}))${CREDENTIAL}{${min}}`;
  return { whole, partial: `${CREDENTIAL}{0,128}`, reach: 128 };
}

/** A full stop belongs to a secret only when more of the secret follows it. */
function dotted(characters: string): Tail {
  return {
    run: new RegExp(`${characters}*`, 'y'),
    bridge: { whole: new RegExp(String.raw`(?:\.{1,2}|\\/)${characters}`, 'y'), undecided: /(?:\.{0,2}|\\\/?)$/y },
  };
}

/** Prefixes that hold a `-` or `_`, and what follows them. */
const PREFIXES: [string[], Piece][] = [
  [['sk-ant-', 'sk-proj-', 'sk-svcacct-', 'sk-admin-', 'sk-or-v1-'], run(URL_SAFE, 20)],
  [['github_pat_', 'glpat-', 'GOCSPX-', 'pypi-AgE', 'AGE-SECRET-KEY-1'], run(URL_SAFE, 20)],
  [['ghp_', 'gho_', 'ghu_', 'ghs_', 'ghr_', 'dop_v1_', 'shpat_', 'lin_api_'], run(ALPHANUMERIC, 30)],
  [['sk_live_', 'sk_test_', 'rk_live_', 'rk_test_', 'whsec_'], run(ALPHANUMERIC, 20)],
  [['xoxb-', 'xoxp-', 'xoxa-', 'xoxr-', 'xoxs-', 'xapp-'], sequence(run('\\d', 1), run(URL_SAFE, 16))],
];
const SHORT_PREFIXES: [string[], Piece][] = [
  [['sk-'], run(ALPHANUMERIC, 20)],
  [['npm_', 'hf_', 'gsk_', 'xai-', 'pplx-'], run(ALPHANUMERIC, 30)],
];
const STEMS = [...PREFIXES, ...SHORT_PREFIXES].flatMap(([words]) =>
  words.map((word) => word.replace(/(?<=[_-]).*/, '')),
);

const PREFIXED_TOKEN = shape({
  // Looking for so many prefixes at every character takes five times as long.
  hint: new RegExp(`[_-](?<=${STEMS.join('|')})`, 'g'),
  secret: either(
    ...PREFIXES.map(([words, rest]) => sequence(oneOf(...words), rest)),
    ...SHORT_PREFIXES.map(([words, rest]) => sequence(startingWord(...words), rest)),
  ),
  tail: dotted(URL_SAFE),
});

const OTHER_TOKEN = shape({
  hint: BARE_PREFIX,
  secret: either(
    sequence(oneOf('ya29.'), run(URL_SAFE, 20)),
    sequence(startingWord('AIza', '1//0'), run(URL_SAFE, 35)),
    sequence(startingWord('AKIA', 'ASIA'), run('[A-Z0-9]', 16), where('(?![A-Za-z0-9+/])')),
    sequence(startingWord('SG.'), run(URL_SAFE, 22), oneOf('.'), run(URL_SAFE, 43)),
  ),
  tail: dotted(URL_SAFE),
});

// A start inside a run of its own alphabet would rescan that run, which is quadratic.
const JWT = shape({
  hint: BARE_PREFIX,
  secret: sequence(startingWord('eyJ'), run('(?:(?![_-]eyJ)[\\w-])', 10, 2048), oneOf('.', '..'), run(URL_SAFE, 10)),
  tail: dotted(URL_SAFE),
});

const QUOTE = run(String.raw`[\\"']`, 0, 4);
const SPACE = run('[ \\t]', 0, 4);
const IS = sequence(QUOTE, SPACE, run('[:=]', 1), SPACE, QUOTE);

const AUTHORIZATION = shape({
  hint: LABEL_END,
  label: sequence(
    oneOf('Authorization', 'authorization', 'AUTHORIZATION'),
    IS,
    oneOf('Bearer', 'bearer', 'BEARER', 'Basic', 'basic', 'BASIC', 'Token', 'token', 'Bot', 'Negotiate'),
    run(' ', 1, 4),
  ),
  secret: either(
    opaque(6, '\\d|=|[a-z][A-Z]{2}|[A-Z][a-z]{1,2}[A-Z]|[a-z]{16}'),
    sequence(run(URL_SAFE, 1, 16), oneOf('.', '|'), opaque(16)),
  ),
  tail: dotted('[\\w+/=~%|-]'),
});

const SNAKE_CASE = ['a-z', 'A-Z'].map((letters) => String.raw`[${letters}]+\d{0,3}(?:_[${letters}]+\d{0,3}){2,}`);
const CAMEL_CASE = String.raw`[A-Za-z][a-z]{2,}\d{0,3}(?:(?:[A-Z][a-z]{2,}|Id|Is|In|Of|To|By|V)\d{0,3}){2,}`;
/** Unquoted words, as in `token = read_oauth2_access_token()`, are code. A shell's `TOKEN=words` is a value. */
const NOT_A_NAME: Piece = {
  whole: String.raw`(?!(?<= |[a-z]=)(?=\w{1,100}(?!${CREDENTIAL}))(?:${[...SNAKE_CASE, CAMEL_CASE].join('|')})\b)`,
  partial: `${CREDENTIAL}{0,101}`,
  reach: 101,
};

const LABELLED_VALUE = {
  secret: sequence(where('(?![/~=])'), NOT_A_NAME, opaque(20)),
  tail: dotted(CREDENTIAL),
};

const LABELLED = shape({
  ...LABELLED_VALUE,
  hint: LABEL_END,
  label: sequence(
    inAnyCase(
      ...['authorization', 'token', 'secret', 'password', 'api-key', 'api_key', 'apikey'],
      ...['secret_key', 'secret_access_key', 'private_key', 'encryption_key'],
      ...['secretkey', 'secretaccesskey', 'privatekey', 'accountkey'],
    ),
    IS,
  ),
});

const INTRODUCED = shape({
  ...LABELLED_VALUE,
  hint: FLAG_OR_LEAD,
  label: either(
    sequence(inAnyCase('bearer', '--token', '--api-key', '--password'), run(' ', 1, 4)),
    inAnyCase('hooks.slack.com/services/'),
  ),
});

const VALUE_TEXT = '[^\\s"\'`\\\\;&,()]';
/** As `env`, a `.env` file or a command line sets a variable. The name says enough, so the value may be short. */
const ASSIGNED = shape({
  hint: LABEL_END,
  label: sequence(oneOf('PASSWORD=', 'PASSWD=', 'SECRET=', 'TOKEN=', 'API_KEY='), QUOTE),
  secret: {
    whole: `(?![$<{[/~.=])(?=${VALUE_TEXT}{0,64}?\\d)${VALUE_TEXT}{8}`,
    partial: `${VALUE_TEXT}{0,65}`,
    reach: 65,
  },
  tail: dotted(VALUE_TEXT),
});

const COOKIE_TEXT = "[^\\r\\n'`$<{]";
const COOKIE = shape({
  hint: LABEL_END,
  label: sequence(oneOf('cookie'), QUOTE, oneOf(':'), SPACE, run('\\[', 0, 1), QUOTE),
  secret: sequence(run('[\\w.-]', 1, 64), oneOf('='), {
    whole: String.raw`(?=[\w%"\\;[])(?=${COOKIE_TEXT}{0,200}?(?:\d|(?<==)[\w%+/-]{12}))`,
    partial: `${COOKIE_TEXT}{0,212}`,
    reach: 212,
  }),
  tail: {
    run: /[^\s"'`\\;]*/y,
    bridge: { whole: /(?:\\?")?; ?\w|(?<=[^=]=)\\?"\w|\\\//y, undecided: /\\?"?(?:; ?)?$/y },
  },
  ignoreCase: true,
});

const PASSWORD_TEXT = '[^\\s/?#"\'`<>\\\\{}[\\]]';
const URL_PASSWORD = shape({
  hint: /@/g,
  label: sequence(oneOf(':'), where(String.raw`(?<=:\\?/\\?/[^\s/:"'<>]{0,256}:)`)),
  secret: {
    whole: String.raw`(?!\$[A-Za-z_(]\w{0,64}\)?@|(?:pass|password|passwd|pwd|\*{1,16}|%s)@)${PASSWORD_TEXT}{1,2048}(?=@)`,
    partial: `${PASSWORD_TEXT}{0,2048}`,
    reach: 2049,
  },
  ignoreCase: true,
});

/** Other programs take `-u USER:GROUP`, so the flag counts only if no other command has begun since `curl`. */
const SAME_COMMAND = String.raw`(?:(?!&&|\$\(|\\n|;(?! ?charset))[^|\n]|(?<=\\\r?)\n)`;
const CURL_FLAG = sequence(
  either(
    oneOf('--user ', '--proxy-user '),
    sequence(oneOf('-'), where('(?<!--)'), run('[fiksvILS]', 0, 6), run('[uU]', 1), run(' ', 0, 1)),
  ),
  where(String.raw`(?<=curl(?:\.exe)?(?: ${SAME_COMMAND}{0,240})?(?:[ \t]|\\\r?\n)-[\w-]{1,11} ?)`),
  SPACE,
);
const LOGIN_NAME = '[^\\s:"\'`;&|()<>]';

/** The name is masked too, since many services take a key in its place. `text` is what the password is made of. */
function curlLogin(label: Piece, text: string): Shape {
  const placeholder = String.raw`[$<{}[\],]|(?:pass|password|passwd|pwd|\d{1,5})(?!${text})`;
  return shape({
    hint: FLAG_OR_LEAD,
    label,
    secret: sequence(where(String.raw`(?!\\)`), run(LOGIN_NAME, 0, 128), oneOf(':'), QUOTE, {
      whole: `(?!${placeholder})(?! )${text}`,
      partial: `${text}{0,8}`,
      reach: 9,
    }),
    tail: { run: new RegExp(`${text}*`, 'y') },
  });
}

const CURL_LOGINS = [
  curlLogin(CURL_FLAG, '[^\\s"\'`\\\\;&|()<>]'),
  curlLogin(sequence(CURL_FLAG, run('\\\\', 0, 3), run('["\']', 1)), '[^\\r\\n"\'\\\\]'),
];

// Between a key's lines there may be anything: `\n`, quotes, line numbers, diff marks or `Proc-Type` headers.
const KEY_GAP = '(?:(?!-----[BE])[^])';
const KEY_LINE = '[A-Za-z0-9+/]{40}';
const PRIVATE_KEY = shape({
  label: sequence(oneOf('-----BEGIN '), run('[A-Z0-9 ]', 0, 24), oneOf('PRIVATE KEY-----', 'PRIVATE KEY BLOCK-----')),
  secret: { whole: `${KEY_GAP}{0,200}?${KEY_LINE}`, partial: `${KEY_GAP}{0,246}`, reach: 246 },
  tail: {
    run: /[A-Za-z0-9+/=]*/y,
    bridge: {
      whole: new RegExp(`${KEY_GAP}{1,200}?(?=${KEY_LINE}|-----END)`, 'y'),
      undecided: /(?!-----END)[\s\S]{0,240}$/y,
    },
  },
});

/** Of two that begin at one place, the earlier counts. Those that share a hint stand together. */
export const SHAPES: readonly Shape[] = [
  PRIVATE_KEY,
  AUTHORIZATION,
  COOKIE,
  ASSIGNED,
  LABELLED,
  INTRODUCED,
  ...CURL_LOGINS,
  URL_PASSWORD,
  PREFIXED_TOKEN,
  OTHER_TOKEN,
  JWT,
];

/** No shape looks further back than this. */
export const LOOKBEHIND = 300;
