import { z } from 'zod';
import type { Access } from './access.ts';
import type { CallerRecord, Decider } from './caller.ts';
import type { WorktreePlace } from './changes.ts';

export interface FileChange {
  /** Absolute. */
  path: string;
  kind: 'add' | 'update' | 'delete';
  /** Absolute; set when the change also renames the file. */
  movedTo?: string;
  /** Unified-diff hunks without file headers: each line starts with `@@`, `+`, `-`, `\` or a space. */
  diff: string;
}

export interface Question {
  id: string;
  text: string;
  options: { label: string; description?: string }[];
  multiple: boolean;
  /** Whether an answer outside `options` is accepted. */
  freeText: boolean;
}

export type ApprovalSubject =
  | {
      kind: 'command';
      /** Shell text, exactly as it will run. */
      command: string;
      /** Which shell will run it, if that is known. It matters on Windows, which has several. */
      shell?: Shell;
      cwd: string;
      outsideSandbox: boolean;
      /** Whether the provider can run an edited command in its place. */
      editable: boolean;
      /** Added by the host: patterns for the files that the CLIs' settings hide. Without it, no read passes unasked. */
      hiddenByClis?: string[];
    }
  | { kind: 'edit'; changes: FileChange[] }
  | {
      kind: 'tool';
      tool: string;
      input: string;
      /** Set for a tool of an MCP server, by the names in the CLI's configuration. */
      mcp?: { server: string; tool: string };
      /** Set for a tool that fetches this one page and does nothing else. */
      url?: string;
    }
  /** A confined command wants to connect, and waits meanwhile. */
  | { kind: 'host'; host: string }
  | { kind: 'question'; questions: Question[] }
  | { kind: 'plan'; plan: string }
  | { kind: 'access'; access: Access; ceiling: Access; prompt: string }
  /** `ownerId` is the run whose budget is used up: this one, or one above it. A denial stops that run's tree. */
  | { kind: 'budget'; ownerId: number; spent: number; limit: number; more: number };

export type ApprovalRequest = ApprovalSubject & {
  /** The agent's or the CLI's own reason for asking. */
  reason?: string;
  /** What Belay itself has found out about it, kept apart from what the agent claims. */
  note?: string;
  /** The `tool-call` event that this request holds up. */
  toolId?: string;
  /** The sub-agent that asks. */
  agentId?: string;
  /** Set when the provider says that only a person may answer: no allow rule applies, and none is offered. */
  personOnly?: boolean;
  /** Set for what stays inside the run's boundary. It passes with no card and no record, unless a rule denies it. */
  confined?: boolean;
  /** Set where nothing may change and no sandbox sees to that. It passes if it only reads, and is else denied with no card. */
  mustOnlyRead?: boolean;
};

export const Decision = z.discriminatedUnion('verdict', [
  z.strictObject({
    verdict: z.literal('allow'),
    /** Runs in place of an editable command. */
    command: z.string().min(1).optional(),
    /** By question id. */
    answers: z.record(z.string(), z.array(z.string())).optional(),
  }),
  z.strictObject({ verdict: z.literal('deny'), message: z.string().max(10_000).optional() }),
]);
export type Decision = z.infer<typeof Decision>;

/** What the agent is told. A request that nobody decided is a denial marked `withdrawn`. */
export type Answer = Decision & { withdrawn?: true };

/** A request that waits for a person. */
export interface Approval {
  id: number;
  /** `NO_RUN` for a watched conversation. */
  runId: number;
  /** The watched conversation that asks, if it is one. */
  watchedId?: number;
  runTitle: string;
  provider: string;
  /** The name of the sub-agent that asks, if it is one. */
  subAgent: string | null;
  /** Who started the run; for wider access, who asks for it. */
  starter: CallerRecord;
  /** The name of `starter`. */
  startedBy: string;
  cwd: string;
  /** The machine that asks. Absent for this computer. */
  target?: string;
  worktree?: WorktreePlace;
  addDirs: string[];
  /** Whether the run, or one that delegated it, works unasked in a sandbox. */
  leavesSandbox: boolean;
  createdAt: number;
  request: ApprovalRequest;
}

/** A card as the tray and notifications may show it. */
export interface ApprovalSummary
  extends Pick<Approval, 'id' | 'runId' | 'runTitle' | 'provider' | 'subAgent' | 'target'> {
  /** The folder in the user's checkout. */
  project: string;
  kind: ApprovalSubject['kind'];
  summary: string;
}

export type ApprovalOutcome = 'allowed' | 'denied' | 'withdrawn';

/** One line of the decision log. */
export interface DecisionRecord {
  approvalId: number;
  runId: number;
  provider: string;
  cwd: string;
  target?: string | null;
  kind: ApprovalSubject['kind'];
  summary: string;
  outcome: ApprovalOutcome;
  decider: Decider;
  /** `decider` in words, such as `you (window)` or `rule 3 “never push”`; for a withdrawal, why. */
  by: string;
  message: string | null;
  askedAt: number;
  decidedAt: number;
}

export const APPROVAL_HEADINGS: Record<ApprovalSubject['kind'], string> = {
  command: 'Run a command',
  edit: 'Edit a file',
  tool: 'Use a tool',
  host: 'Reach a host',
  question: 'Answer a question',
  plan: 'Approve a plan',
  access: 'Grant wider access',
  budget: 'Spend more tokens',
};

/** What is being asked, for lists and logs. A card shows the whole request instead. */
export function summarizeRequest(request: ApprovalSubject): string {
  switch (request.kind) {
    case 'command':
      return request.command;
    case 'edit':
      return `edit ${request.changes.map((change) => change.path).join(', ')}`;
    case 'tool':
      return `use ${request.tool}`;
    case 'host':
      return `connect to ${request.host}`;
    case 'question':
      return request.questions.map((question) => question.text).join(' ');
    case 'plan':
      return 'carry out a plan';
    case 'access':
      return `run with ${request.access.sandbox} and approvals ${request.access.approvals}`;
    case 'budget':
      return `spend ${request.more} more tokens`;
  }
}

export type Shell = 'bash' | 'powershell';
