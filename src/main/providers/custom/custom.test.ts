import { expect, test } from 'vitest';
import { findByCommand } from './catalogue.ts';
import { mayHaveWritten } from './unasked-writes.ts';

test.each([
  ['C:\\npm\\kilo.CMD', ['acp'], 'Kilo'],
  ['npx', ['-y', '@qwen-code/qwen-code@latest', '--acp'], 'qwen-code'],
  ['my-agent', ['--model', 'qwen'], undefined],
])('%s %j is %s', (command, args, name) => expect(findByCommand({ command, args })?.agentName).toBe(name));

test.each(['ls -la | wc -l', 'grep "a > b" x 2>/dev/null', 'cd a && git -C b log 2>&1', 'node --version'])(
  '%s only reads',
  (command) => expect(mayHaveWritten(command, 'linux')).toBe(false),
);

test.each(['echo a >b', 'ls; rm a', 'sed -i s/a/b/ c', 'git commit -m x', 'cat $(touch a)', 'npm install'])(
  '%s may have written',
  (command) => expect(mayHaveWritten(command, 'linux')).toBe(true),
);
