import { z } from 'zod';
import { type Offer, type Rule, RuleDraft, type RuleImport, RuleMatch, type Trial } from '../rule.ts';
import { TargetName } from '../target.ts';
import { returns } from './method.ts';

const Id = z.number().int();

export const rulesApi = {
  /** Newest first, expired ones included. */
  'rules.list': returns<{ rules: Rule[] }>()(z.void()),
  /** Adds a rule, or with `id` replaces one. It also answers the cards that wait. */
  'rules.save': returns<Rule>()(z.strictObject({ id: Id.optional(), draft: RuleDraft })),
  'rules.revoke': returns<void>()(z.strictObject({ id: Id })),
  /** The entries of the user's own lists in the agent CLIs. */
  'rules.importable': returns<RuleImport[]>()(z.void()),
  /** Adds all of them, or none. */
  'rules.addAll': returns<void>()(z.strictObject({ drafts: z.array(RuleDraft).max(10_000) })),
  /** What "Always allow" can offer for a card. Empty where no rule may answer it. */
  'rules.offers': returns<Offer[]>()(z.strictObject({ approvalId: Id })),
  /** Allows the card and saves the offer's rules; neither happens if the card no longer waits. */
  'rules.allowAlways': returns<Rule[]>()(
    RuleDraft.pick({ scope: true, expiresAt: true }).extend({ approvalId: Id, offer: z.array(RuleMatch).min(1) }),
  ),
  /** What would become of a command, or an edit of a path, under `ask`. Counts no hit. */
  'rules.try': returns<Trial>()(
    z.strictObject({
      kind: z.enum(['command', 'edit']),
      text: z.string(),
      cwd: z.string(),
      target: TargetName.optional(),
      runId: Id.optional(),
    }),
  ),
};
