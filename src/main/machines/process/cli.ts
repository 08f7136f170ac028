import type { Writable } from 'node:stream';
import type { Machine } from '../machine.ts';
import type { Environment } from './environment.ts';
import type { ExecResult } from './scope.ts';

export type { Environment };

/** A provider's executable, found and ready to start with the allow-listed environment. */
export interface Cli {
  path: string;
  /** `null` for a provider without a version check. */
  version: string | null;
  /** What its processes get. Read the user's home and the CLI's own variables from here, never from `process.env`. */
  env: Environment;
  /** The user's home, as the CLI sees it. */
  home: string;
  /** Where it runs. Its files and platform are the agent's; this computer's may not be. */
  machine: Machine;
  /** Starts the agent itself, which speaks one JSON value per line. */
  spawn(args: string[], options?: SpawnOptions): AgentProcess;
  /** Runs a short command with stdin closed. A non-zero exit is a result, not an error. */
  exec(args: string[], options?: SpawnOptions): Promise<ExecResult>;
}

export interface SpawnOptions {
  /** Added to the allow-listed environment. */
  env?: Environment;
}

export interface ProcessExit {
  code: number | null;
  signal: NodeJS.Signals | null;
  /** The end of stderr, without control characters. */
  stderr: string;
}

export interface AgentProcess {
  pid: number | undefined;
  stdin: Writable;
  /** Writes one line of JSON. Does nothing once the process has gone. */
  send(message: unknown): void;
  /** Sets the one receiver of parsed stdout lines. A line that is no JSON or too long is reported by the host. */
  onMessage(receive: (message: unknown) => void): void;
  /** Sets the one receiver of stderr lines. */
  onStderr(receive: (line: string) => void): void;
  /** Settles after the last line of output has been delivered. Never rejects. */
  exited: Promise<ProcessExit>;
  /** Signals the process alone. */
  kill(signal: NodeJS.Signals): void;
}
