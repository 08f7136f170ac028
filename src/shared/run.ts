import { z } from 'zod';
import { type Access, ApprovalMode, Sandbox } from './access.ts';
import { AttachmentSources } from './attachment-source.ts';
import type { CallerRecord } from './caller.ts';
import type { ChangeTotals, DisplacedRef, Worktree } from './changes.ts';
import type { Check } from './check.ts';
import type { BackgroundCommand, ContextUse, ForkPoint, Todo } from './conversation.ts';
import type { Failure } from './failure.ts';
import { Identity } from './identity.ts';
import { MAX_ATTACHMENTS, type UndeliveredMessage } from './message.ts';
import { QuotaChoice } from './project.ts';
import type { RunStatus } from './run-status.ts';
import { TargetName } from './target.ts';
import type { Usage } from './usage.ts';

const MAX_PROMPT_BYTES = 2 * 1024 * 1024;
export const MAX_INSTRUCTIONS_BYTES = 512 * 1024;

export const Prompt = z
  .string()
  .refine((text) => text.trim() !== '', 'The prompt is empty. Say what the agent should do')
  .refine(
    (text) => text.length <= MAX_PROMPT_BYTES && new TextEncoder().encode(text).length <= MAX_PROMPT_BYTES,
    'The prompt is over 2 MB. Put the material in a file and name the file instead',
  );

/** Values that reach a CLI's arguments. None may read as a flag or mean something to a Windows launcher. */
const Word = z
  .string()
  .max(200)
  .regex(/^[\p{L}\p{N}][\p{L}\p{N} _.:/@+[\]-]*$/u, 'Use letters, digits and _.:/@+-, starting with a letter or digit');
const Label = z.string().trim().min(1).max(200);

// A new option is one entry in one of these three groups. It then reaches `RunOptions` by itself.

/** Options in one CLI's own terms. A provider lists those that it honours, and a hand-off leaves them behind. */
export const CliOptions = z.object({
  model: Word.optional().describe("A model id from list_providers. Default: the CLI's own."),
  effort: Word.optional().describe('Reasoning effort, such as "low", "medium" or "high".'),
  slashCommands: z.boolean().optional().describe('Let the CLI act on a leading /command in the prompt. Default off.'),
  project: Word.optional().describe('Antigravity only: the project to work in.'),
  newProject: z.boolean().optional().describe('Antigravity only: start a new project.'),
});

/** Options that mean the same to any CLI. A provider lists those that it honours, and a hand-off keeps them. */
export const TaskOptions = z.object({
  plan: z.boolean().optional().describe('Have the agent propose a plan before it changes anything.'),
  addDirs: z.array(z.string()).max(32).optional().describe('More absolute folders that the agent may use.'),
});

/** Options that Belay carries out itself, with every provider. A hand-off keeps them. */
export const HostOptions = z.object({
  onQuota: QuotaChoice.optional().describe(
    'When the quota is spent: "stop" (default), "wait" for the reset and go on, or a provider id to hand off to.',
  ),
  instructionsFile: z.string().optional().describe('A text file of standing instructions, absolute or under cwd.'),
  timeoutSec: z
    .number()
    .min(0)
    .max(2_000_000)
    .optional()
    .describe('Seconds of work per turn; 0 for no limit. Time spent waiting for a person does not count.'),
  check: z
    .union([z.boolean(), z.string().max(10_000).regex(/\S/, "Give a command, or true for the project's check")])
    .optional()
    .describe(
      "true for the project's check, or a command. Belay runs it after each turn that changed files, and gives a failure back to the agent.",
    ),
  maxAttempts: z
    .number()
    .int()
    .min(1)
    .max(100)
    .optional()
    .describe('How often the check may run for one message before the run fails. Default 3.'),
});

export const ProviderOptions = CliOptions.extend(TaskOptions.shape);
export type ProviderOption = keyof typeof ProviderOptions.shape;
export const RequestedOptions = ProviderOptions.extend(HostOptions.shape);

