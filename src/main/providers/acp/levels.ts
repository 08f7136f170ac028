import { type Access, isSandboxed } from '../../../shared/access.ts';
import type { RunOptions } from '../../../shared/run.ts';
import { whyNoSandbox } from '../../approvals/confinement/sandbox.ts';

export function isUnrestricted({ sandbox, approvals }: Access): boolean {
  return sandbox === 'danger-full-access' && approvals === 'auto';
}

/** Whether the run is safe only if the agent asks before each change. */
export function dependsOnAsking({ access, plan }: Pick<RunOptions, 'access' | 'plan'>): boolean {
  return plan || !isUnrestricted(access);
}

/** `refuseAccess` for an agent whose commands run in Belay's own sandbox. */
export function refuseWithoutSandbox(access: Access, platform: NodeJS.Platform = process.platform): string | null {
  const why = isSandboxed(access) ? whyNoSandbox({ platform }) : null;
  return why && `${why} Use approvals "ask".`;
}
