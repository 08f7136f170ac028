import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { splitPowerShell } from '../../src/main/approvals/rules/powershell.ts';
import { findOnPath } from '../../src/main/machines/process/lookup.ts';
import { useWorld } from '../support/host.ts';

/** For each text, the words of its commands as PowerShell's own parser has them. It runs none of them. */
const PARSE = `using namespace System.Management.Automation.Language
function Words($node) {
  if ($node -is [ArrayLiteralAst]) { ($node.Elements | ForEach-Object { Words $_ }) -join ',' }
  elseif ($node -is [StringConstantExpressionAst]) { $node.Value }
  elseif ($node -is [ConstantExpressionAst] -or $node -is [CommandParameterAst]) { $node.Extent.Text }
  else { '<' + $node.GetType().Name + '>' }
}
$answers = foreach ($text in Get-Content -Raw texts.json | ConvertFrom-Json) {
  $errors = $null
  $tree = [Parser]::ParseInput($text, [ref]$null, [ref]$errors)
  $commands = $tree.FindAll({ $args[0] -is [CommandAst] -or $args[0] -is [CommandExpressionAst] }, $true)
  if ($errors) { 'error' }
  else { ($commands | ForEach-Object { ($_.CommandElements | ForEach-Object { Words $_ }) -join '\u00a6' }) -join '\u00b6' }
}
ConvertTo-Json @($answers) | Set-Content answers.json`;

const PIECES = [
  ...[
    'a',
    'é',
    '.\\a',
    '..',
    '1',
    '1kb',
    '0x1',
    '*.ts',
    '-n',
    '--x',
    '--x=',
    '-Path',
    '-',
    '--',
    '=',
    ':',
    '+',
    '~',
    '.',
  ],
  ...["'a b'", '"a b"', "'a|b'", '"a;b"', "''", `'"'`, `"'"`, "'$a'", '"$a"', "'", '"', '\u2019', '\u201d', '\u2013'],
  ...[
    ' ',
    ' ',
    ' ',
    ' ',
    ' ',
    ',',
    '; git',
    ' | gc',
    ' && rg',
    '\nls',
    '2>&1',
    '2>$null',
    '>',
    '&',
    '#',
    '`',
    '(a)',
    '@',
  ],
];

test('whatever Belay takes apart, PowerShell takes apart the same way', async () => {
  const world = useWorld();
  const text = fc
    .tuple(
      fc.constantFrom('git ', 'gc ', 'npm ', '.\\x.ps1 ', 'git'),
      fc.array(fc.constantFrom(...PIECES), { maxLength: 7 }),
    )
    .map(([start, rest]) => start + rest.join(''));
  const read = [...new Set(fc.sample(text, 20_000))].flatMap((source) => {
    const parts = splitPowerShell(source)?.map(({ words }) => words.map(({ value }) => value).join('\u00a6'));
    return parts ? [{ source, words: parts.join('\u00b6') }] : [];
  });
  expect(read.length).toBeGreaterThan(1000);

  world.write(join(world.project, 'texts.json'), JSON.stringify(read.map(({ source }) => source)));
  const args = ['-NoProfile', '-File', world.write(join(world.project, 'parse.ps1'), PARSE)];
  const options = { cwd: world.project, env: world.env, stdio: 'ignore', windowsHide: true } as const;
  expect(await once(spawn(findOnPath('pwsh', world.env) ?? 'pwsh', args, options), 'exit')).toEqual([0, null]);
  const theirs = JSON.parse(readFileSync(join(world.project, 'answers.json'), 'utf8')) as string[];
  // PowerShell runs no part of a text with an error.
  const differing = read.map((each, index) => ({ ...each, theirs: theirs[index] }));
  expect(differing.filter(({ words, theirs }) => theirs !== words && theirs !== 'error')).toEqual([]);
});
