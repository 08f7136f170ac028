// What a name or a value looks like. Every guess about a secret is made from these.

const RANDOM = /[A-Za-z]\d+[A-Za-z]|\d[A-Za-z]+\d|[a-z][A-Z]{2}[a-z]|[A-Z][a-z][A-Z]|[A-Za-z0-9]{24}|\d{11}/;
/** Where the words of a name in code meet: at punctuation, at a capital, and after a number. */
const WORD_BREAK = /[^A-Za-z0-9]+|(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])/;
const WORD = /^(?:[A-Za-z]{0,15}\d{0,4}|[EeXx]d?25519|[a-z]{1,8}\d{1,3}[a-z]{3,12}|i18n|k8s|e2e|2fa)$/;
const SHORT_WORD = /^(?:on|id|is|in|of|to|by|at|as|or|db|my|no|up|v\d)$/i;
const PLACEHOLDER =
  /^(?:[<{[(]|\$[{(]|\$[A-Za-z_]\w*$|#\{|%[({\w]{1,2}$|%\w+%$|%[({]|@\w+@$)|\$\{\w.*\}|\{\{|\*{3}|\.{3}|…|x{6}|(?<![a-z])(?:your|example|sample|dummy|placeholder|change[-_]?(?:me|it|this)|redacted)(?![a-z])/i;
/** A Base64 secret can start with a slash too, but it does not go on like a folder's name. */
const PATH =
  /^(?:~[\\/]|\.{1,2}[\\/]|[A-Za-z]:[\\/]|\\\\|\/(?:[a-z][a-z0-9._-]*|Users|Library|Volumes|Applications)\/)/;
const ADDRESS = /^(?:[a-z][a-z0-9+]*:\/\/|arn:)/;

const SECRET_NAME =
  /(?:TOKEN|SECRET|PASSWORD|PASSWD|PASSPHRASE|CREDENTIAL|COOKIE|AUTHORIZATION)S?(?:_|$)|(?:API|ACCESS|PRIVATE|MASTER|APP|ACCOUNT|SIGNING|ENCRYPTION|LICENSE|SECRET)_?KEYS?(?:_|$)|(?:^|_)(?:PAT|PASS)(?:_|$)|_PWD$/;
const VAGUE_NAME = /_KEYS?(?:_|$)|(?:^|_)(?:AUTH|SALT|PWD)(?:_|$)/;
/** Such a name says where or how a secret is kept, or is a key in another sense. */
const SETTING_NAME =
  /^GIT_CONFIG_KEY_|(?:^|_)(?:PUBLIC|PUBLISHABLE)_|(?:PROJECT|CACHE|PARTITION|SORT|PRIMARY|FOREIGN|ROUTING|OBJECT|IDEMPOTENCY|STORAGE|GPG|SITE)_KEY|(?:PAGE|NEXT|CONTINUATION)_TOKEN|_(?:FILE|PATH|DIR|SOCK|URL|URI|ENDPOINT|HOST|DOMAIN|TYPE|MODE|METHOD|NAME|USER|USERNAME|ID|STORE|HELPER|COMMAND|MS|TTL|LIMIT|HASH|HEADER|PREFIX|PATTERN|REGEX|CHARS|VERSION|ADDRESS|ALGORITHM)$/;

/** Whether there is a sign of chance in it. Names in code can show one too. */
export function hasRandomPart(text: string): boolean {
  return RANDOM.test(text);
}

/** As `OAuth2AccessToken`, `self.password2` and `shop-api` are. */
export function isMadeOfWords(value: string): boolean {
  if (/[^\w.:/|>-]/.test(value)) return false;
  const words = value.split(WORD_BREAK).filter(Boolean);
  const scraps = words.filter(
    (word) => word.replace(/\d+/, '').length < 3 && !SHORT_WORD.test(word) && !word.endsWith('25519'),
  );
  return words.every((word) => WORD.test(word)) && scraps.length <= Math.max(1, words.length / 3);
}

export function isPath(value: string): boolean {
  return PATH.test(value);
}

/** Whether it stands for a secret, or says where one is. */
export function isStandIn(value: string): boolean {
  return PLACEHOLDER.test(value) || isPath(value) || ADDRESS.test(value);
}

/** Whether a program, and not a person, made it up. */
export function isGenerated(value: string): boolean {
  return value.length >= 16 && hasRandomPart(value) && !isMadeOfWords(value) && !isStandIn(value);
}

/** What a variable's or a field's name says of its value. `vague` is for one such as `MAILGUN_KEY` or `SONAR_KEY`. */
export function secrecyOf(name: string): 'secret' | 'vague' | null {
  const words = name.split(WORD_BREAK).join('_').toUpperCase().replace(/\d+$/, '');
  if (SETTING_NAME.test(words)) return null;
  return SECRET_NAME.test(words) ? 'secret' : VAGUE_NAME.test(words) ? 'vague' : null;
}
