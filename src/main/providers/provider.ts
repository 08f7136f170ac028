import type { Access } from '../../shared/access.ts';
import type { Answer, ApprovalRequest } from '../../shared/approval.ts';
import type { AgentCommand, BackgroundCommand, ContextUse, ForkPoint } from '../../shared/conversation.ts';
import type { AgentEvent } from '../../shared/event.ts';
import type { Failure } from '../../shared/failure.ts';
import type { Message } from '../../shared/message.ts';
import type { AccountStatus, Capabilities } from '../../shared/provider.ts';
import type { RunOptions } from '../../shared/run.ts';
import type { Boundary } from '../approvals/confinement/boundary.ts';
import type { Sandbox } from '../approvals/confinement/sandbox.ts';
import type { CliRule } from '../approvals/rules/cli-rules.ts';
import type { Cli, Environment } from '../machines/process/cli.ts';

/** An agent CLI and its adapter. Nothing outside its folder branches on `id`. */
export interface Provider {
  id: string;
  label: string;
  /** The executable's name, or its path. */
  command: string;
  /** A variable that may hold the executable's path. Settings outrank it. */
  pathVariable?: string;
  /** Set for one of the many that few people have, so that it is listed only where it is installed. */
  isOptional?: boolean;
  /** The oldest version that Belay will start. `null` skips the version check, `--version` included. */
  minVersion: string | null;
  /** A sentence that says how to install or upgrade it. */
  installHint: string;
  /** Something to read before first use, such as the vendor's terms. */
  notice?: string;
  /** The variables that only this provider receives. A trailing `*` matches a prefix. */
  passEnv: string[];
  /** Exceptions to `passEnv`. */
  dropEnv?: string[];
  capabilities: Capabilities;

  /** Why this access level can never be enforced here, or `null`. What depends on the machine is `open`'s to refuse. */
  refuseAccess(access: Access, platform?: NodeJS.Platform): string | null;
  /** How to see, ahead of any run, that its sandbox holds. Without it the sandbox is never recommended. */
  sandbox?: {
    /** Throws, with the remedy, unless a write is stopped. Spends no token and begins no conversation. */
    prove(context: ProofContext): Promise<unknown>;
    /** What it does not keep from the agent, though other sandboxes do. */
    caveat?: string;
  };
  /** Spends no token and opens no browser. The host ends whatever it started at the deadline. */
  probe(cli: Cli): Promise<AccountStatus>;
  /** Has the CLI sign in by one of the `signInMethods` of its probe that need no terminal. It has its own deadline. */
  authenticate?(cli: Cli, method: string): Promise<void>;
  /** The CLI's own custom agents and plugins, of the user and not of a project. */
  listAgents?(cli: Cli): Promise<{ name: string; description: string }[]>;
  /**
   * Patterns for the files that the user's or the project's settings keep this CLI from reading, so that no command
   * reads them unasked. Each is absolute, with `/` between names. Rejects if a file cannot be understood.
   */
  hiddenFiles?(place: SettingsPlace): Promise<string[]>;
  /** The user's own lists of what this CLI may do, for importing. */
  userRules?(cli: SettingsPlace['cli']): Promise<CliRule[]>;
  /** The commands and skills that a run in `cwd` would have. Without it, they are known once a run has reported them. */
  listCommands?(cli: Cli, project: { cwd: string; trusted: boolean }): Promise<AgentCommand[]>;
  /** Starts the CLI and its conversation. Throws `FailureError` where it knows the cause. */
  open(context: SessionContext): Promise<Session>;
  /**
   * A quicker `open` for a run with no spare, which rests on what an earlier run found and checks that before any
   * conversation. If it fails, its processes are ended and `open` is called.
   */
  shortcut?(place: SparePlace): Provider['open'] | undefined;
  /**
   * For a CLI that can be started ahead of its run, and then spends no token and runs nothing of a project.
   * The first `cli.spawn` of `open` gets that process. If `open` fails with it, it is called again without.
   */
  spare?: {
    /** Set for one that cannot move to another folder. Any other waits outside all projects. */
    waitsInFolder?: boolean;
    /** Changes with the sign-in and the settings that such a process has read. `null` if this run cannot use one. */
    fingerprint(place: SparePlace): Promise<object | null>;
    /** Writes the scratch files and gives the arguments that `open` would. `cli` is the last run's, and starts nothing. */
    prepare(context: SessionContext): Promise<SpareStart>;
  };

  /** Commands for a real terminal. One that is absent is not offered. */
  terminal?: {
    interactive?: TerminalCommand;
    signIn?: TerminalCommand;
    /** For a target, where `signIn` needs a browser on the CLI's own machine. */
    signInElsewhere?: TerminalCommand;
    signOut?: TerminalCommand;
    resume?(conversationId: string): TerminalCommand;
  };
}

/** Enough to find a CLI's settings, whether or not it is installed. */
export interface SettingsPlace {
  cli: Pick<Cli, 'env' | 'home' | 'machine'>;
  cwd: string;
}

export interface SparePlace extends SettingsPlace {
  options: RunOptions;
  trusted: boolean;
  /** Whether the run begins a conversation, and neither resumes nor forks one. */
  isNew: boolean;
}

export interface SpareStart {
  args: string[];
  env?: Environment;
  /** Sent as soon as it starts. */
  greeting?: object;
  /** Stands in for the provider's `open`, if the start holds what a run would choose anew, such as a password. */
  open?: Provider['open'];
}

