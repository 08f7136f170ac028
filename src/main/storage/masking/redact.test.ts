import { appendFileSync, globSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, onTestFinished, test } from 'vitest';
import { makeWorld, REPO } from '../../../../test/support/world.ts';
import { Fingerprints } from './fingerprints.ts';
import { MASK } from './masking-stream.ts';
import { type Origin, Redactor } from './redact.ts';

// Every fake is put together here, so that no secret scanner meets a literal.
const noise = (length: number) => 'q7Zx2Lm9Kd4Rw8Tb'.repeat(length).slice(0, length);
const HEX = '9f2c41d7be08a653'.repeat(2);
const [BEGIN, END] = ['BEGIN', 'END'].map((edge) => `-----${edge} RSA PRIVATE ${'KEY'}-----`);
const KEY_LINES = [noise(64), noise(64), noise(9)];
const PASSWORD = `Z${noise(21)}!"/ x`;
const fresh = () => new Redactor({ DB_PASSWORD: PASSWORD, https_proxy: `me:${'tr0ub%40dor'}@proxy:3128` });

/** Text before the secret, the secret, and text after it. */
type Case = [string, string, string];

const TOKENS = [
  ...['sk-ant-oat01-', 'sk-proj-', 'sk-', 'ghp_', 'github_pat_', 'glpat-', 'xoxb-1-', 'AIza', 'ya29.', '1//0'].map(
    (prefix) => prefix + noise(40),
  ),
  ...['npm_', 'sk_live_', 'shpat_', 'lin_api_', 'vcp_'].map((prefix) => prefix + noise(36)),
  ...['AKIA', 'ASIA'].map((prefix) => prefix + noise(16).toUpperCase()),
  `dapi${HEX}`,
  `SG.${noise(22)}.${noise(43)}`,
  `eyJ${noise(20)}.eyJ${noise(30)}.${noise(43)}`,
  `https://hooks.slack.com/services/T0000/B0000/${noise(24)}`,
];

const UNMISTAKABLE: Case[] = [
  ...TOKENS.map((token): Case => ['use ', token, '. Then']),
  ['curl -H "Authorization: Bearer ', noise(24), '" x'],
  ['postgres://me:', HEX, '@db/app'],
  ['origin\thttps://', HEX, '@git.test/a.git (fetch)'],
  ['url = https://', `${HEX}:x-oauth-basic`, '@git.test/a.git'],
  [`${BEGIN}`, `\n${KEY_LINES.join('\n')}\n`, `${END}\nafter`],
  [`1→${BEGIN}`, `\r\n2→Proc-Type: 4,ENCRYPTED\r\n${KEY_LINES.map((line) => `3→${line}\r\n`).join('')}`, `${END}`],
  [`${BEGIN}`, `\n${noise(64)}`, '\nThe rest was cut off.'],
  ['DB_PASSWORD=', PASSWORD, '\n'],
  ['the proxy wants ', 'tr0ub@dor', ', it says'],
];

const LABELLED: Case[] = [
  ['SECRET_KEY_BASE=', HEX, '\r\n'],
  ['production:\n  secret_key_base: ', HEX.repeat(4), '\n'],
  ['  password: ', 'hunter2024', '\n  host: db'],
  ['DB_PASS=', HEX, '\n'],
  ['APP_KEY=', `base64:${noise(43)}=`, '\n'],
  ["'password' => '", HEX, "',"],
  ["'password' => env('DB_PASSWORD', '", 'S3cr3t!pw', "'),"],
  ["SECRET_KEY = '", `django-insecure-#k$(2&${noise(20)})=^`, "'\n"],
  ["        'PASSWORD': '", 'Tr0ub4dor&3', "',"],
  ['spring.datasource.password=', 'Winter2026', '\n'],
  ['    client-secret: ', HEX, '\n'],
  ['      - POSTGRES_PASSWORD=', 'supersecret123', '\n'],
  ['      MYSQL_ROOT_PASSWORD: "', 'r00t-P4ss!', '"\n'],
  ['- name: DB_PASSWORD\n  value: ', HEX, '\n'],
  ['<password>', 'S3cr3t!pw', '</password>'],
  ['//registry.test/:_authToken=', '123e4567-e89b-12d3-a456-426614174000', '\n'],
  ['_auth=', btoa('user:password-1234'), '\n'],
  ['MAILGUN_KEY=', `key-${HEX}`, ' # live'],
  ['export API_TOKEN="', 'my_own_token_v2_in_words', '"'],
  ['PGPASSWORD=', 'hunter2!x', ' psql'],
  ['aws_secret_access_key = ', `${noise(20)}/${noise(19)}`, '\n'],
  ['{"SecretAccessKey": "', `/${noise(39)}`, '"}'],
  ['AccountName=me;AccountKey=', `${noise(86)}==`, ';EndpointSuffix=x'],
  ['machine git.test login me password ', HEX, '\n'],
  ['{"authorization":"Basic ', btoa('user:pass'), '"}'],
  ['X-Api-Key: ', noise(32), '\r\n'],
  ['> Cookie: ', `theme=dark; sid=${noise(20)}`, '\n> Accept: x'],
  ['postgres://me:', `p@${noise(6)}`, '@db/app'],
  ['GET /feed?token=', noise(32), '&page=2'],
  ['deploy --token ', noise(32), ' --prod'],
  ['+ curl -sSu me:', 'hunter2!x', ' https://api.test'],
];
const CASES = [...UNMISTAKABLE, ...LABELLED];

