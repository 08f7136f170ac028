import type { ApprovalOutcome, ApprovalSubject, FileChange } from './approval.ts';
import type { Decider } from './caller.ts';
import type { ForkPoint, Todo } from './conversation.ts';
import type { Failure } from './failure.ts';
import type { AttachmentInfo } from './message.ts';
import type { SubAgentState } from './run.ts';
import type { RunStatus } from './run-status.ts';
import type { Billing, Usage } from './usage.ts';

export type ToolKind = 'run' | 'read' | 'edit' | 'search' | 'fetch' | 'agent' | 'tool';

/** What an adapter makes of its CLI's protocol. `agentId` marks the work of a sub-agent. */
export type AgentEvent = { agentId?: string } & (
  | /** A piece of a message. Pieces with one `id` join up, and no text is sent twice. */
  { type: 'text'; id: string; text: string }
  | { type: 'reasoning'; id: string; text: string }
  | { type: 'plan'; text: string }
  /** The whole list, each time that it changes. */
  | { type: 'todos'; todos: Todo[] }
  /** An image that the agent made or a tool returned. The host stores `base64` apart, and records `image` for it. */
  | { type: 'image'; base64?: string; image?: AttachmentInfo }
  /** `title` is the command, path, pattern or tool name. A repeated `id` updates the call. */
  | { type: 'tool-call'; id: string; kind: ToolKind; title: string }
  /** A piece of a running tool's output. The result's `output` replaces all pieces. */
  | { type: 'tool-output'; id: string; text: string }
  /** `denied` also covers a refusal by the run's access level, where no card was shown. */
  | { type: 'tool-result'; id: string; status: 'ok' | 'failed' | 'denied'; output: string; exitCode?: number }
  /** What the tool call `id` changes, or would change if allowed. */
  | { type: 'diff'; id: string; changes: FileChange[] }
  /** `id` is the sub-agent, and `agentId` the sub-agent that started it, if any. A repeated `id` updates it. */
  | { type: 'sub-agent'; id: string; state: SubAgentState; name?: string; role?: string }
  /** New tokens only, never a running total. */
  | { type: 'usage'; usage: Usage; model?: string; billing?: Billing }
  /** A `warning` also joins the run's `warnings`, so keep that level for what the caller must act on or pass on. */
  | {
      type: 'notice';
      level: 'info' | 'retry' | 'warning' | 'error';
      text: string;
      /** The `id` of a message that the CLI has taken back, and that is therefore no answer. */
      withdraws?: string;
    }
  /** A message of the CLI that the adapter has never heard of. */
  | { type: 'unknown'; name: string }
);

export interface Said {
  text: string;
  messageId?: string;
  attachments?: AttachmentInfo[];
}

/** What the host itself records. */
export type HostEvent = { agentId?: string } & (
  | /** One that is `steered` reached the agent in the middle of `turn`. Any other begins it. */
  ({ type: 'prompt'; turn?: number; steered?: true } & Said)
  /** A message that waits. It is recorded again if it is edited, and as `prompt` when its turn comes. */
  | ({ type: 'queued-prompt' } & Said)
  /** A waiting message was removed. */
  | { type: 'dropped-prompt'; messageId: string }
  /** The agent no longer knows `turn`, which began with the event `fromSeq`, nor anything since. */
  | { type: 'rewound'; turn: number; fromSeq: number }
  | { type: 'approval'; approvalId: number; kind: ApprovalSubject['kind']; summary: string; toolId?: string }
  | {
      type: 'decision';
      approvalId: number;
      outcome: ApprovalOutcome;
      by: string;
      /** Absent from what History copied before it was recorded. */
      decider?: Decider;
      message?: string;
      toolId?: string;
    }
  /** `unsent` has the ids of the messages that this ending left undelivered. */
  | { type: 'turn-end'; status: RunStatus; error?: Failure; unsent?: string[]; turn?: number; point?: ForkPoint }
);

export type RunEvent = AgentEvent | HostEvent;

/** Events of one run are numbered from 1 without gaps. */
export interface StoredEvent {
  seq: number;
  at: number;
  event: RunEvent;
}

export type UsageEvent = Extract<RunEvent, { type: 'usage' }>;
