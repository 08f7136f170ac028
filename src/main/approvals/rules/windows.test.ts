import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { makeWorld } from '../../../../test/support/world.ts';
import type { ApprovalRequest, Shell } from '../../../shared/approval.ts';
import type { RuleDraft, RuleMatch } from '../../../shared/rule.ts';
import type { RuleContext } from './context.ts';
import { judge } from './match.ts';
import { offersFor } from './offers.ts';
import { literally } from './reading/hidden-files.ts';

const world = makeWorld();
afterAll(() => world.dispose());
const { project, home, dataFolder } = world;
for (const name of ['src/a.ts', 'src/é 1.ts', 'keys/.env', '.git/config', 'tools/cat.cmd', 'linked/a.ts'])
  world.write(join(project, name), '');
world.write(join(world.outside, 'secret'), '');
// Wine makes no links.
const HAS_LINKS = process.platform !== 'win32';
if (HAS_LINKS) symlinkSync(join(world.outside, 'secret'), join(project, 'linked', 'leak'));

const context: RuleContext = {
  ...{ runId: 1, cwd: project, dataFolder, home, now: 1000, allowReading: true },
  platform: 'win32',
  env: { PROGRAMDATA: world.outside, PROGRAMFILES: world.outside },
  hiddenByClis: [`${literally(project)}/**/.env`],
};
const request = (command: string, shell?: Shell): ApprovalRequest => {
  return { kind: 'command', command, shell, cwd: project, outsideSandbox: true, editable: false };
};
const rule = (effect: RuleDraft['effect'], match: RuleMatch): RuleDraft => {
  return { effect, match, scope: { kind: 'everywhere' }, expiresAt: null };
};
const verdict = (command: string, shell?: Shell, ...rules: RuleDraft[]) =>
  judge(rules, request(command, shell), context).verdict;

describe('PowerShell', () => {
  test.each([
    "Get-Content '.\\src\\é 1.ts' -TotalCount 20",
    'type src\\a.ts; dir\nPWD',
    'get-content -Raw -LiteralPath "src/a.ts" 2>$null | Select-Object -Skip 10 -First 5',
    'Get-ChildItem -Recurse -Filter *.ts | Select-Object Name, Length | Format-Table -AutoSize',
    "Select-String -Path src\\*.ts,src\\a.ts -Pattern 'env:|\\.\\.$' -Context 2,2",
    "Get-ChildItem src -Recurse -File | Select-String 'TODO'",
    'rg -n "a|b" src\\a.ts 2>&1 | Measure-Object -Line',
    "cd src && Test-Path a.ts || Write-Output 'none here'",
    "git log --oneline -5 --format='%h %s' -- src\\a.ts",
  ])('%j only reads', (text) => expect(verdict(text, 'powershell')).toBe('allow'));

  test.each([
    ...['..\\x', 'env:KEY', 'HKCU:\\x', '~\\x', 'C:x', '\\\\server\\x', '$HOME', '"$HOME"', '(x)', 'src\\a.ts,..\\x'],
    ...['keys\\.env', 'keys\\.env.', 'keys\\.ENV::$DATA', 'keys\\*', 'keys\\.en[v]', '*\\..\\..\\*', "'keys\\`.env'"],
    ...[
      '-Pa ..\\x',
      '-Path:..\\x',
      "'-Raw' src\\a.ts",
      'src\\a.ts > x',
      'src\\a.ts -OutVariable x',
      '\u2018..\\x\u2019',
    ],
    ...['src\\a.ts; Remove-Item x', 'src\\a.ts | Set-Content x', 'src\\a.ts | ForEach-Object Delete', 'src\\a.ts &'],
    ...(HAS_LINKS ? ['linked\\leak', 'linked\\*'] : []),
  ])('Get-Content %s asks', (rest) => expect(verdict(`Get-Content ${rest}`, 'powershell')).toBe('ask'));

  test.each([
    'echo ..\\x | Get-ChildItem',
    'Get-ChildItem -Filter ..\\*',
    'Get-ChildItem -Recurse | Select-String KEY',
    'Get-ChildItem keys\\none -Recurse | Sort-Object | Select-String KEY',
    'Select-String -Pattern KEY ..\\x',
    'cd ..; dir',
    'cd env:; dir',
    'cd keys; cat .env',
    'pushd ..; dir',
    `rg 'a" --pre "x' src`,
    'sort.exe src\\a.ts /O x',
    'head src\\a.ts',
    'cmd /c "type ..\\x"',
    ...(HAS_LINKS ? ['dir linked | sls x'] : []),
  ])('%j asks', (text) => expect(verdict(text, 'powershell')).toBe('ask'));

  test("a rule covers quoted words and lists, but not what a batch file's cmd.exe would act on", () => {
    const tests = rule('allow', { kind: 'prefix', prefix: 'npm test' });
    const under = (text: string) => verdict(text, 'powershell', tests);
    expect(under("cd src; npm test -- 'é (1).ts' 2>&1 | Select-Object -Last 20")).toBe('allow');
    expect(under('powershell -Command "npm test"')).toBe('allow');
    for (const rest of ["'a&x'", "'%PATH% x'", `'a" & "x'`, '; x', '--% x'])
      expect(under(`npm test ${rest}`)).toBe('ask');
    expect(offersFor([], request("npm test 'a b'", 'powershell'), context)).toEqual([
      [{ kind: 'exact', command: "npm test 'a b'" }],
      [tests.match],
    ]);
  });

  test('a file that a rule denies to one reader is closed to the others', () => {
    const denial = rule('deny', { kind: 'prefix', prefix: 'Get-Content src\\a.ts' });
    expect(verdict('Get-Content src\\a.ts', 'powershell', denial)).toBe('deny');
    expect(verdict('sls x src/a.ts', 'powershell', denial)).toBe('ask');
  });
});

test('Git Bash is read as bash', () => {
  const tests = rule('allow', { kind: 'prefix', prefix: './gradlew.bat test' });
  const under = (rest: string) => verdict(`./gradlew.bat test ${rest}`, 'bash', tests);
  expect([under("'a b'"), under("'a&x'")]).toEqual(['allow', 'ask']);
  expect(verdict("cd src && grep -n 'a|b' 'é 1.ts' | head -5", 'bash')).toBe('allow');
  for (const path of ['/c/x', "'..\\x'", 'keys/.env.']) expect(verdict(`cat ${path}`, 'bash')).toBe('ask');
});

test('an unknown shell may be cmd.exe, which prefers a program in the working folder', () => {
  expect(verdict('cat src/a.ts')).toBe('allow');
  expect(verdict('cat src\\a.ts')).toBe('ask');
  expect(judge([], { ...request('cat x'), cwd: join(project, 'tools') } as ApprovalRequest, context).verdict).toBe(
    'ask',
  );
});