function streamed(chunks: string[], origin: Origin, redactor = fresh()): string {
  const stream = redactor.stream(origin);
  return chunks.map((chunk) => stream.push(chunk)).join('') + stream.flush();
}

describe.each([
  ['written', UNMISTAKABLE],
  ['printed', CASES],
] as const)('in %s text', (origin, cases) => {
  test.each(cases)(
    'case %#, after %j, is masked: split anywhere, coloured and inside JSON',
    (before, secret, after) => {
      const [text, masked] = [before + secret + after, before + MASK + after];
      expect(fresh().text(text, origin)).toBe(masked);
      expect(fresh().text(masked, origin)).toBe(masked);
      expect(streamed([...text], origin)).toBe(masked);
      for (let at = 0; at <= text.length; at += 3) {
        const [head, rest] = [text.slice(0, at), text.slice(at)];
        expect(streamed([head, rest], origin)).toBe(masked);
        expect(fresh().text(`${head}\x1b[1;31m${rest}`, origin).split('\x1b[1;31m')).toSatisfy(
          (parts: string[]) => parts.length === 2 && parts.join('') === masked,
        );
      }
      if (before.includes('value:')) return;
      expect(JSON.parse(fresh().text(JSON.stringify(`a\n${text}`), origin))).toBe(`a\n${masked}`);
    },
  );
});

test.each(LABELLED)('case %#, after %j, stays as written until a tool has printed it', (before, secret, after) => {
  const redactor = fresh();
  const text = before + secret + after;
  expect(redactor.text(text)).toBe(text);
  streamed([...text], 'printed', redactor);
  expect(streamed([...`It is ${secret}.`], 'written', redactor)).toBe(`It is ${MASK}.`);
});

test('a plain word under a label is masked there and nowhere else, and so is what a diff adds', () => {
  const redactor = fresh();
  expect(redactor.text('DB_PASSWORD=postgres\n', 'printed')).toBe(`DB_PASSWORD=${MASK}\n`);
  expect(redactor.diff(` DB_PASS=${HEX}\n+API_KEY=${noise(20)}`)).toBe(` DB_PASS=${MASK}\n+API_KEY=${MASK}`);
  expect(redactor.text(`postgres ${HEX} ${noise(20)}`)).toBe(`postgres ${MASK} ${noise(20)}`);
});

test.each([' ', '+', '-'])('a private key in a diff leaves its lines, marked "%s"', (mark) => {
  const [begin, end] = ['BEGIN', 'END'].map((edge) => `-----${edge} RSA PRIVATE KEY-----`);
  const asDiff = (...lines: unknown[]) => lines.map((line) => `${mark}${line}\n`).join('');
  const body = 'aB3x'.repeat(16);
  expect(fresh().diff(asDiff(begin, body, body, end, 'next'))).toBe(asDiff(begin + MASK, '', '', end, 'next'));
});

