import { expect, test } from 'vitest';
import { findReferences, guessReference, readReference } from './file-reference.ts';

test('paths are found in prose, with their lines, and code and addresses are not', () => {
  const line = String.raw`Fixed src/cart.ts:12:3, README.md and C:\shop\a.rs. See https://example.com/a.html, user.name, 1.2/3.4, and/or.`;
  expect(findReferences(line).map(({ reference }) => reference)).toEqual([
    { path: 'src/cart.ts', line: 12, column: 3 },
    { path: 'README.md' },
    { path: String.raw`C:\shop\a.rs` },
  ]);
  for (const code of ['npm test a.ts', 'src/*.ts', 'f(a.ts)', 'mailto:a@b.md'])
    expect(guessReference(code)).toBeUndefined();
  expect(readReference('/my shop/Makefile#L4-L9')).toEqual({ path: '/my shop/Makefile', line: 4 });
});
