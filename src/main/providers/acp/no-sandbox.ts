import type { Access } from '../../../shared/access.ts';
import type { RunOptions } from '../../../shared/run.ts';

/** `refuseAccess` for an agent that asks, but has no sandbox that Belay can turn on. */
export function refuseWithoutSandbox(label: string, { sandbox, approvals }: Access): string | null {
  if (sandbox !== 'workspace-write' || approvals !== 'auto') return null;
  return `${label} has no sandbox that Belay can turn on, so it cannot work unasked and stay in its folder. Use approvals "ask".`;
}

/** Whether the run is safe only if the agent asks before each change. */
export function dependsOnAsking({ access, plan }: RunOptions): boolean {
  return plan || access.sandbox !== 'danger-full-access' || access.approvals !== 'auto';
}