test('a stream gives what the whole text gives, for any mixture and any cuts', () => {
  const fragment = fc.oneof(
    fc.constantFrom(...CASES.flat(), ...CASES.map((parts) => parts.join('')), ...TOKENS.map((token) => `\\n${token}`)),
    fc.tuple(fc.constantFrom(...CASES.map((parts) => parts.join(''))), fc.nat(90)).map(([text, n]) => text.slice(0, n)),
    fc.constantFrom(
      ...'\x1b\\\n .:;@=-"1😀',
      '\x1b[31m',
      '\x1b[0m'.repeat(70),
      '\\u001b[K',
      'a'.repeat(190),
      noise(2040),
    ),
  );
  const sizes = fc.array(fc.integer({ min: 1, max: 60 }), { minLength: 1 });
  const redactor = fresh();
  fc.assert(
    fc.property(fc.array(fragment, { maxLength: 12 }), sizes, (fragments, lengths) => {
      const text = fragments.join('');
      const chunks: string[] = [];
      for (let at = 0; at < text.length; at += chunks.at(-1)?.length ?? 0) {
        chunks.push(text.slice(at, at + (lengths[chunks.length % lengths.length] ?? 1)));
      }
      expect(streamed(chunks, 'mixed', redactor)).toBe(redactor.text(text, 'mixed'));
    }),
    { numRuns: 1000 },
  );
});

test('a stream holds back its last word, and a pause lets that out unless it looks random', () => {
  const stream = fresh().stream();
  expect(stream.push('Let me look')).toBe('Let me ');
  expect(stream.release()).toBe('look');
  expect(stream.push(' at src/main.ts:12') + stream.release()).toBe(' at src/main.ts:12');
  expect(stream.push(` ghp_${noise(100_000)}`)).toBe(` ${MASK}`);
  expect(stream.flush()).toBe('');

  for (const [before, secret, after] of CASES.filter(([, secret]) => !secret.startsWith('https'))) {
    const pausing = fresh().stream('printed');
    const pieces = [...(before + secret + after)].map((each) => pausing.push(each) + pausing.release());
    const output = pieces.join('') + pausing.flush();
    expect(output).toContain(MASK);
    for (const part of [noise(4), HEX.slice(0, 5), secret.slice(-6)]) expect(output).not.toContain(part);
  }
});

test('what has been masked is known after a restart, however it is cut, and the file holds none of it', async () => {
  const world = makeWorld();
  onTestFinished(world.dispose);
  const path = join(world.root, 'fingerprints');
  const secrets = [HEX, `${HEX}0f1`, 'correct horse 42!', noise(20)];
  async function restart(env: Record<string, string> = {}) {
    // The file is written once the present task has ended.
    await Promise.resolve();
    return new Redactor(env, new Fingerprints(path));
  }
  (await restart()).text(`A_PASSWORD=${secrets[0]}\nB_PASSWORD=${secrets[1]}\n`, 'printed');
  await restart();
  // As a crash leaves it.
  appendFileSync(path, '123 4');
  (await restart({ API_TOKEN: noise(20) })).text(`C_PASSWORD="${secrets[2]}" ${noise(20)}`, 'printed');

  const redactor = await restart();
  const text = `is ${secrets.join(', ')}, not ${HEX.slice(0, -1)} or correct`;
  const masked = `is ${secrets.map(() => MASK).join(', ')}, not ${HEX.slice(0, -1)} or correct`;
  expect([redactor.text(text), streamed([...text], 'written', redactor)]).toEqual([masked, masked]);
  const stream = redactor.stream();
  expect(stream.push('That is correct') + stream.release()).toBe('That is correct');
  for (const secret of secrets) expect(readFileSync(path, 'utf8')).not.toContain(secret.slice(0, 6));
});

// Quadratic work would run into the test's deadline.
test.each(['eyJ', '-eyJ', 'sk-', '://a:', ':', 'key=', 'Bearer ', ' -u', `${BEGIN}`, '\x1b[', '\x1b[0m', '\\'])(
  'a flood of %j passes through with little held back',
  (unit) => {
    const text = `s ${unit.repeat(200_000 / unit.length)}`;
    expect(fresh().text(text, 'printed').length).toBe(text.length);
    expect(text.length - fresh().stream('printed').push(text).length).toBeLessThan(8192);
  },
);

