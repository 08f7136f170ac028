import { expect, test } from 'vitest';
import { ACCESS_LEVELS, isWithin } from './access.ts';

test('working unasked and working without a sandbox each need their own permission', () => {
  const table = ACCESS_LEVELS.map((limit) =>
    ACCESS_LEVELS.map((access) => (isWithin(access, limit) ? 'y' : '.')).join(''),
  );
  expect(table).toEqual(['y....', 'yy...', 'yyy..', 'yy.y.', 'yyyyy']);
});
