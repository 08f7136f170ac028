import { expect, test } from 'vitest';
import { MaxRuns, Settings } from '../../shared/settings.ts';
import { readNumber } from './read-number.ts';

const timeout = Settings.shape.timeoutSec.unwrap();

test('a number within the range is read', () => {
  expect([readNumber('50', MaxRuns), readNumber('0', timeout), readNumber('1.5', timeout)]).toEqual([50, 0, 1.5]);
});

test.each(['0', '51', '2.5', '0x10', 'five'])('%s is refused with the range', (text) => {
  expect(() => readNumber(text, MaxRuns)).toThrow('a whole number from 1 to 50');
});

test('an empty box does not turn a limit off', () => {
  expect(() => readNumber('', timeout)).toThrow('a number from 0 to 2000000');
});
