import { join } from 'node:path';
import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { makeWorld } from '../../../../test/support/world.ts';
import { localFiles } from '../../machines/local-machine.ts';
import { Translator } from '../acp/translator.ts';
import { readAccount, readUserSettings } from './account.ts';
import { carryOver } from './policy.ts';
import { startsWithNoneOf, systemFolder } from './restrictions.ts';
import { readTool, rewrite } from './updates.ts';

const say = (text: string, _meta?: object) => ({ sessionUpdate: 'agent_message_chunk', content: { text }, _meta });

test("a mode change is not the model's text, and a restarted answer is a new message", () => {
  const translator = new Translator('/project', {}, 'p');
  const updates = [say('[MODE_UPDATE] plan'), say('cut o'), say('whole', { reset: true })];
  const events = updates.flatMap((update) => rewrite(update, vi.fn()) ?? []).flatMap((u) => translator.translate(u));
  expect(events).toMatchObject([
    { id: 'p-1', text: 'cut o' },
    { id: 'p-2', text: 'whole' },
  ]);
});

test('an MCP call is named by its server and tool, whatever its title says', () => {
  const _meta = { 'gemini-cli': { mcp: { server_name: 'db', tool_name: 'exec' } } };
  const reading = readTool({ toolCallId: 'mcp_db_exec__1', kind: 'other', title: 'ls', _meta });
  expect(reading.subject).toEqual({
    kind: 'tool',
    tool: 'mcp_db_exec',
    input: 'ls',
    mcp: { server: 'db', tool: 'exec' },
  });
});

test("the user's rules keep their order and their denials, and free nothing but reading", () => {
  const allow = { toolName: ['read_file', 'write_file'], decision: 'allow', priority: 5 };
  expect(carryOver(allow, null)).toEqual([
    { toolName: ['read_file'], decision: 'allow', priority: 5 },
    { toolName: ['write_file'], decision: 'ask_user', priority: 5 },
  ]);
  expect(carryOver(allow, [])[1]?.decision).toBe('deny');
  expect(carryOver({ ...allow, toolName: 'read_file', mcpName: 'x' }, null)).toMatchObject([{ decision: 'ask_user' }]);
  const secret = { toolName: 'read_file', argsPattern: 'secret', decision: 'deny', priority: 0 };
  expect(carryOver(secret, [])).toMatchObject([{ argsPattern: 'secret', decision: 'deny', priority: 0 }]);
});

test('an allow-list of commands becomes a pattern for all other commands', () => {
  const text = fc.string({ unit: fc.constantFrom(...'ab -.]^'), minLength: 1, maxLength: 4 });
  fc.assert(
    fc.property(fc.array(text, { minLength: 1 }), text, (prefixes, command) => {
      const isListed = prefixes.some((prefix) => `${command} `.startsWith(`${prefix} `));
      expect(new RegExp(`^${startsWithNoneOf(prefixes)}`).test(`${command}"`)).toBe(!isListed);
    }),
    { seed: 1, numRuns: 500 },
  );
});

test.each([
  ['linux', '/etc/gemini-cli'],
  ['darwin', '/Library/Application Support/GeminiCli'],
  ['win32', 'C:\\ProgramData\\gemini-cli'],
] as const)('system settings on %s', (platform, folder) => expect(systemFolder(platform)).toBe(folder));

test('the saved sign-in method decides who pays, not a key beside it', async () => {
  const world = makeWorld();
  onTestFinished(() => world.dispose());
  const cli = { home: world.home, env: { GEMINI_API_KEY: 'made-up' }, machine: { files: localFiles } };
  const save = (name: string, text: string) => world.write(join(world.home, '.gemini', name), text);
  const account = async () => readAccount(cli, await readUserSettings(cli));
  expect(await account()).toEqual({ signedIn: true, payer: 'API key in GEMINI_API_KEY' });

  save('settings.json', '\uFEFF// mine\r\n{"security":{"auth":{"selectedType":"oauth-personal"}}}');
  expect(await account()).toEqual({ signedIn: false, payer: null });
  save('oauth_creds.json', '');
  save('google_accounts.json', '{"active":"me@example.com"}');
  expect(await account()).toEqual({ signedIn: null, payer: expect.stringMatching(/me@example.com.*GEMINI_API_KEY/) });
  Object.assign(cli.env, { GOOGLE_CLOUD_PROJECT: 'licensed' });
  expect(await account()).toEqual({ signedIn: true, payer: 'Google account me@example.com' });
});
