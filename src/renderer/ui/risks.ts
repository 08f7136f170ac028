import type { Access } from '../../shared/access.ts';

/** What a caller can do under this ceiling with no card for it; `undefined` where that is no more than the default. */
export function ceilingRisk({ sandbox, approvals }: Access, who: string): string | undefined {
  if (sandbox === 'danger-full-access') {
    return approvals === 'auto'
      ? `${who} can have agents run any command and change any of your files, and you are never asked.`
      : `${who} can start agents with no sandbox, so a command that you or a rule allows can reach all your files.`;
  }
  return sandbox === 'workspace-write' && approvals === 'auto'
    ? `${who} can have agents edit files and run commands in any folder that it names, without asking you.`
    : undefined;
}

export const TRUST_RISK =
  'Agents load a trusted folder’s own hooks, MCP servers and settings. These can run programs as you without asking, and whoever can change the folder decides which.';
