import { unescape as percentDecode } from 'node:querystring';

const SECRET_NAME =
  /(?:TOKEN|SECRET|PASSWORD|PASSWD|PASSPHRASE|CREDENTIAL|COOKIE|APIKEY)S?(?:_|$)|(?:^|_)(?:KEYS?|AUTH|PAT|PASS)(?:_|$)|_PWD$/i;
/** Such a variable says where or how a secret is kept, not what it is. */
const SETTING_NAME =
  /^GIT_CONFIG_KEY_|(?:^|_)PUBLIC_|_(?:FILE|PATH|DIR|SOCK|URL|URI|ENDPOINT|HOST|DOMAIN|TYPE|MODE|METHOD|NAME|USER|USERNAME|ID|STORE|HELPER|COMMAND|MS|TTL|LIMIT)$/i;
/** A Base64 secret can start with a slash too, but it does not go on like a folder's name. */
const PATH =
  /^(?:~[\\/]|\.{1,2}[\\/]|[A-Za-z]:[\\/]|\\\\|\/(?:[a-z][a-z0-9._-]*|Users|Library|Volumes|Applications)\/)/;
/** Masking one of these wherever it occurs would damage ordinary text. */
const TRIVIAL = /^(?:.{0,7}|\d{1,11}|[A-Za-z][a-z]{0,11}|(.)\1*|placeholder|not[-_]needed|DISABLED|UNDEFINED)$/s;
const URL_PASSWORD = /^(?:[a-z][a-z0-9+.-]*:\/\/)?[^\s/:]*:([^\s/]+)@/i;
const HEADER = /(?:^|[\n,])[\w -]*(?:authorization|key|token|secret)[:=] *(?:(?:bearer|basic)(?: |%20))?([^\n,]+)/gi;

function secretsOf(name: string, value: string): string[] {
  const password = value.includes('://') || /proxy$/i.test(name) ? URL_PASSWORD.exec(value)?.[1] : undefined;
  if (password) return [password, percentDecode(password)];
  if (/_HEADERS$/i.test(name)) return [...value.matchAll(HEADER)].map((match) => match[1]?.trim() ?? '');
  return SECRET_NAME.test(name) && !SETTING_NAME.test(name) && !PATH.test(value) ? [value] : [];
}

function spellings(secret: string): string[] {
  const inJson = (text: string): string => JSON.stringify(text).slice(1, -1);
  return [
    secret,
    secret.replace(/\r?\n/g, '\r\n'),
    inJson(secret),
    inJson(inJson(secret)),
    encodeURIComponent(secret.toWellFormed()),
  ];
}

/** Each way in which a secret of this environment may be written, the longest first. */
export function secretValues(env: Record<string, string>): string[] {
  const secrets = Object.entries(env).flatMap(([name, value]) => secretsOf(name, value.trim()));
  const all = secrets.filter((secret) => !TRIVIAL.test(secret)).flatMap(spellings);
  return [...new Set(all)].sort((a, b) => b.length - a.length);
}
