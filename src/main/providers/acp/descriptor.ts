import type { RequestPermissionResponse } from '@agentclientprotocol/sdk';
import type { Access } from '../../../shared/access.ts';
import type { ApprovalSubject, FileChange, Shell } from '../../../shared/approval.ts';
import type { Failure, FailureError } from '../../../shared/failure.ts';
import type { Usage } from '../../../shared/usage.ts';
import type { Environment } from '../../machines/process/cli.ts';
import type { WriteTiming } from '../provider.ts';
import type { Commands } from './commands.ts';
import type { Initialized, PermissionRequest, PromptResult, SessionState, ToolCall, Update } from './protocol.ts';

/** What sets one ACP agent apart. It is made for one session, so its hooks can keep state and call `context.emit`. */
export interface AcpDescriptor extends AcpLaunch, ToolHooks {
  /** Added to `session/new`, `session/load` and `session/resume`. */
  sessionParams?: { _meta?: Record<string, unknown>; additionalDirectories?: string[] };
  /** For an agent with no way to add to its system prompt: the instructions lead the first prompt. */
  instructionsInPrompt?: boolean;
  /** Set for an agent that drops a cancelled prompt from its history. It is then sent again with the next. */
  forgetsCancelledPrompt?: boolean;
  /** What the system prompt says of the sandbox. Anything else that the model must know of it leads a prompt. */
  sandboxFactsTold?: string | null;
  /** As in `Session`. Each request for permission waits for the host. */
  writeTiming?(): WriteTiming;
  /** Runs once the agent answers, before it is given a conversation. Throw to refuse this process. */
  beforeConversation?(): Promise<void>;
  /** Runs before a conversation is loaded. Throw `FailureError` to refuse the run. */
  beforeResume?(agent: Pick<AcpControl, 'capabilities' | 'request'>): Promise<void>;
  /** Runs once it is loaded. `untilQuiet` is for an agent that goes on replaying it after its answer. */
  afterLoad?(connection: { untilQuiet(): Promise<void> }): Promise<void>;
  /** Runs after the conversation is made or loaded, before any prompt. Throw `FailureError` to refuse the run. */
  configure?(session: AcpControl): Promise<void>;
  /** Runs after `configure`, for an agent that sends some of its updates and requests by another way than ACP. */
  relay?(session: AcpControl, receiver: Receiver): Promise<void>;
  /** Set for an agent that can follow a live change of level. Throw to have the process replaced instead. */
  checkAccess?(access: Access): void | Promise<void>;
  /** Sees each live update first. `null` drops it; `restartsMessage` on a chunk starts a new message. */
  rewrite?(update: Update): Update | null;
  /** Finds the failure in a prompt that looks finished. With `null` the stop reason decides. */
  judgeTurn?(turn: FinishedTurn): Failure | null | Promise<Failure | null>;
  /** The new tokens of one prompt, or `null` for the standard reading. `result` is `null` if the prompt failed. */
  readUsage?(result: PromptResult | null, costUsd: number | null): Spent[] | null | Promise<Spent[] | null>;
}

export interface Receiver {
  update(update: Update): void;
  permission(request: PermissionRequest, withdrawn: AbortSignal): Promise<RequestPermissionResponse>;
}

export interface Spent {
  usage: Usage;
  model?: string;
}

export interface AcpLaunch {
  label: string;
  args: string[];
  env?: Environment;
  /** A sentence that says how to sign in. */
  signInHint: string;
  /** The user's choice of how it signs in by itself, when it says that it must. */
  authMethod?: string;
  onStderr?(line: string): void;
  /** With `null` the error's code and words decide. */
  classifyError?(error: AcpError): Failure | null;
}

export interface ToolHooks {
  /** Set for an agent whose commands go through Belay's shim. */
  commands?: Commands | null;
  /** What only this agent's own fields tell. `call` holds every update so far; what is left out is read as standard. */
  readTool?(call: ToolCall): ToolReading;
  /** Runs before a permission request is read, with the call as the request gives it. */
  beforeAsk?(call: ToolCall): Promise<void>;
  /** Runs when the agent reports that a call is over, unless Belay has denied or abandoned it. */
  afterCall?(call: ToolCall, reading: ToolReading): void;
  /** The sub-agent that made a tool call, if one did. */
  subAgentOf?(toolCallId: string): string | undefined;
}

export interface ToolReading {
  command?: string;
  shell?: Shell;
  cwd?: string;
  changes?: FileChange[];
  /** The one file of an edit, where its `changes` may not be known. */
  writes?: string;
  /** What a call reads or searches, if it needs no card unless credentials lie there. */
  reads?: string;
  /** Set for a request about a folder, after which the call asks again for what it does there. */
  onlyEntersFolder?: boolean;
  /** What rules can know a tool by, where that is certain. */
  names?: Pick<Extract<ApprovalSubject, { kind: 'tool' }>, 'mcp' | 'url'>;
  /** Why the agent wants to make the call. */
  reason?: string;
  output?: string;
  exitCode?: number;
  /** Set for a command that was killed or timed out, which agents report as completed with no exit code. */
  cutShort?: boolean;
  /** Set when the agent's own policy refused the call. */
  denied?: boolean;
  /** The card to show, where it is neither the command nor the changes. */
  subject?: ApprovalSubject;
}

export interface AcpControl {
  sessionId: string;
  agentName: string | undefined;
  capabilities: Initialized['agentCapabilities'];
  /** Kept current by `select`. */
  state: SessionState;
  /** Sends a request with this session's id added. Fails with `FailureError`. */
  request(method: string, params: object): Promise<unknown>;
  /** Picks one of the values that the agent offers, and refuses any other by name. */
  select(category: 'model' | 'thought_level' | 'mode' | 'permissions', value: string): Promise<void>;
  /** Fails the turn with this reason, and ends the agent's process. */
  terminate(reason: FailureError): void;
}

export interface FinishedTurn extends Pick<PromptResult, 'stopReason' | 'usage'> {
  /** The message chunks of this prompt that `rewrite` let through. */
  chunks: string[];
}

export interface AcpError {
  /** The request that failed. */
  method: string;
  code: number;
  /** With the details from `data`, where it has some. */
  message: string;
  data: unknown;
}
