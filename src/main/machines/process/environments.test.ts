import fc from 'fast-check';
import { expect, test } from 'vitest';
import { hostEnvironment, withCallerVariables } from './host-environment.ts';
import { launchersIn } from './shell-lookup.ts';
import { shellQuote } from './shell-quote.ts';

/** One that leaves these variables. */
const loginShell = (variables: string) => ({
  openScope: () =>
    ({
      async exec({ args }: { args: string[] }) {
        const fence = args.at(-1)?.split(' ').at(-1);
        return { code: 0, stdout: `${fence}${variables}${fence}`, stderr: '' };
      },
      kill: async () => {},
    }) as never,
});

test('on Windows, a host on demand has the variables of a new session', async () => {
  const starter = { BELAY_BACKGROUND: '1', USERNAME: 'ann', PATH: 'C:\\venv', OPENAI_API_KEY: 'of-a-project' };
  const account = () => ({ PATH: 'C:\\Windows;C:\\tools', USERNAME: 'SYSTEM', GEMINI_API_KEY: 'of-the-user' });
  expect(await hostEnvironment(starter, loginShell(''), 'win32', account)).toEqual({
    BELAY_BACKGROUND: '1',
    USERNAME: 'ann',
    GEMINI_API_KEY: 'of-the-user',
    PATH: expect.stringMatching(/^C:\\Windows;C:\\tools(?!.*venv)/),
  });
});

test("from the Dock, the login shell's PATH comes before the system's, for the host and for an IDE's runs", async () => {
  const dock = { HOME: '/Users/a', PATH: '/usr/bin:/bin:/usr/sbin:/sbin' };
  const host = await hostEnvironment(dock, loginShell('PATH=/opt/homebrew/bin:/usr/bin'), 'darwin');
  expect(host.PATH).toMatch(/^\/opt\/homebrew\/bin:\/usr\/bin:\/bin:/);
  expect(withCallerVariables(host, dock, 'darwin').PATH).toBe(host.PATH);
  expect(withCallerVariables(host, { PATH: '/venv:/usr/bin' }, 'darwin').PATH).toMatch(/^\/venv:\/usr\/bin:/);
});

test("a caller's variables win in any letter case on Windows, but not over the home", () => {
  const host = { PATH: 'C:\\host', USERPROFILE: 'C:\\ann', OPENAI_API_KEY: 'host' };
  const caller = { Path: 'C:\\venv;.', UserProfile: 'C:\\other', openai_api_key: 'caller' };
  expect(withCallerVariables(host, caller, 'win32')).toEqual({
    PATH: expect.stringMatching(/^C:\\venv;C:\\host/),
    USERPROFILE: 'C:\\ann',
    OPENAI_API_KEY: 'caller',
  });
});

test.each([
  ['++ npx -y @openai/codex@latest --yolo --version', ['npx', '-y', '@openai/codex@latest']],
  ['+ mise exec node@24 -- codex --version', ['mise', 'exec', 'node@24', '--', 'codex']],
  ['+ env CODEX_DIR=/x/codex /opt/codex -a never --version', ['env', 'CODEX_DIR=/x/codex', '/opt/codex']],
  ['+ node /opt/cli.js --yolo --version', ['node', '/opt/cli.js']],
  ['--> command codex --version', ['codex']],
  ["+ '[' --version = update ']'", undefined],
])('the trace %s', (line, launcher) => {
  expect(launchersIn(`Welcome\n${line}\n+ set +x\n`, 'codex')[0]).toEqual(launcher);
});

test('a traced path is read back whatever it holds, and no flag after it is kept', () => {
  const property = fc.property(fc.string(), fc.array(fc.string()), (folder, flags) => {
    const path = `/${folder}/codex`;
    const line = [path, ...flags.map((flag) => `-${flag}`)].map(shellQuote).join(' ');
    expect(launchersIn(`+ ${line} --version`, 'codex')).toEqual([[path]]);
  });
  fc.assert(property, { seed: 1 });
});
