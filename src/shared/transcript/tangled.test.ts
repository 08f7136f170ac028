import { expect, test } from 'vitest';
import { isTangled } from './tangled.ts';

test.each(['>', '> ', '- ', '1. > ', '*a ', '[a](', '|1|2|\n'])('a flood of %j is tangled', (piece) => {
  expect(isTangled(`Look:\n\n${piece.repeat(3000)}x`)).toBe(true);
});

test('long ordinary Markdown is not', () => {
  const section = `## A\n\n> - 1. **b** [c](d)\n\n${'-'.repeat(80)}\n\n${'| a_b | *c* |\n'.repeat(100)}\n`;
  expect(isTangled(section.repeat(50))).toBe(false);
});
