import type { Access } from '../../../shared/access.ts';

/** A Codex permission profile, and when Codex asks. */
export interface Policy {
  permissions: string;
  approvalPolicy: 'untrusted' | 'on-request' | 'never';
}

export type Config = Record<string, unknown>;

export const HIDING_PROFILE = 'belay-read-only';

/** A read-only run may still ask, and is always refused: under `never` its attempts would leave no trace. */
export function policyFor({ sandbox, approvals }: Access): Policy {
  if (sandbox === 'read-only') return { permissions: ':read-only', approvalPolicy: 'on-request' };
  const permissions = sandbox === 'workspace-write' ? ':workspace' : ':danger-full-access';
  if (approvals === 'ask') return { permissions, approvalPolicy: 'untrusted' };
  return { permissions, approvalPolicy: sandbox === 'workspace-write' ? 'on-request' : 'never' };
}

/**
 * Codex runs a command that matches a saved allow rule outside the sandbox, even a read-only one, unless the
 * profile hides some file from it. So where there are rules, this one hides a file of no importance.
 */
export function hidingProfile(hiddenFile: string): Config {
  return {
    [HIDING_PROFILE]: { extends: ':read-only', filesystem: { [hiddenFile]: 'deny' } },
  };
}

/** Overrides for the settings, at any depth, by which a tool call would be approved without a person. */
export function withoutStandingApprovals(layers: Config[]): Config {
  const overrides: Config = {};
  for (const key of new Set(layers.flatMap(Object.keys))) {
    // Belay's own server holds each run that it starts to the access of its parent.
    if (key === 'belay') continue;
    const values = layers.map((layer) => layer[key]).filter((value) => value !== undefined);
    const nested = withoutStandingApprovals(values.filter(isTable));
    if (Object.keys(nested).length > 0) overrides[key] = nested;
    else if (key.endsWith('approval_mode') && values[0] === 'approve') overrides[key] = 'auto';
    else if (key === 'approvals_reviewer') overrides[key] = 'user';
  }
  return overrides;
}

function isTable(value: unknown): value is Config {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}
