import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Heartbeat, isPlanning } from './heartbeat.ts';
import { fillTemplate } from './prompt.ts';

test('a template takes own values by path, and leaves what they hold as text', () => {
  const data = { a: { n: 0, list: [1], none: undefined } };
  expect(fillTemplate('{{ a.n }}|{{a.list}}|{{a.none}}|{{a.x.y}}|{{a.constructor}}', data)).toBe('0|[1]|||');
  const texts = fc.oneof(fc.string(), fc.constantFrom('{{text}}', '$&'));
  fc.assert(fc.property(texts, (text) => fillTemplate('<{{text}}>', { text }) === `<${text}>`));
});

test('planning lasts until the plan is accepted in Paperclip', () => {
  const plans = (context: object) => isPlanning(Heartbeat.parse(context));
  const planning = { paperclipWake: { issue: { workMode: 'planning' } } };
  const answered = (interactionStatus: string) => ({ interactionKind: 'request_confirmation', interactionStatus });
  expect(plans({ ...planning, taskId: 7, paperclipIssue: null })).toBe(true);
  expect(plans({ ...planning, ...answered('rejected') })).toBe(true);
  expect(plans({ ...planning, ...answered('accepted') })).toBe(false);
  expect(plans({ ...planning, conversationMode: true })).toBe(false);
  expect(plans({})).toBe(false);
});
