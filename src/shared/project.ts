import { z } from 'zod';
import { Access } from './access.ts';

export const SCRIPT_NAMES = ['setup', 'run', 'check'] as const;
export type ScriptName = (typeof SCRIPT_NAMES)[number];

export const SCRIPT_LABELS: Record<ScriptName, string> = { setup: 'Set-up', run: 'Run', check: 'Check' };

const Script = z.string().regex(/\S/, 'Give a command, or leave this out').optional();

export const Commands = z.strictObject({ setup: Script, run: Script, check: Script });
export type Commands = z.infer<typeof Commands>;

export function isSameCommands(a: Commands, b: Commands): boolean {
  return SCRIPT_NAMES.every((name) => a[name] === b[name]);
}

/** What a run does when its quota is spent: `stop`, `wait`, or the id of a provider to move to. */
export const QuotaChoice = z.string().regex(/^[a-z][a-z0-9-]*$/, 'Give "stop", "wait" or the id of a provider');

/** An entry of the `projects` setting. */
export const ProjectSettings = z.strictObject({
  access: Access.optional(),
  ...Commands.shape,
  onQuota: QuotaChoice.optional(),
  /** With `false` the set-up runs with all the user's own access, as a private registry may need. */
  confineSetup: z.boolean().optional(),
  /** The project's `belay.json`, as a person last accepted it. The entry's own commands come first. */
  accepted: Commands.optional(),
});
export type ProjectSettings = z.infer<typeof ProjectSettings>;

/** `folder` is the one in the user's checkout for which the command was set. */
export type ProjectScripts = Partial<Record<ScriptName, { command: string; folder: string }>>;

/** Commands that a person can accept for a project, and the ignored files that its worktrees would get. */
export interface Proposal {
  /** `files` stands for a guess from lock files and scripts. */
  source: 'belay.json' | 'files';
  commands: Commands;
  files: string[];
}

export interface Readiness {
  /** The project's folder. */
  top: string;
  scripts: ProjectScripts;
  proposal: Proposal | null;
  /** Why there can be no proposal. */
  problem: string | null;
}

/** A repository or folder that agents work in. Its worktrees and checkpoints belong to it. */
export interface Project {
  id: number;
  /** The top of the user's checkout, or outside a repository the folder itself. Links are resolved. */
  folder: string;
  /** Absent for this computer. */
  target?: string;
}

/** A project, with what the person has decided for it. */
export interface ProjectDetails extends Project {
  /** Whether its own hooks, servers and settings load. */
  trusted: boolean;
  /** Its level in Settings. */
  access?: Access;
  scripts: ProjectScripts;
  /** The saved rules that were made for it or for a folder in it. */
  ruleIds: number[];
  /** The paths of its open worktrees. */
  worktrees: string[];
}
