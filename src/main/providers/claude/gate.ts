import type { Access } from '../../../shared/access.ts';
import { isInside, pathStyle } from '../../machines/paths/folders.ts';
import { looseNames } from '../../machines/paths/real-paths.ts';
import type { ToolUse } from './protocol.ts';
import { describeTool } from './tool-events.ts';

/** Tools that change nothing themselves. A tool that Belay has never heard of counts as one that does. */
const HARMLESS = new Set([
  ...['Read', 'Glob', 'Grep', 'WebSearch', 'WebFetch', 'ToolSearch', 'Skill', 'AskUserQuestion', 'EnterPlanMode'],
  ...['TodoWrite', 'TaskCreate', 'TaskGet', 'TaskList', 'TaskUpdate', 'TaskOutput', 'TaskStop'],
  ...['ListAgents', 'ReportFindings', 'ListMcpResourcesTool', 'ReadMcpResourceTool'],
]);

/** What is written here later runs outside the sandbox. */
const CONFIGURATION = new Set(['.claude', '.git', '.mcp.json']);

export interface Situation {
  access: Access;
  /** The run's folder and its extra folders. */
  roots: string[];
  /** Where the CLI keeps its plans, while it is making one. */
  plansFolder: string | null;
  /** Whether the run still has to get a plan approved. */
  planning: boolean;
  /** Where an edit would land, with links resolved, if that is known. */
  target: string | null;
}

/** `pass` leaves a call to the CLI's own checks, which may still ask. */
export type Verdict = 'pass' | 'ask' | { deny: string };

export function judge(tool: ToolUse, { access, roots, plansFolder, planning, target }: Situation): Verdict {
  const { kind } = describeTool(tool);
  // A sub-agent's own calls come here too, but one with `isolation` is given a worktree first.
  if (HARMLESS.has(tool.name) || (kind === 'agent' && !tool.input.isolation)) return 'pass';
  if (access.sandbox === 'read-only') return { deny: 'This run is read-only.' };
  if (tool.name === 'ExitPlanMode') return 'ask';
  if (plansFolder && target?.endsWith('.md') && isInside(target, plansFolder)) return 'pass';
  if (planning) {
    return { deny: 'Nothing may run or change until a plan is approved. Use Read, Glob and Grep, then ExitPlanMode.' };
  }
  if (access.approvals === 'ask') return 'ask';
  if (access.sandbox === 'danger-full-access') return 'pass';
  if (tool.name === 'Bash') return leavesSandbox(tool) ? 'ask' : 'pass';
  return target && roots.some((root) => isOrdinaryFile(root, target)) ? 'pass' : 'ask';
}

/** Whether a command runs outside the sandbox, supposing that there is one. */
export function leavesSandbox({ name, input }: ToolUse): boolean {
  return name !== 'Bash' || Boolean(input.dangerouslyDisableSandbox);
}

function isOrdinaryFile(root: string, path: string): boolean {
  return (
    isInside(path, root) && !looseNames(pathStyle(root).relative(root, path)).some((name) => CONFIGURATION.has(name))
  );
}