export interface ProofContext extends Pick<SessionContext, 'cli' | 'cwd' | 'writeScratchFile' | 'sandbox'> {
  boundary: Boundary;
}

export interface TerminalCommand {
  args: string[];
  env?: Record<string, string>;
  /** Shown beside the pane, such as `Type /auth`. */
  hint?: string;
}

export interface SessionContext {
  /** The host ends every process started through this, with its descendants, when the session is over. */
  cli: Cli;
  cwd: string;
  /** `agent` is set only for one of the CLI's own agents; Belay's roles arrive as `instructions`. */
  options: RunOptions;
  /** The text of the role and the instructions file, to add to the system prompt. Never put it in argv. */
  instructions: string | null;
  /** Whether the project's own hooks, MCP servers and settings may load. */
  trusted: boolean;
  /** The conversation to resume, or `null` for a new one. */
  conversationId: string | null;
  /** Where a new conversation branches off. Only an adapter that reports a `mark` gets one. */
  forkFrom?: ForkPoint;
  /** Set if the process was started ahead. */
  isSpare?: boolean;
  /** Resolves when the turn's checkpoint has been taken. `ask` waits for that too. */
  untilToolsMayRun?(): Promise<void>;
  /** Says how things stand now. What is left out stays as it was. */
  report(state: AgentState): void;
  /** Writes a private file that lasts as long as the session, and returns its path. `name` may hold folders. */
  writeScratchFile(name: string, content: string): Promise<string>;
  /**
   * Whether the run still waits for an approved plan. While it does, the adapter must let nothing change.
   * The run gets the plan approved, and `options.plan` only says how things stood when the process started.
   */
  isPlanning(): boolean;
  /** The run's level now. `options.access` only says how things stood when the process started. */
  access(): Access;
  /**
   * The project's folders that were taken off the CLI's `PATH`, since the agent can write them unasked. The adapter
   * must put them back in front for the agent's commands, as a boundary's `env` does. Only one with a `sandbox` gets any.
   */
  projectPath?: string[];
  /** What confined commands may touch at a level, by default the present one. */
  boundary(access?: Access): Promise<Boundary>;
  /** Belay's own sandbox, started and proven at the first call. Throws `FailureError` where there can be none. */
  sandbox(shell: string): Promise<Sandbox>;
  /** Call this once the conversation can be resumed. */
  setConversationId(id: string): void;
  emit(event: AgentEvent): void;
  /**
   * Waits for a rule or a person, for as long as it takes. Abort `withdrawn` if the CLI takes its request back.
   * A request that is withdrawn, or still open when its turn ends or is stopped, resolves as a denial.
   */
  ask(request: ApprovalRequest, withdrawn?: AbortSignal): Promise<Answer>;
}

export interface AgentState {
  context?: ContextUse;
  background?: BackgroundCommand[];
  commands?: AgentCommand[];
  /** Names the present end of the conversation, for a later fork. */
  mark?: string;
}

/**
 * When a session can change files, leaving aside the background commands that it reports. `in-tools`: only in a call
 * that it emits. `after-waiting`: moreover, only once `ask` or `untilToolsMayRun` has resolved.
 */
export type WriteTiming = 'any-time' | 'in-tools' | 'after-waiting';

export type Choices = Pick<RunOptions, 'model' | 'effort' | 'plan'>;

/**
 * One attached process. To end it the host calls `close`, closes stdin, and kills what is left after a grace period.
 * If a process made by `cli.spawn` exits during `open` or a turn, the host fails the run with the exit status and stderr.
 */
export interface Session {
  /**
   * Resolves when the turn is over and its sub-agents have settled; never called again before that.
   * The host takes the answer from the events, and decides between succeeded, blocked and an empty answer.
   */
  runTurn(message: Message): Promise<TurnResult>;
  /** Asks the CLI to cut the turn short. The host does not wait long. */
  interrupt(): Promise<void>;
  /** Cuts the turn short, and keeps the session and its background commands. Without it the host ends the process. */
  endTurn?(): Promise<void>;
  /**
   * Adds a message to the turn that `runTurn` has begun. Call `received` when the model has it, which must be before
   * that turn resolves or never. A message that was not received becomes the next turn.
   */
  steer?(message: Message, received: () => void): void;
  stopCommand?(id: string): Promise<void>;
  /** Called between turns. Without it, or if it rejects, the host resumes the conversation in a new process. */
  changeChoices?(choices: Choices): Promise<void>;
  /**
   * Follows `context.access()` to a new level, and says from when that holds.
   * Without this method, or if it rejects, the host ends the process and resumes the conversation in a new one.
   */
  changeAccess?(): Promise<'next-command' | 'next-turn'>;
  /** For the next turn. By default `any-time`, as for a CLI that may have hooks. Undo rests on this being right. */
  writeTiming?(): Promise<WriteTiming>;
  /** Whether a new process would take up the conversation as it stands. Without it, an idle process is kept longer. */
  resumesWhole?(): boolean;
  /** Releases whatever the adapter holds besides processes. */
  close?(): void;
}

/** A failure of kind `timeout` reads as `timed_out`, `denied` as `blocked`, and `stopped` as `cancelled`. */
export type TurnResult = { ok: true } | { ok: false; failure: Failure };
