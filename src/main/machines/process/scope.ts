import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import spawn from 'cross-spawn';
import { FailureError } from '../../../shared/failure.ts';
import { hiding } from './descriptors.ts';
import { type Environment, MARKER_VARIABLE } from './environment.ts';
import { readProcessTableAside } from './table-thread.ts';
import { ProcessTree, signal } from './tree.ts';

const KILL_PATIENCE_MS = 2000;
const MAX_EXEC_OUTPUT = 8 * 1024 * 1024;
/** A grandchild that inherited a pipe can hold it open for ever. */
const DRAIN_MS = 500;

export interface Launch {
  file: string;
  args: string[];
  env: Environment;
  cwd: string;
  /** Set for a program that starts nothing which could outlive it. If it ends by itself, no search for such is made. */
  leavesNothing?: boolean;
}

export interface ExecResult {
  code: number | null;
  stdout: string;
  stderr: string;
}

export interface Ending {
  code: number | null;
  signal: NodeJS.Signals | null;
  /** Why it never started. */
  error?: Error;
}

export interface Started {
  child: ChildProcessWithoutNullStreams;
  ended: Promise<Ending>;
}

export interface ScopeOwner {
  privateDescriptors: ReadonlySet<number>;
  groupStarted(pid: number): void;
  groupEnded(pid: number): void;
  closed(): void;
}

/** The processes of one session, probe or terminal, which end together. */
export class ProcessScope {
  readonly marker: string;
  runId: number | null;
  readonly tree: ProcessTree;
  readonly #owner: ScopeOwner;
  #killed: Promise<void> | undefined;
  #adopted = 0;
  /** How many of those are known to have left nothing. */
  #endedClean = 0;

  constructor(marker: string, runId: number | null, owner: ScopeOwner) {
    this.marker = marker;
    this.runId = runId;
    this.tree = new ProcessTree(marker, readProcessTableAside);
    this.#owner = owner;
  }

  spawn(launch: Launch): Started {
    return this.#start(launch, { [MARKER_VARIABLE]: this.marker });
  }

  /** Runs a short command with stdin closed. `marked: false` spares what it leaves running on purpose. */
  async exec(launch: Launch, { marked = true } = {}): Promise<ExecResult> {
    return collectOutput(marked ? this.spawn(launch) : this.#start(launch, {}));
  }

  /** Takes in a group leader. Call the result as soon as it exits. */
  adopt(pid: number): () => void {
    this.#adopted++;
    this.tree.groups.add(pid);
    this.#owner.groupStarted(pid);
    return () => {
      this.tree.groups.delete(pid);
      this.#owner.groupEnded(pid);
    };
  }

  /** Records the descendants now. Once a parent has died, its children can no longer be found by ancestry. */
  async takeStock(): Promise<void> {
    this.tree.members(await readProcessTableAside());
  }

  /** Whether a process may have outlived its parent, as after `nohup`. Windows cannot tell. */
  async hasStrays(): Promise<boolean> {
    if (process.platform === 'win32') return true;
    const members = this.tree.members(await readProcessTableAside());
    const pids = new Set(members.map(({ pid }) => pid));
    return members.some(({ pid, parent }) => !pids.has(parent) && !this.tree.groups.has(pid));
  }

  kill(): Promise<void> {
    const isClean = this.#adopted > 0 && this.#endedClean === this.#adopted;
    this.#killed ??= (isClean ? Promise.resolve() : this.tree.kill(KILL_PATIENCE_MS)).finally(() => this.#close());
    return this.#killed;
  }

  #close(): void {
    this.tree.job.close();
    this.#owner.closed();
  }

  #start(launch: Launch, marker: Environment): Started {
    if (this.#killed) throw new FailureError('stopped', 'It was stopped before its process could start.');
    const grouped = process.platform !== 'win32';
    const child = hiding(this.#owner.privateDescriptors, ['pipe', 'pipe', 'pipe'], (stdio) =>
      spawn(launch.file, launch.args, {
        cwd: launch.cwd,
        env: { ...launch.env, ...marker },
        stdio,
        detached: grouped,
        windowsHide: true,
      }),
    ) as ChildProcessWithoutNullStreams;
    // A write to a process that has died is reported as its exit.
    child.stdin.on('error', () => {});
    const { pid } = child;
    if (pid !== undefined) {
      if (!grouped && marker[MARKER_VARIABLE]) this.tree.job.add(pid);
      child.once('exit', this.adopt(pid));
      child.once('exit', (code) => {
        if (launch.leavesNothing && code !== null && !child.killed) this.#endedClean++;
      });
      // The group is ended as its leader exits. Any later, its id could have been reused by an unrelated process.
      if (grouped && marker[MARKER_VARIABLE]) child.once('exit', () => signal(-pid, 'SIGTERM'));
    }
    return { child, ended: endingOf(child) };
  }
}

/** Closes stdin and waits for the end. */
export async function collectOutput({ child, ended }: Started): Promise<ExecResult> {
  child.stdin.end();
  const text = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr'] as const) {
    child[name].setEncoding('utf8').on('data', (chunk: string) => {
      if (text[name].length < MAX_EXEC_OUTPUT) text[name] += chunk;
    });
  }
  const { code, error } = await ended;
  return { code, stdout: text.stdout, stderr: error?.message ?? text.stderr };
}

function endingOf(child: ChildProcessWithoutNullStreams): Promise<Ending> {
  return new Promise((resolve) => {
    child.on('error', (error) => resolve({ code: null, signal: null, error }));
    child.once('exit', (code, signal) => {
      // After a stall the timer fires before the pipes are polled, so they get one more round.
      const drain = setTimeout(() => setImmediate(resolve, { code, signal }), DRAIN_MS);
      child.once('close', () => {
        clearTimeout(drain);
        resolve({ code, signal });
      });
    });
  });
}