test('nested values are masked in a copy, and in what was printed also by their keys', () => {
  const make = (token: string, cookie: string, key: string) => ({
    list: [1, null, { note: `is ${token}`, [token]: true }],
    headers: { 'set-cookie': [cookie], 'x-api-key': key },
  });
  const input = make(`ghp_${noise(36)}`, `sid=${noise(9)}`, HEX);
  const original = structuredClone(input);
  expect(fresh().value(input, 'mixed')).toEqual(make(MASK, MASK, MASK));
  expect(input).toEqual(original);
});

test.each([
  ['MY_API_KEY', noise(12), true],
  ['MAILGUN_KEY', noise(12), true],
  ['PGPASSWORD', noise(8), true],
  ['AWS_SECRET_ACCESS_KEY', `/${noise(39)}`, true],
  ['SONAR_PROJECT_KEY', 'shop-api', false],
  ['JIRA_KEY', 'shop-api-2026', false],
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
  `uses: docker://alpine:3.19@sha256:${HEX}${HEX}`,
  'token: OAuth2AccessTokenResponse',
  'onresumptiontoken: onLastEventIdUpdate\nprivate_key = ed25519.Ed25519PrivateKey\n * @SAE_PASSWORD: attribute for',
  'dsn := fmt.Sprintf("postgres://%v:%v@%v", user, password, host); token := oauth2.Token{}',
  'let secret: [u8; 32] = derive_key(&password)?; let token = base64::encode(secret);',
  'private String password = passwordEncoder2.encode(raw); byte[] secretKey = sha256Digest;',
  'password: <%= ENV["DB_PASSWORD"] %>\nsecret_key_base: Rails.application.credentials.secret_key_base',
  "'password' => 'required|string|min:8', 'token' => $request->token2,",
  `spring.datasource.password=$\{DB_PASSWORD}\nSECRET_KEY = os.environ["SECRET_KEY"]`,
  '"js-tokens": "^4.0.0", "next-auth": "5.0.0-beta.25", "password": "Passwort eingeben", "key": "user-2026-01"',
  `Authorization: Bearer $\{token}`,
  'Authorization: Bearer YOUR_API_KEY, or Authorization: Bearer accessToken',
  'Bearer authentication is described in RFC 6750. Cookie: name=value',
  'csrf_token = generate_csrf_token_v2_for_user(request), connect(api_key=AZURE_OPENAI_GPT4_API_KEY)',
  '{ access_token: oauth2AccessTokenResponse.token, apiKey: getApiKeyFromEnvironmentV2() }',
  'DB_PASSWORD=$DB_PASSWORD_2 GITHUB_TOKEN=<your-token-1> API_KEY=changeme SLACK_TOKEN=xoxb-your-bot-token',
  'curl -u user:password x, curl -u "me:$TOKEN" x, curl --url=https://x | docker run -u me:staff x',
  'curl -H "Date: $(date -u +%H:%M:%S)" x && rsync -u host:/srv/a .',
  'docker run --name curl --user 1000:1000 image',
  'task-0123456789abcdefghijklmn and sk-learn-compatible-estimator-v2',
  'commit 2bef14e0c1d94b7a8e3f5a6b7c8d9e0f1a2b3c4d, id 123e4567-e89b-12d3-a456-426614174000',
  'https://user:password@host, http://localhost:3000/@me, https://me:$TOKEN@host, git@host:a/b',
  `if (pem.startsWith('${BEGIN}')) return pem.endsWith('${END}');`,
])('%j passes unchanged, whether written or printed', (text) => {
  expect([fresh().text(text), fresh().text(text, 'printed')]).toEqual([text, text]);
});

test('real source, documents and the lock file pass unchanged, even when a tool prints them', () => {
  const patterns = ['package-lock.json', 'src/**/*.{ts,tsx}', 'node_modules/{react-dom,yaml,commander}/**/*.{js,md}'];
  const files = globSync(patterns, { cwd: REPO }).filter((file) => !file.includes('.test.'));
  const changed = files.flatMap((file) => {
    const text = readFileSync(join(REPO, file), 'utf8');
    const masked = fresh().text(text, 'printed');
    return masked === text ? [] : masked.split('\n').filter((line) => line.includes(MASK) && !text.includes(line));
  });
  expect(files.length).toBeGreaterThan(100);
  expect(changed).toEqual([]);
});
