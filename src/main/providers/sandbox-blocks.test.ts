import { expect, test } from 'vitest';
import { findBlock, SandboxBlocks } from './sandbox-blocks.ts';

test.each([
  ["touch: cannot touch '/etc/x': Read-only file system", 'write'],
  ['/bin/bash: line 1: /etc/x: Read-only file system', 'write'],
  ['zsh:1: read-only file system: /etc/x', 'write'],
  ["Error: EROFS: read-only file system, open '/etc/x'", 'write'],
  ["OSError: [Errno 30] Read-only file system: '/etc/x'", 'write'],
  ['open /etc/x: read-only file system', 'write'],
  ['error: failed to write: Read-only file system (os error 30)', 'write'],
  ['error: could not write config file .git/config: Device or resource busy', 'write'],
  ['bwrap: setting up uid map: Permission denied', 'start'],
  ['Network access to "example.test" was blocked: domain is not on the allowlist', 'host'],
  ['src/errors.c:12: // open: Read-only file system', undefined],
  ["+  expect(text).toBe('touch: Read-only file system')", undefined],
  ['A read-only file system cannot be written.', undefined],
  ['kill: (1): Operation not permitted', undefined],
])('on Linux, %s', (line, cause) => {
  expect(findBlock(`before\r\n${line}\r\nafter`, 'linux')?.cause).toBe(cause);
});

test("knows Seatbelt's words on macOS", () => {
  expect(findBlock('touch: /etc/x: Operation not permitted', 'darwin')?.cause).toBe('write');
  expect(findBlock('sandbox-exec: sandbox_apply: Operation not permitted', 'darwin')?.cause).toBe('start');
});

test('warns once, and only of what was not done another way', () => {
  const blocks = new SandboxBlocks('linux');
  for (const command of ['make install', 'make install', 'git push'])
    blocks.ranInside(command, 'x: Read-only file system');
  blocks.ranOutside('git push');
  expect(blocks.takeWarnings()).toMatchObject([{ level: 'warning', text: expect.stringContaining('make install') }]);
  expect(blocks.takeWarnings()).toEqual([]);
});
