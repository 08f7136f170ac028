// Secrets that only a label gives away. Code has the same labels, so these are tried only on what a tool printed.

import { hasRandomPart, isGenerated, isMadeOfWords, isStandIn, secrecyOf } from './looks.ts';
import { ending, type Shape, shape, textBefore } from './pattern.ts';
import { after, urlLogin } from './shapes.ts';

const KEYWORD =
  '(?:pass(?:word|wd|phrase)?|pwd|secret|token|key|auth(?:orization)?|credentials?|salt|_pat)(?:_[a-z]{2,12}|base|\\d)?';
/** Closing quotes and spaces; or, in Kubernetes, the way from a variable's name to its value on the next line. */
const GAP = String.raw`(?:[\\"'\] \t]{0,24}|"?\s{1,40}value)`;
/** Starting at the separator and looking back is much quicker than looking for the words. */
const SEPARATOR = `[:=>,](?<=${KEYWORD}${GAP}.)`;
const NAME = new RegExp(String.raw`(<?)([\w.-]{1,64}?)${GAP}$`);
const QUOTED = String.raw`(?<quote>\\{0,3}["'])(?<quoted>(?:(?!\k<quote>)[^\r\n]){1,1024})(?=\k<quote>)`;
const BARE = '(?<bare>[^\\s"\'`\\\\,;<]{1,1024})';
/** In a query or a call, these end a value. In a file of settings they are part of it. */
const END_IN_CODE = /&[\w.-]+=|&&|[)}\]]+$/;
const EXPRESSION = /^[!&*@:$-]*[A-Za-z_][\w.:$>?!-]*[([{]|^[!&*@:$]+[A-Za-z_][\w.>-]*$|^[/^~]\D|^[\^~]?v?\d+\.\d+/;
const NO_VALUE = /^(?:true|false|null|none|nil|undefined|string|required|optional|disabled|enabled|\d{1,5})$/i;
const PASSWORD_NAME = /pass|pwd|secret/i;

const LABELLED = shape({
  candidate: new RegExp(String.raw`${SEPARATOR}(?<rest>[>=]?[ \t]{0,24})(?:${QUOTED}|${BARE})`, 'gi'),
  unfinished: new RegExp(String.raw`${SEPARATOR}[^\r\n]{0,1100}$`, 'gi'),
  secretIn(match) {
    const { rest = '', quoted, bare = '' } = match.groups ?? {};
    const [, tag, name = ''] = NAME.exec(textBefore(match, 120).replace(/\\[nrt]/g, ' ')) ?? [];
    const separator = match[0].charAt(0) + rest;
    const isConstant = name === name.toUpperCase();
    if (separator.startsWith('==') || (separator.startsWith('>') && !tag)) return null;
    // As in `define('DB_PASSWORD', '…')`.
    if (separator.startsWith(',') && !(quoted && isConstant)) return null;

    const [value = ''] = quoted ? [quoted] : bare.split(END_IN_CODE, 1);
    const next = match.input.charAt(match.index + match[0].length);
    const endsPlainly = value === bare && /^[\s\\]?$/.test(next);
    const isAssigned = separator === '=' && (isConstant || name.includes('.')) && (endsPlainly || Boolean(quoted));
    // Also `DB_PASSWORD: word`, as in a Compose file. Only a lower-case word counts, since `String` could be a type.
    const isSetting =
      isAssigned ||
      (separator === ': ' &&
        /(?:PASSWORD|SECRET)$/.test(name) &&
        endsPlainly &&
        next !== ' ' &&
        /^[a-z]+$/.test(value));
    const isData = Boolean(quoted || tag) || (separator.startsWith(':') && endsPlainly);
    if (!isSecret(name, value, isSetting ? 'setting' : isData ? 'data' : 'code', Boolean(quoted))) return null;
    const [start] = ending(match, quoted ?? bare);
    return [start, start + value.length];
  },
});

/** A `setting` is a line of a `.env` or properties file, and `data` a string or a value in YAML or XML. */
function isSecret(name: string, value: string, place: 'setting' | 'data' | 'code', isQuoted: boolean): boolean {
  const secrecy = secrecyOf(name);
  if (!secrecy || value.length < 6 || NO_VALUE.test(value) || isStandIn(value)) return false;
  const isSpaced = /\s/.test(value);
  if (isSpaced) return secrecy === 'secret' && place === 'setting' && !value.includes('$');
  if (!isQuoted && EXPRESSION.test(value) && !(/^[/\w+=]+$/.test(value) && isGenerated(value))) return false;
  if (isGenerated(value)) return true;
  if (secrecy === 'vague' || /[^ -~]/.test(value)) return false;
  const namesAnother = /^[A-Z\d]+(?:_[A-Z\d]+)+$|^[A-Za-z_]\w*(?:\.[A-Za-z_]\w*)+$/.test(value);
  if (place === 'setting') return !namesAnother;
  if (value.length < 8 || !/\d/.test(value) || !/[A-Za-z]/.test(value)) return false;
  if (!isMadeOfWords(value)) return place === 'data' || hasRandomPart(value);
  // People make passwords of words, but `|` joins Laravel's rules and a type's name is words too.
  return place === 'data' && PASSWORD_NAME.test(name) && !namesAnother && /^[^|:]*\d$|-\d+-/.test(value);
}

const COOKIE_START = String.raw`:(?<=cookie[\\"']{0,4}:)`;
const COOKIE = shape({
  candidate: new RegExp(
    String.raw`${COOKIE_START} {0,4}\[?[\\"']{0,4}((?:[\w.-]{1,64}=[^\s"'\\;]{0,1024}(?:; (?=[\w.-]{1,64}=))?){1,3})`,
    'gi',
  ),
  unfinished: new RegExp(String.raw`${COOKIE_START}[^\r\n]{0,3400}$`, 'gi'),
  secretIn(match) {
    const [, cookies = ''] = match;
    return /=[\w%+/.-]*\d|=[\w%+/-]{12}/.test(cookies) ? ending(match, cookies) : null;
  },
  tail: { run: /[^\s"'`\\;]*/y, bridge: { whole: /; ?\w/y, undecided: /(?:; ?)?$/y } },
});

const isPassword = (password: string, user: string): boolean =>
  password !== user && !isStandIn(password) && !/^(?:pass|password|passwd|pwd|secret|[\d.]{1,5})$/i.test(password);

const CURL_START = String.raw` (?<= (?:-[A-Za-z]{0,6}u|--user) )(?<=curl[^|&;\n]{1,250})`;
const CURL_LOGIN = shape({
  candidate: new RegExp(String.raw`${CURL_START}["']?([^\s:"'$]{1,128}):([^\s"'\\;&|)]{1,256})`, 'g'),
  unfinished: new RegExp(String.raw`${CURL_START}\S{0,400}$`, 'g'),
  secretIn(match) {
    const [, user = '', password = ''] = match;
    if (isGenerated(user)) return ending(match, `${user}:${password}`);
    return !user.startsWith('+') && isPassword(password, user) ? ending(match, password) : null;
  },
});

const SCHEMES = String.raw`[Bb]earer|(?:ion|ION)[\\"']{0,4}[:=] ?[\\"']{0,4}(?:[Bb]asic|[Tt]oken|Bot|Negotiate)`;

export const GUESSES: readonly Shape[] = [
  LABELLED,
  COOKIE,
  CURL_LOGIN,
  urlLogin(isPassword),
  after(SCHEMES, (value) => value.length >= 8 && !isMadeOfWords(value) && !isStandIn(value)),
  after('--token|--api-key|password', isGenerated),
];
