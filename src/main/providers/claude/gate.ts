import { type Access, isSandboxed } from '../../../shared/access.ts';
import { isInside } from '../../machines/paths/folders.ts';
import type { ToolUse } from './protocol.ts';
import { describeTool } from './tool-events.ts';

/** Tools that change nothing themselves. A tool that Belay has never heard of counts as one that does. */
const HARMLESS = new Set([
  ...['Read', 'Glob', 'Grep', 'WebSearch', 'WebFetch', 'ToolSearch', 'Skill', 'AskUserQuestion', 'EnterPlanMode'],
  ...['TodoWrite', 'TaskCreate', 'TaskGet', 'TaskList', 'TaskUpdate', 'TaskOutput', 'TaskStop'],
  ...['ListAgents', 'ReportFindings', 'ListMcpResourcesTool', 'ReadMcpResourceTool'],
]);

export interface Situation {
  access: Access;
  /** Whether the run still has to get a plan approved. */
  planning: boolean;
  /** Where the CLI keeps its plans, while it is making one. */
  plansFolder: string | null;
  /** Where an edit would land, with links resolved, if that is known. */
  target: string | null;
  /** Whether it is an edit that the run's boundary allows, or a command that will run in the run's sandbox. */
  staysInside: boolean;
  /** Whether it reads credentials or Belay's data. */
  readsHidden: boolean;
}

/** `pass` leaves a call to the CLI's own checks, which may still ask. `confined` needs no card from either. */
export type Verdict = 'pass' | 'confined' | 'ask' | { deny: string };

export function judge(tool: ToolUse, situation: Situation): Verdict {
  const { access, planning, plansFolder, target, staysInside, readsHidden } = situation;
  const readOnly = access.sandbox === 'read-only';
  const unlimited = access.sandbox === 'danger-full-access' && access.approvals === 'auto';
  if (readsHidden && !unlimited) return readOnly ? { deny: 'That folder is hidden from this run.' } : 'ask';
  // A sub-agent's own calls come here too, but one with `isolation` is given a worktree first.
  if (HARMLESS.has(tool.name) || (describeTool(tool).kind === 'agent' && !tool.input.isolation)) return 'pass';
  if (staysInside && tool.name === 'Bash') return 'confined';
  if (readOnly) return { deny: 'This run is read-only.' };
  if (tool.name === 'ExitPlanMode') return 'ask';
  if (plansFolder && target?.endsWith('.md') && isInside(target, plansFolder)) return 'pass';
  if (planning) return { deny: 'Nothing may change until a plan is approved. Look around, then use ExitPlanMode.' };
  if (unlimited) return 'pass';
  return isSandboxed(access) && staysInside ? 'confined' : 'ask';
}

/** Whether one of the CLI's `ask` rules may cover a command. It errs towards yes: each fixed piece need only occur. */
export function mayMatchAskRule(rules: string[], { name }: ToolUse, command: string): boolean {
  const text = command.replace(/\s+/g, ' ');
  return rules.some((rule) => {
    const [, tool, pattern = ''] = /^([^(]*)(?:\((.*)\))?$/s.exec(rule) ?? [];
    return tool === name && pattern.split(/:?\*/).every((piece) => text.includes(piece.trim()));
  });
}
