import { expect, test } from 'vitest';
import { shellScript, unwrap } from './items.ts';
import { trustKeys } from './thread.ts';

const quoted = (word: string) => JSON.stringify(word);

test.each([
  'C:\\Program Files\\PowerShell\\7\\pwsh.exe',
  'C:\\WINDOWS\\System32\\WindowsPowerShell\\v1.0\\powershell.exe',
  'C:\\Program Files\\WindowsApps\\Microsoft.PowerShell_7.5.4.0_x64__8wekyb3d8bbwe\\pwsh.exe',
  'C:\\Users\\Zoë B\\AppData\\Local\\Microsoft\\WindowsApps\\pwsh.exe',
])("a command for %s is shown without the shell, the doubled backslashes or Belay's prefix", (program) => {
  const command = `${quoted(program)} -NoProfile -Command ${quoted('Out-Null; cat .\\README.md')}`;
  expect(unwrap(command)?.shell).toBe('powershell');
  expect(shellScript(command, 'Out-Null; ')).toBe('cat .\\README.md');
});

test.each([
  `${quoted('C:\\project\\pwsh.exe')} -Command ls`,
  `${quoted('C:\\Program Files\\PowerShell\\7\\pwsh.exe')} -File x.ps1 -Command ls`,
  `${quoted('C:\\Program Files\\PowerShell\\7\\pwsh.exe')} -Command ls more`,
])('%s stays whole', (command) => expect(shellScript(command)).toBe(command));

test('trust is also set under the key by which Codex saves it on Windows', () => {
  expect(trustKeys('C:\\Émile\\App', 'win32')).toEqual(['C:\\Émile\\App', 'c:\\Émile\\app']);
  expect(trustKeys('/Users/A', 'darwin')).toEqual(['/Users/A']);
});
