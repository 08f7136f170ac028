import { expect, test } from 'vitest';
import { browserVariables, shellCommand } from './commands.ts';
import { windowsPtyOf } from './windows-pty.ts';

test.each([
  ['linux', { SHELL: '/bin/fish' }, '/bin/fish', []],
  ['linux', {}, '/bin/sh', []],
  ['darwin', {}, '/bin/zsh', ['-l']],
  ['win32', { SHELL: '/usr/bin/bash' }, 'powershell.exe', ['-NoLogo']],
] as const)('the shell on %s with %o is %s', (platform, env, command, args) => {
  expect(shellCommand(env, platform)).toMatchObject({ command, args });
});

test("a shell keeps the user's variables and loses those of Belay's own start", () => {
  const base = { MY_TOKEN: 'x', ELECTRON_RUN_AS_NODE: '1', BELAY_BACKGROUND: '1', TMUX: 'a', COLUMNS: '9' };
  expect(shellCommand(base, 'linux').env).toEqual({ MY_TOKEN: 'x' });
});

test.each(['darwin', 'win32'] as const)('on %s the system starts the browser, so nothing is set', (platform) => {
  expect(browserVariables({}, '/nowhere', platform)).toEqual({});
});

test("xterm is told Windows' build, and nothing elsewhere", () => {
  expect(windowsPtyOf('win32', '10.0.22631')).toEqual({ backend: 'conpty', buildNumber: 22631 });
  expect(windowsPtyOf('darwin', '24.1.0')).toBeUndefined();
});
