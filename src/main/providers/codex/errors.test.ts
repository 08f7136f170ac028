import { expect, test } from 'vitest';
import { turnFailure } from './errors.ts';

test.each([
  ['{"error":{"type":"invalid_request_error","message":"No such model"}}', 'Codex: No such model.'],
  ['{"detail":"Unsupported model."}', 'Codex: Unsupported model.'],
  ['{"error":{"code":7}}', 'Codex: {"error":{"code":7}}.'],
  ['It broke', 'Codex: It broke.'],
])('the refusal %s reads as %s', (message, expected) => {
  expect(turnFailure({ message })).toEqual({ kind: 'other', message: expected });
});