export const AttachmentPaths = z
  .array(z.string().min(1))
  .max(MAX_ATTACHMENTS)
  .optional()
  .describe('Absolute paths of images, PDFs and text files to send with the prompt.');

export const RunRequest = z.strictObject({
  provider: z.string().describe('A provider id from list_providers, such as "codex" or "claude".'),
  prompt: Prompt.describe('The whole task. The agent sees nothing of your conversation.'),
  attachments: AttachmentPaths,
  cwd: z.string().describe('Absolute path of the folder to work in.'),
  target: TargetName.optional().describe(
    'Another machine or a pool, by its name in Settings. cwd is then a path there. Default: this computer.',
  ),
  isolation: z
    .literal('worktree')
    .optional()
    .describe(
      'Work in a Git worktree of its own, from the last commit, so that runs can write at once. A person applies the result.',
    ),
  base: z
    .string()
    .regex(/^[^-\s\0][^\0\n]{0,500}$/, 'Give a branch, a tag or a commit')
    .optional()
    .describe('With isolation: the branch or commit that the worktree starts from.'),
  uncommitted: z.boolean().optional().describe("With isolation: bring the checkout's uncommitted work along."),
  review: z
    .number()
    .int()
    .positive()
    .optional()
    .describe('The id of a run whose task and diff this one is given to review, read-only.'),
  agent: Word.optional().describe('A role or custom agent from list_agents.'),
  ...RequestedOptions.shape,
  sandbox: z
    .enum([...Sandbox.options, 'none'])
    .optional()
    .describe(
      'Default: the project\'s level, or "workspace-write"; reviewing roles default to "read-only". "none" means "read-only".',
    ),
  approvals: ApprovalMode.optional().describe(
    '"ask" (default, unless the project has a level): a person approves writes and commands. "auto": works unasked inside the sandbox.',
  ),
  owner: Label.optional().describe('A label of yours, to tell your runs from those of others.'),
  name: Label.optional().describe('A name to find the run by later.'),
  keepOpen: z.boolean().optional().describe('Stay "idle" after each turn, so that follow-ups start at once.'),
  conversationId: Word.optional().describe('Continue this conversation, in the folder where it began.'),
  maxTokens: z
    .number()
    .int()
    .positive()
    .optional()
    .describe('A token budget for the run and all that it delegates. At the limit it pauses for a person.'),
});
export type RunRequest = z.infer<typeof RunRequest>;

/** Adds what Paperclip and the window may send, and no MCP tool offers. */
export const StartRequest = RunRequest.extend({
  graceSec: z.number().min(0).max(600).optional(),
  identity: Identity.optional(),
  attachments: AttachmentSources.optional(),
  /** Whether the prompt is `/name args`, to be run as the CLI's own command. */
  command: z.boolean().optional(),
});
export type StartRequest = z.infer<typeof StartRequest>;

/** How a run's agent is started. */
export interface RunOptions extends z.infer<typeof RequestedOptions> {
  access: Access;
  /** Set once its level has changed from a sandboxed one. What it wrote then, it wrote unseen. */
  wasSandboxed?: true;
  agent?: string;
  /** Whether a plan has yet to be approved. It is cleared when a person approves one. */
  plan: boolean;
  /** Absolute, with links resolved. */
  addDirs: string[];
  slashCommands: boolean;
  graceSec?: number;
}

export type SubAgentState = 'running' | 'succeeded' | 'failed' | 'cancelled';

export interface SubAgent {
  id: string;
  /** The sub-agent that started this one; `null` for the run's main agent. */
  parentId: string | null;
  name: string;
  role: string | null;
  state: SubAgentState;
  steps: number;
  action: string | null;
  lastTool: string | null;
  /** `null` while its CLI has reported none for it. They are also counted in the run's usage. */
  tokens: number | null;
  startedAt: number;
  endedAt: number | null;
}

export interface Progress {
  turns: number;
  /** Tool calls so far. */
  steps: number;
  /** What the run is doing or waiting for, in a few words. */
  action: string | null;
  lastTool: string | null;
}

