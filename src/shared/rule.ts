import { z } from 'zod';
import { describePlace, TargetName } from './target.ts';

const Text = z.string().trim().min(1).max(10_000);
const Folder = z.string().min(1).max(4096);

export const RuleMatch = z.discriminatedUnion('kind', [
  z.strictObject({ kind: z.literal('exact'), command: Text }),
  z.strictObject({
    kind: z.literal('prefix'),
    prefix: Text,
    /** Covers the command only with options that are known just to read, and with paths inside the run's folder. */
    readOnly: z.boolean().optional(),
  }),
  z.strictObject({ kind: z.literal('edits'), folder: Folder }),
]);
export type RuleMatch = z.infer<typeof RuleMatch>;

export const RuleScope = z.discriminatedUnion('kind', [
  z.strictObject({ kind: z.literal('run'), runId: z.int().positive() }),
  z.strictObject({ kind: z.literal('project'), folder: Folder, target: TargetName.optional() }),
  z.strictObject({ kind: z.literal('everywhere') }),
]);
export type RuleScope = z.infer<typeof RuleScope>;

export const RuleDraft = z.strictObject({
  effect: z.enum(['allow', 'deny']),
  label: z.string().max(200).optional(),
  match: RuleMatch,
  scope: RuleScope,
  /** Epoch ms. */
  expiresAt: z.number().nullable(),
});
export type RuleDraft = z.infer<typeof RuleDraft>;

export interface Rule extends RuleDraft {
  id: number;
  createdAt: number;
  hits: number;
  lastHitAt: number | null;
}

export function describeMatch(match: RuleMatch): string {
  if (match.kind === 'exact') return `exactly “${match.command}”`;
  if (match.kind === 'edits') return `edits under ${match.folder}`;
  return match.readOnly
    ? `reading the run's folder with “${match.prefix}”`
    : `commands starting with “${match.prefix}”`;
}

function describeScope(scope: RuleScope): string {
  if (scope.kind === 'run') return `in run ${scope.runId}`;
  return scope.kind === 'project' ? `in ${describePlace({ cwd: scope.folder, target: scope.target })}` : 'everywhere';
}

/** What the rule does, whatever its label says. */
export function describeRule({ effect, match, scope }: RuleDraft): string {
  return `${effect === 'allow' ? 'Allow' : 'Deny'} ${describeMatch(match)} ${describeScope(scope)}`;
}
