import { z } from 'zod';
import { type Rule, RuleDraft, type RuleMatch } from '../rule.ts';
import { TargetName } from '../target.ts';
import { returns } from './method.ts';

const Id = z.number().int();

export const rulesApi = {
  /** Newest first, expired ones included. */
  'rules.list': returns<{ rules: Rule[]; starterSetOn: boolean }>()(z.void()),
  /** Adds a rule, or with `id` replaces one. It also answers the cards that wait. */
  'rules.save': returns<Rule>()(z.strictObject({ id: Id.optional(), draft: RuleDraft })),
  'rules.revoke': returns<void>()(z.strictObject({ id: Id })),
  'rules.setStarterSet': returns<void>()(z.strictObject({ on: z.boolean() })),
  /** What "Always allow…" can offer for a card. Empty where no rule may answer it. */
  'rules.offers': returns<RuleMatch[]>()(z.strictObject({ approvalId: Id })),
  /** Allows the card and saves the rule; neither happens if the card no longer waits. */
  'rules.allowAlways': returns<Rule>()(z.strictObject({ approvalId: Id, draft: RuleDraft })),
  /** The rule that would answer a command, or an edit of a path; `null` if a person would. Counts no hit. */
  'rules.try': returns<Rule | null>()(
    z.strictObject({
      kind: z.enum(['command', 'edit']),
      text: z.string().min(1).max(100_000),
      cwd: z.string(),
      target: TargetName.optional(),
      runId: Id.optional(),
    }),
  ),
};
