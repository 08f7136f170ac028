import { globSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { REPO } from '../../../../test/support/world.ts';
import { MASK } from './masking-stream.ts';
import { Redactor, redactSecrets } from './redact.ts';

// Every fake is put together here, so that no secret scanner meets a literal.
const noise = (length: number) => 'q7Zx2Lm9Kd4Rw8Tb'.repeat(length).slice(0, length);
const [BEGIN, END] = ['BEGIN', 'END'].map((edge) => `-----${edge} RSA PRIVATE ${'KEY'}-----`);
const KEY_LINES = [noise(64), noise(64), noise(9)];
const PASSWORD = `${noise(21)}!"/ x`;
const redactor = new Redactor({ DB_PASSWORD: PASSWORD, https_proxy: `me:${'tr0ub%40dor'}@proxy:3128` });

const TOKENS = [
  ...[
    'sk-ant-api03-',
    'sk-proj-',
    'sk-',
    'ghp_',
    'github_pat_',
    'glpat-',
    'xoxb-1',
    'npm_',
    'hf_',
    'AIza',
    'ya29.',
    '1//0',
  ].map((prefix) => prefix + noise(40)),
  ...['AKIA', 'ASIA'].map((prefix) => prefix + noise(16).toUpperCase()),
  `SG.${noise(22)}.${noise(43)}`,
  `eyJ${noise(20)}.eyJ${noise(30)}.${noise(43)}`,
];

/** Text before the secret, the secret, and text after it. */
const CASES: [string, string, string][] = [
  ...TOKENS.map((token): [string, string, string] => ['use ', token, '. Then']),
  ['curl -H "Authorization: Bearer ', noise(12), '" x'],
  ['{"authorization":"Basic ', btoa('user:pass'), '"}'],
  ['X-Api-Key: ', noise(32), '\r\n'],
  ['aws_secret_access_key = ', `${noise(20)}/${noise(19)}`, '\n'],
  ['{"SecretAccessKey": "', `${noise(20)}/${noise(19)}`, '"}'],
  ['AccountName=me;AccountKey=', `${noise(86)}==`, ';EndpointSuffix=x'],
  ['> Cookie: ', `theme=dark; a="b"; sid=${noise(20)}`, '\n> Accept: x'],
  ['postgres://me:', `p@${noise(6)}`, '@db/app'],
  [`${BEGIN}`, `\n${KEY_LINES.join('\n')}\n`, `${END}\nafter`],
  [`1→${BEGIN}`, `\r\n2→Proc-Type: 4,ENCRYPTED\r\n${KEY_LINES.map((line) => `3→${line}\r\n`).join('')}`, `${END}`],
  [`${BEGIN}`, `\n${noise(64)}`, '\nThe rest was cut off.'],
  ['DB_PASSWORD=', PASSWORD, '\n'],
  ['PGPASSWORD=', 'hunter2!x', ' psql'],
  ['PASSWORD=', `${noise(24)}!tail`, ' psql'],
  ['export API_TOKEN="', 'my_own_token_v2_in_words', '"'],
  ['{"password": "', noise(24), '"}'],
  ['clientSecret: ', noise(32), ','],
  ['Token: ', 'kqzmwhtdrbnxgvplsjfc42', ' '],
  ['GET /feed?token=', noise(32), '&page=2'],
  ['deploy --token ', noise(32), ' --prod'],
  ['https://hooks.slack.com/services/', `T0000/B0000/${noise(24)}`, ' '],
  ['curl -u ', 'me:hunter2!x', ' https://api.test'],
  ['x=$(curl -sSu ', `${noise(30)}:x-oauth-basic`, ');rm -rf x'],
  ['curl -H "Content-Type: a/b; charset=utf-8" x?a=1&b=2 --user "', 'me@corp.test:correct horse&', '" -o x'],
  ['curl.exe -U', 'me:p@ss:word', '\n'],
  ['the proxy wants ', 'tr0ub@dor', ', it says'],
];

function streamed(chunks: string[]): string {
  const stream = redactor.stream();
  return chunks.map((chunk) => stream.push(chunk)).join('') + stream.flush();
}

describe.each(CASES)('case %#, after %j', (before, secret, after) => {
  const text = before + secret + after;
  const masked = before + MASK + after;

  test('is masked, wherever it is split', () => {
    expect(redactor.text(text)).toBe(masked);
    expect(redactor.text(masked)).toBe(masked);
    expect(streamed([...text])).toBe(masked);
    for (let at = 0; at <= text.length; at++) expect(streamed([text.slice(0, at), text.slice(at)])).toBe(masked);
  });

  test('is masked inside JSON, which stays valid', () => {
    expect(JSON.parse(redactor.text(JSON.stringify(`a\n${text}`)))).toBe(`a\n${masked}`);
    if (TOKENS.includes(secret)) expect(redactSecrets(JSON.stringify(`a\n${secret}`))).toBe(`"a\\n${MASK}"`);
  });

  test.each(['\x1b[1;31m', '\\u001b[0m'])('is masked with %j at any place, and the code stays', (code) => {
    for (let at = 0; at <= text.length; at++) {
      const output = redactor.text(text.slice(0, at) + code + text.slice(at));
      expect(output).toContain(code);
      expect(output.replace(code, '')).toBe(masked);
    }
  });
});

test('a stream gives what the whole text gives, for any mixture and any cuts', () => {
  const fragment = fc.oneof(
    fc.constantFrom(...CASES.flat(), ...CASES.map((parts) => parts.join(''))),
    fc.tuple(fc.constantFrom(...CASES.map((parts) => parts.join(''))), fc.nat(90)).map(([text, n]) => text.slice(0, n)),
    fc.constantFrom(
      ...'\x1b\\\n .:;@=-"1😀',
      '\x1b[31m',
      '\x1b[0m'.repeat(70),
      '\\u001b[K',
      'a'.repeat(190),
      'token = read_oauth2_access_token',
      noise(2040),
    ),
  );
  const sizes = fc.array(fc.integer({ min: 1, max: 60 }), { minLength: 1 });
  fc.assert(
    fc.property(fc.array(fragment, { maxLength: 12 }), sizes, (fragments, lengths) => {
      const text = fragments.join('');
      const chunks: string[] = [];
      for (let at = 0; at < text.length; at += chunks.at(-1)?.length ?? 0) {
        chunks.push(text.slice(at, at + (lengths[chunks.length % lengths.length] ?? 1)));
      }
      expect(streamed(chunks)).toBe(redactor.text(text));
    }),
    { numRuns: 3000 },
  );
});

test.each([
  ['curl x \\\n  -u me:hunter2', `curl x \\\n  -u ${MASK}`],
  ["curl -u me:'hunter2!' x", `curl -u ${MASK}' x`],
  [`curl -u sk_live_${noise(30)}: x`, `curl -u ${MASK}: x`],
  [`curl -u me:pw1;API_TOKEN="${noise(30)}"`, `curl -u ${MASK};API_TOKEN="${MASK}"`],
  [`ghp_${noise(36)}\\/${noise(9)} x`, `${MASK} x`],
])('%j is masked, whole or a character at a time', (text, masked) => {
  expect([redactor.text(text), streamed([...text])]).toEqual([masked, masked]);
});

test('a stream holds back only what may be the start of a secret', () => {
  const stream = redactor.stream();
  expect(stream.push('Let me look')).toBe('Let me look');
  expect(stream.push(' at gh')).toBe(' at ');
  expect(stream.push('osts, ')).toBe('ghosts, ');
  expect(stream.push(`ghp_${noise(100_000)}`)).toBe(MASK);
  expect(stream.flush()).toBe('');
  expect(stream.push('new ')).toBe('new ');
});

test('a pause lets out the last word, but of a secret only three characters or its public prefix', () => {
  const paused = (chunks: string[]) => {
    const stream = redactor.stream();
    return [chunks.map((chunk) => stream.push(chunk) + stream.release()).join(''), stream.flush()];
  };
  for (const text of ['Running the tests', 'Step 1', 'The plan:', 'It sets a cookie', '\x1b[32mdone\x1b[0m']) {
    expect(paused([text])).toEqual([text, '']);
    expect(paused([...text, ' now.']).join('')).toBe(`${text} now.`);
  }
  for (const [before, secret, after] of CASES) {
    const output = paused([...(before + secret + after)]).join('');
    const shown = /^(?:github|glpat|xoxb|.{0,3})/s.exec(secret)?.[0] ?? '';
    expect([...shown, ''].map((_, length) => before + shown.slice(0, length) + MASK + after)).toContain(output);
  }
});

// Quadratic work on two megabytes would run into the test's deadline.
test.each(['eyJ', '-eyJ', 'sk-', '://a:', ':', 'cookie:a=', 'bearer ', ' -u', `${BEGIN}`, '\x1b[', '\x1b[0m', '\\'])(
  'a flood of %j passes through with little held back',
  (unit) => {
    const text = `s${unit.repeat(2_000_000 / unit.length)}`;
    expect(redactor.text(text).length).toBe(text.length);
    expect(text.length - redactor.stream().push(text).length).toBeLessThan(4096);
  },
);

// Telling a name from a secret by trying each way to cut it into words would outlast the test's deadline.
test('a long run of letters after a label is decided at once', () => {
  for (const word of ['a'.repeat(80), 'Abcvv'.repeat(16)]) {
    expect(redactor.text(`token = ${word}_x`)).toBe(`token = ${word}_x`);
  }
});

test('nested values are masked in a copy, also by their keys', () => {
  const make = (token: string, cookie: string, key: string) => ({
    list: [1, null, { note: `is ${token}`, [token]: true }],
    headers: { 'set-cookie': [cookie], 'x-api-key': key },
  });
  const input = make(`ghp_${noise(36)}`, `sid=${noise(9)}`, noise(24));
  const original = structuredClone(input);
  expect(redactor.value(input)).toEqual(make(MASK, MASK, MASK));
  expect(input).toEqual(original);
});

test.each([
  ['MY_API_KEY', noise(12), true],
  ['PGPASSWORD', noise(8), true],
  ['AWS_SECRET_ACCESS_KEY', `/${noise(39)}`, true],
  ['MY_TOKEN', 'abc123', false],
  ['USE_AUTH', 'disabled', false],
  ['MAX_OUTPUT_TOKENS', '10000000', false],
  ['GOOGLE_APPLICATION_CREDENTIALS', '/home/me/key.json', false],
  ['SSH_KEY', 'C:\\Users\\me\\id', false],
  ['GEMINI_DEFAULT_AUTH_TYPE', 'gemini-api-key', false],
  ['GIT_AUTHOR_EMAIL', 'me@example.com', false],
])('the value of %s=%s is masked: %s', (name, value, isSecret) => {
  expect(new Redactor({ [name]: value }).text(`<${value}>`)).toBe(`<${isSecret ? MASK : value}>`);
});

test('a key in a variable that lists headers is masked', () => {
  const headers = new Redactor({ ANTHROPIC_CUSTOM_HEADERS: `X-Team: platform-1\nX-Gateway-Key: ${noise(12)}` });
  expect(headers.text(`platform-1 ${noise(12)}`)).toBe(`platform-1 ${MASK}`);
});

test.each([
  `Authorization: Bearer $\{token}`,
  'Authorization: Bearer YOUR_API_KEY, or Authorization: Bearer accessToken',
  'Bearer authentication is described in RFC 6750.',
  'Cookie: name=value',
  'csrf_token = generate_csrf_token_v2_for_user(request), connect(api_key=AZURE_OPENAI_GPT4_API_KEY)',
  '{ access_token: oauth2AccessTokenResponse.token, apiKey: getApiKeyFromEnvironmentV2() }',
  'DB_PASSWORD=$DB_PASSWORD_2 GITHUB_TOKEN=<your-token-1> API_KEY=changeme',
  'curl -u user:password x, curl -u "me:$TOKEN" x, curl --url=https://x | docker run -u me:staff x',
  'curl -H "Date: $(date -u +%H:%M:%S)" x && rsync -u host:/srv/a .',
  'docker run --name curl --user 1000:1000 image',
  '"curl x\\nsudo -u me:staff id"',
  'curl x\nsudo -u me:staff id',
  'task-0123456789abcdefghijklmn and sk-learn-compatible-estimator-v2',
  'commit 2bef14e0c1d94b7a8e3f5a6b7c8d9e0f1a2b3c4d, id 123e4567-e89b-12d3-a456-426614174000',
  'https://user:password@host, http://localhost:3000/@me, https://me:$TOKEN@host, git@host:a/b',
  `if (pem.startsWith('${BEGIN}')) return pem.endsWith('${END}');`,
])('%j passes unchanged', (text) => {
  expect(redactor.text(text)).toBe(text);
});

test('real source, documents and the lock file pass unchanged', () => {
  const patterns = ['package-lock.json', 'src/**/*.{ts,tsx}', 'node_modules/{react-dom,yaml,commander}/**/*.{js,md}'];
  const files = globSync(patterns, { cwd: REPO }).filter((file) => !file.includes('.test.'));
  const changed = files.filter((file) => {
    const text = readFileSync(join(REPO, file), 'utf8');
    return redactSecrets(text) !== text;
  });
  expect(files.length).toBeGreaterThan(100);
  expect(changed).toEqual([]);
});
