import fc from 'fast-check';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { api } from './api/index.ts';
import { byKey, parseOrExplain } from './explain-input.ts';
import { messageOf } from './failure.ts';
import { RunRequest } from './run.ts';

const TASK = { provider: 'codex', prompt: 'Hello', cwd: '/code' };

function refusal(parse: () => unknown): string {
  try {
    parse();
    return '';
  } catch (error) {
    return messageOf(error);
  }
}

test.each([
  [{ cwd: undefined }, 'The folder is missing.'],
  [
    { timeoutSec: -1, maxAttempts: 1.5 },
    'The time limit must be at least 0. The number of attempts must be a whole number.',
  ],
  [{ timeoutSec: Number.NaN }, 'The time limit must be a number.'],
  [{ prompt: ' ' }, 'The prompt is empty. Say what the agent should do.'],
  [{ base: '-x' }, 'The base is not valid. Give a branch, a tag or a commit.'],
  [{ attachments: [''] }, 'The attachment is empty.'],
  [{ sandbox: 'all' }, expect.stringMatching(/^The sandbox must be "read-only", .* or "none"\.$/)],
  [{ colour: 'red' }, 'The request cannot have "colour".'],
])('%j is refused in words', (change, words) => {
  expect(refusal(() => parseOrExplain(RunRequest, { ...TASK, ...change }))).toEqual(words);
});

test('a program is told the key that it wrote', () => {
  expect(refusal(() => parseOrExplain(RunRequest, { ...TASK, cwd: 1 }, byKey('The call')))).toBe('cwd must be text.');
});

test('no method refuses in the words of the schema library', () => {
  const JARGON = /\bcwd\b|Invalid|expected|received|Unrecognized|Too (big|small)|undefined|✖/;
  const value = fc.constantFrom<unknown>(
    undefined,
    null,
    '',
    '-',
    -1,
    0.5,
    1e30,
    true,
    [],
    [1],
    {},
    'x'.repeat(20_000),
  );
  for (const { input } of Object.values(api)) {
    const keys = input instanceof z.ZodObject ? Object.keys(input.shape) : [];
    const inputs = fc.oneof(value, fc.record(Object.fromEntries(keys.map((key) => [key, value]))));
    fc.assert(
      fc.property(inputs, (given) => void expect(refusal(() => parseOrExplain(input, given))).not.toMatch(JARGON)),
      { numRuns: 15 },
    );
  }
});

test('a schema error that nothing caught is one sentence', () => {
  const reply = z.object({ thread: z.object({ id: z.string() }) });
  expect(refusal(() => reply.parse({ thread: {} }))).toBe(
    'Belay cannot read the “thread.id” in what it was given. The program that wrote it may be newer than Belay.',
  );
});
