import { z } from 'zod';

export const Sandbox = z.enum(['read-only', 'workspace-write', 'danger-full-access']);
export type Sandbox = z.infer<typeof Sandbox>;

export const ApprovalMode = z.enum(['ask', 'auto']);
export type ApprovalMode = z.infer<typeof ApprovalMode>;

/** `approvals` means nothing under `read-only`, where it is always `ask`. */
export const Access = z.strictObject({ sandbox: Sandbox, approvals: ApprovalMode });
export type Access = z.infer<typeof Access>;

export const READ_ONLY: Access = { sandbox: 'read-only', approvals: 'ask' };
export const ASK_FIRST: Access = { sandbox: 'workspace-write', approvals: 'ask' };
export const SANDBOXED: Access = { sandbox: 'workspace-write', approvals: 'auto' };

export const ACCESS_LEVELS: readonly Access[] = [
  READ_ONLY,
  ASK_FIRST,
  SANDBOXED,
  { sandbox: 'danger-full-access', approvals: 'ask' },
  { sandbox: 'danger-full-access', approvals: 'auto' },
];

/** Whether the agent changes the project unasked, held by a sandbox. */
export function isSandboxed({ sandbox, approvals }: Access): boolean {
  return sandbox === 'workspace-write' && approvals === 'auto';
}

/** Access is a partial order: working unasked and working without a sandbox are separate ways to be wider. */
export function isWithin(access: Access, limit: Access): boolean {
  if (access.sandbox === 'read-only') return true;
  const reachesFurther = Sandbox.options.indexOf(access.sandbox) > Sandbox.options.indexOf(limit.sandbox);
  return !reachesFurther && (access.approvals === 'ask' || limit.approvals === 'auto');
}

export function isSameAccess(a: Access, b: Access): boolean {
  return isWithin(a, b) && isWithin(b, a);
}

/** The widest level that is within all of these. */
export function narrowest(limits: Access[]): Access {
  return ACCESS_LEVELS.findLast((level) => limits.every((limit) => isWithin(level, limit))) ?? READ_ONLY;
}

export function describeAccess({ sandbox, approvals }: Access): string {
  if (sandbox === 'read-only') return 'read-only';
  if (sandbox === 'workspace-write') return approvals === 'ask' ? 'asks before writing' : 'works unasked in a sandbox';
  return approvals === 'ask' ? 'no sandbox, asks first' : 'no sandbox, never asks';
}
