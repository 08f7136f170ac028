import fc from 'fast-check';
import { expect, test } from 'vitest';
import type { RuleDraft } from '../../shared/rule.ts';
import { draftOf, formOf } from './rule-form.ts';

const text = fc.string({ minLength: 1 });
const drafts = fc.record<RuleDraft>({
  effect: fc.constant('allow'),
  label: fc.constantFrom(undefined, 'tests'),
  match: fc.oneof(
    text.map((command) => ({ kind: 'exact' as const, command })),
    text.map((prefix) => ({ kind: 'prefix' as const, prefix })),
    text.map((prefix) => ({ kind: 'prefix' as const, prefix, readOnly: true })),
    text.map((folder) => ({ kind: 'edits' as const, folder })),
  ),
  scope: fc.oneof(
    fc.constant({ kind: 'everywhere' as const }),
    text.map((folder) => ({ kind: 'project' as const, folder })),
    fc.integer({ min: 1 }).map((runId) => ({ kind: 'run' as const, runId })),
  ),
  expiresAt: fc.option(fc.nat()),
});

test('a rule that is opened and saved stays as it was', () => {
  fc.assert(fc.property(drafts, (draft) => void expect(draftOf(formOf(draft), draft)).toEqual({ ...draft })));
});

test('a deny rule is never limited to reading', () => {
  const match = { kind: 'prefix', prefix: 'cat', readOnly: true } as const;
  const rule: RuleDraft = { effect: 'allow', match, scope: { kind: 'everywhere' }, expiresAt: null };
  expect(draftOf({ ...formOf(rule), effect: 'deny' }, rule).match).toEqual({ kind: 'prefix', prefix: 'cat' });
});
