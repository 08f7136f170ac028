import { z } from 'zod';
import { describePlace, TargetName } from './target.ts';

const Text = z.string().trim().min(1).max(10_000);
const Folder = z.string().min(1).max(4096);
const Name = z.string().trim().min(1).max(255);
/** Lets the command out of the sandbox of a run that works unasked. */
const mayLeave = z.boolean().optional();

export const RuleMatch = z.discriminatedUnion('kind', [
  z.strictObject({ kind: z.literal('exact'), command: Text, mayLeave }),
  z.strictObject({
    kind: z.literal('prefix'),
    prefix: Text,
    /** Covers the command only with options that are known just to read, and with paths inside the run's folder. */
    readOnly: z.boolean().optional(),
    mayLeave,
  }),
  z.strictObject({ kind: z.literal('edits'), folder: Folder }),
  /** Without `tool`, all of the server's. */
  z.strictObject({ kind: z.literal('mcp'), server: Name, tool: Name.optional() }),
  /** Pages that an agent's own tool fetches. */
  z.strictObject({ kind: z.literal('domain'), domain: Name }),
  /** Connections of commands in a sandbox. */
  z.strictObject({ kind: z.literal('host'), host: Name }),
]);
export type RuleMatch = z.infer<typeof RuleMatch>;

/** One choice under "Always allow": a rule for each part of a request that none covers yet. */
export type Offer = RuleMatch[];

/** What would become of a request. */
export interface Trial {
  verdict: 'allow' | 'deny' | 'ask';
  reason: string;
  offers: Offer[];
}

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

/** What would become of one entry of a CLI's own lists. It has a `draft`, or else the reason why it is `skipped`. */
export interface RuleImport {
  cli: string;
  text: string;
  draft?: RuleDraft;
  skipped?: string;
}

export interface Rule extends RuleDraft {
  id: number;
  createdAt: number;
  hits: number;
  lastHitAt: number | null;
}

export function describeMatch(match: RuleMatch): string {
  const leaving = 'mayLeave' in match && match.mayLeave ? ', also outside the sandbox' : '';
  switch (match.kind) {
    case 'exact':
      return `exactly “${match.command}”${leaving}`;
    case 'prefix':
      return `${match.readOnly ? 'reading with' : 'commands starting with'} “${match.prefix}”${leaving}`;
    case 'edits':
      return `edits under ${match.folder}`;
    case 'mcp':
      return `${match.tool ? `the tool ${match.tool}` : 'every tool'} of the MCP server ${match.server}`;
    case 'domain':
      return `fetching pages from ${match.domain}`;
    case 'host':
      return `connecting to ${match.host} from the sandbox`;
  }
}

export function describeOffer(offer: Offer): string {
  return offer.map(describeMatch).join(' and ');
}

function describeScope(scope: RuleScope): string {
  if (scope.kind === 'run') return `in run ${scope.runId}`;
  return scope.kind === 'project' ? `in ${describePlace({ cwd: scope.folder, target: scope.target })}` : 'everywhere';
}

/** What the rule does, whatever its label says. */
export function describeRule({ effect, match, scope }: RuleDraft): string {
  return `${effect === 'allow' ? 'Allow' : 'Deny'} ${describeMatch(match)} ${describeScope(scope)}`;
}
