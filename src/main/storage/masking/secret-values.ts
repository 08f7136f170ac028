import { unescape as percentDecode } from 'node:querystring';
import { isMadeOfWords, isPath, secrecyOf } from './looks.ts';

/** Masking one of these wherever it occurs would damage ordinary text. */
const TRIVIAL = /^(?:.{0,7}|\d{1,11}|[A-Za-z][a-z]{0,11}|(.)\1*|placeholder|not[-_]needed|DISABLED|UNDEFINED)$/s;
const URL_PASSWORD = /^(?:[a-z][a-z0-9+.-]*:\/\/)?[^\s/:]*:([^\s/]+)@/i;
const HEADER = /(?:^|[\n,])[\w -]*(?:authorization|key|token|secret)[:=] *(?:(?:bearer|basic)(?: |%20))?([^\n,]+)/gi;

function secretsOf(name: string, value: string): string[] {
  const password = value.includes('://') || /proxy$/i.test(name) ? URL_PASSWORD.exec(value)?.[1] : undefined;
  if (password) return [password, percentDecode(password)];
  if (/_HEADERS$/i.test(name)) return [...value.matchAll(HEADER)].map((match) => match[1]?.trim() ?? '');
  const secrecy = isPath(value) ? null : secrecyOf(name);
  return secrecy === 'secret' || (secrecy === 'vague' && !isMadeOfWords(value)) ? [value] : [];
}

/** Whether a value that was only guessed to be a secret can be masked wherever it occurs, with no harm to other text. */
export function isDistinctive(value: string): boolean {
  if (TRIVIAL.test(value) || /^(?:test|fake|mock|passw(?:or)?d\d*$)/i.test(value)) return false;
  return !isMadeOfWords(value) || /[^A-Za-z_./-]/.test(value);
}

export function spellings(secret: string): string[] {
  const inJson = (text: string): string => JSON.stringify(text).slice(1, -1);
  return [
    secret,
    secret.replace(/\r?\n/g, '\r\n'),
    inJson(secret),
    inJson(inJson(secret)),
    encodeURIComponent(secret.toWellFormed()),
  ];
}

/** Each way in which a secret of this environment may be written. */
export function secretValues(env: Record<string, string>): string[] {
  const secrets = Object.entries(env).flatMap(([name, value]) => secretsOf(name, value.trim()));
  return secrets.filter((secret) => !TRIVIAL.test(secret)).flatMap(spellings);
}
