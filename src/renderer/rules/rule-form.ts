import type { RuleDraft, RuleMatch, RuleScope } from '../../shared/rule.ts';

const HOUR = 3_600_000;

/** A value is the ms for which a rule lasts. */
export const EXPIRIES = [
  { value: '', label: 'Never' },
  { value: String(HOUR), label: 'In an hour' },
  { value: String(24 * HOUR), label: 'In a day' },
  { value: String(7 * 24 * HOUR), label: 'In a week' },
  { value: String(30 * 24 * HOUR), label: 'In 30 days' },
];
export const KEEP_EXPIRY = 'keep';

export function expiryTime(expiry: string): number | null {
  return expiry === '' ? null : Date.now() + Number(expiry);
}

/** Holds the fields of every kind of rule, so that a look at another kind loses nothing. */
export interface RuleForm {
  effect: RuleDraft['effect'];
  kind: RuleMatch['kind'];
  command: string;
  readOnly: boolean;
  mayLeave: boolean;
  folder: string;
  /** A host or a web domain. */
  host: string;
  server: string;
  tool: string;
  scope: RuleScope['kind'];
  project: string;
  /** The project's machine. */
  target?: string;
  runId: string;
  expiry: string;
  label: string;
}

export const NEW_RULE: RuleDraft = {
  effect: 'allow',
  match: { kind: 'prefix', prefix: '' },
  scope: { kind: 'project', folder: '' },
  expiresAt: null,
};

export function formOf({ effect, match, scope, expiresAt, label = '' }: RuleDraft): RuleForm {
  return {
    effect,
    kind: match.kind,
    command: match.kind === 'exact' ? match.command : match.kind === 'prefix' ? match.prefix : '',
    readOnly: match.kind === 'prefix' && match.readOnly === true,
    mayLeave: 'mayLeave' in match && match.mayLeave === true,
    host: match.kind === 'host' ? match.host : match.kind === 'domain' ? match.domain : '',
    server: match.kind === 'mcp' ? match.server : '',
    tool: (match.kind === 'mcp' && match.tool) || '',
    folder: match.kind === 'edits' ? match.folder : '',
    scope: scope.kind,
    project: scope.kind === 'project' ? scope.folder : '',
    target: scope.kind === 'project' ? scope.target : undefined,
    runId: scope.kind === 'run' ? String(scope.runId) : '',
    expiry: expiresAt === null ? '' : KEEP_EXPIRY,
    label,
  };
}

function matchOf({ effect, kind, command, readOnly, mayLeave, folder, host, server, tool }: RuleForm): RuleMatch {
  const leaving = mayLeave && effect === 'allow' && { mayLeave };
  switch (kind) {
    case 'edits':
      return { kind, folder };
    case 'host':
      return { kind, host };
    case 'domain':
      return { kind, domain: host };
    case 'mcp':
      return { kind, server, ...(tool.trim() && { tool }) };
    case 'exact':
      return { kind, command, ...leaving };
    case 'prefix':
      return { kind, prefix: command, ...(readOnly && effect === 'allow' && { readOnly }), ...leaving };
  }
}

function scopeOf({ scope: kind, project, target, runId }: RuleForm): RuleScope {
  if (kind === 'run') return { kind, runId: Number(runId) };
  return kind === 'project' ? { kind, folder: project, ...(target && { target }) } : { kind };
}

export function draftOf(form: RuleForm, original: RuleDraft): RuleDraft {
  const label = form.label.trim();
  const expiresAt = form.expiry === KEEP_EXPIRY ? original.expiresAt : expiryTime(form.expiry);
  return {
    effect: form.effect,
    match: matchOf(form),
    scope: scopeOf(form),
    expiresAt,
    ...(label && { label }),
  };
}
