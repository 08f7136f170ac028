import { z } from 'zod';
import { Access, ASK_FIRST } from './access.ts';
import { ProjectSettings } from './project.ts';
import { RemoteSettings } from './remote.ts';
import { Targets } from './target.ts';

/** A new provider is not added here: that would break the settings of a user who already has an agent of its name. */
const RESERVED_IDS = ['codex', 'claude', 'antigravity', 'gemini', 'opencode'];

const AcpAgent = z.strictObject({
  label: z.string().min(1).optional(),
  command: z.string().min(1),
  args: z.array(z.string()).default([]),
  /** Names of variables that this agent alone receives. A trailing `*` matches a prefix. */
  passEnv: z.array(z.string()).default([]),
  /** The id of the method with which it signs in by itself, whenever it says that it must. */
  authMethod: z.string().min(1).optional(),
});
export type AcpAgent = z.infer<typeof AcpAgent>;

export const FullPath = z
  .string()
  .regex(/^(?:\/|~(?:$|[\\/])|[a-z]:[\\/]|\\\\)/i, 'Give an absolute path, or one that starts with ~/');

export const MaxRuns = z.number().int().min(1).max(50);

export const Settings = z.strictObject({
  maxRuns: MaxRuns.default(5),
  maxDepth: z.number().int().min(0).max(10).default(3),
  timeoutSec: z.number().min(0).max(2_000_000).default(3600),
  graceSec: z.number().min(0).max(600).default(15),
  /** The token budget of a run that names none; 0 for no limit. */
  maxTokens: z.number().int().min(0).default(0),
  ceiling: Access.default(ASK_FIRST),
  /** By MCP client name. */
  clientCeilings: z.record(z.string(), Access).default({}),
  /** By folder on this computer. */
  projects: z
    .record(z.string(), ProjectSettings)
    .superRefine((projects, context) => {
      for (const folder of Object.keys(projects)) {
        const message = FullPath.safeParse(folder).error?.issues[0]?.message;
        if (message) context.addIssue({ code: 'custom', path: [folder], message });
      }
    })
    .default({}),
  /** The command that "Open in editor" starts. Empty for the first well-known editor that is installed. */
  editor: z.array(z.string().min(1)).default([]),
  trustedFolders: z.array(z.string()).default([]),
  /** Commands that only read inside a run's folders pass with no card. */
  allowReading: z.boolean().default(true),
  terminalApprovals: z.boolean().default(false),
  /** The providers whose conversations in the user's own terminals are watched. */
  watch: z.array(z.string()).default([]),
  allowRulesWhenWatching: z.boolean().default(false),
  passEnv: z.array(z.string()).default([]),
  /** By provider id: the executable to use in place of the one on PATH. */
  providerPaths: z.record(z.string(), z.string().min(1)).default({}),
  /** By provider id. */
  acpAgents: z
    .record(z.string(), AcpAgent)
    .refine(
      (agents) => Object.keys(agents).every((id) => /^[a-z][a-z0-9-]*$/.test(id) && !RESERVED_IDS.includes(id)),
      `An id is lower-case letters, digits and "-", and none of: ${RESERVED_IDS.join(', ')}`,
    )
    .default({}),
  targets: Targets.default({}),
  /** History neither reads nor keeps conversations that began in these folders or under them. */
  historyExcludedFolders: z.array(FullPath).default([]),
  /** History forgets a conversation this long after it was last active; 0 for never. */
  historyRetentionDays: z.number().int().min(0).max(36_500).default(0),
  /** By MCP client name, or `*` for all: folders whose history it may read besides its own. `*` means every folder. */
  historyAccess: z.record(z.string(), z.array(z.literal('*').or(FullPath))).default({}),
  notifications: z.boolean().default(true),
  /** A program and its arguments. It gets each notification as JSON on stdin. */
  notifyCommand: z.array(z.string()).default([]),
  /** Without it, no TCP port is open. */
  remote: RemoteSettings.optional(),
  startAtLogin: z.boolean().default(false),
  /** Writes what passes between runs and their CLIs to `logs/trace.log`. */
  traceProtocol: z.boolean().default(false),
  theme: z.enum(['system', 'light', 'dark']).default('system'),
});
export type Settings = z.infer<typeof Settings>;

export interface SettingsState {
  path: string;
  /** While the file is broken these are the last good values, or the defaults. */
  values: Settings;
  /** What is wrong with the file. No run starts until it is mended. */
  problem: string | null;
  /** Entries that are well formed and have no effect, such as a trusted folder that does not exist. */
  warnings: string[];
}