export interface Run {
  id: number;
  name: string;
  /** Made from the first prompt, or given by a person. */
  title: string;
  /** When a person last gave it a title. */
  renamedAt?: number;
  provider: string;
  owner: string | null;
  starter: CallerRecord;
  /** The name of `starter`, which says nothing of who that is. */
  startedBy: string;
  /** The run whose agent delegated this one. */
  parentId: number | null;
  /** Absolute, with links resolved. */
  cwd: string;
  /** The top of the checkout that it was started in, if any. */
  repository?: string;
  /** The machine that `cwd` is on, never a pool. Absent for this computer. */
  target?: string;
  /** Set when `cwd` lies in a worktree of Belay's. */
  worktree?: Worktree;
  /** Set once it has changed a file in a Git repository. */
  changes?: ChangeTotals;
  /** What a person has yet to restore or dismiss. */
  displacedRefs?: DisplacedRef[];
  /** The latest result of the check that it was given. */
  check?: Check;
  /** Shared by the runs that were given one prompt, to keep the best. */
  comparison?: string;
  /** The run whose changes it was given to review. */
  reviewOf?: number;
  options: RunOptions;
  status: RunStatus;
  /** The last message of the latest turn. */
  answer: string | null;
  error: Failure | null;
  /** What was denied since the run was last at rest, which may be several turns ago. */
  denied: string[];
  /** Sentences that the caller must not miss, from the notices of level `warning` in those turns. */
  warnings: string[];
  /** In the order in which they are to be sent. */
  messages: UndeliveredMessage[];
  progress: Progress;
  subAgents: SubAgent[];
  conversationId: string | null;
  /** Set when it took up a conversation that had begun before it. */
  resumed?: true;
  /** The run and the turn that it continues from. `seq` is the event that ended that turn. */
  forkedFrom?: { runId: number; turn: number; seq: number; point?: ForkPoint };
  /** The conversation that it began as a fork of, where that was open outside Belay. */
  forkedConversationId?: string;
  /** After a fork or a rewind, until it has happened: how its next conversation learns what came before. */
  pendingStart?: ForkPoint | 'summary';
  /** Set until its worktree has the files of the turn that it was forked from. */
  pendingFiles?: true;
  /** Set from an interrupted turn until the next one. */
  interrupted?: true;
  /** Set while it is queued because its quota is spent. `until` is `null` while it moves to another provider. */
  quotaWait?: { failure: Failure; until: number | null };
  background?: BackgroundCommand[];
  context?: ContextUse;
  todos?: Todo[];
  usage: Usage;
  /** In tokens, for the run and all that it delegates. A person can raise `limit` by `step` at a time. */
  budget: { limit: number; step: number } | null;
  /** The run whose work this one took over, and the one that took over from it. */
  handedFrom: number | null;
  handedTo: number | null;
  /** Whether it goes `idle` after a turn instead of ending. */
  keepOpen: boolean;
  /** Whether its pane has been closed. */
  closed: boolean;
  /** Set from the end of a turn until a person, or the program that started the run, has seen the result. */
  unread?: true;
  pinned?: true;
  /** Set while it is kept out of the list. A message brings it back. */
  archived?: true;
  createdAt: number;
  /** When the latest turn ended, while no other has begun. */
  endedAt: number | null;
  /** The number of its last stored event. */
  lastSeq: number;
}

export interface EarlierTurn {
  turn: number;
  status: RunStatus;
  /** Cut if it is long. */
  answer: string | null;
  error: string | null;
}

/** A run for one caller. `denied` and `warnings` also cover `earlierTurns`, of which that caller had not been told. */
export interface RunReport extends Run {
  earlierTurns: EarlierTurn[];
}

/** A run in a list. The answer can be long, so lists leave it out. */
export type RunSummary = Omit<Run, 'answer'>;

export const RunRef = z.object({
  id: z.number().int().positive().optional().describe('The run id. It wins over name.'),
  name: z.string().optional().describe('A run name: the newest match, live runs first.'),
  owner: z.string().optional().describe('If given, the run must have this owner.'),
});
export type RunRef = z.infer<typeof RunRef>;
