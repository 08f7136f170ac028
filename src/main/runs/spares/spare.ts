import { isDeepStrictEqual } from 'node:util';
import type { Machine, MachineScope } from '../../machines/machine.ts';
import type { Launch, Started } from '../../machines/process/scope.ts';

/**
 * A CLI that was started ahead of its run. That run prepares a start as any run does, and gets this process only if
 * the start is the same in every argument, variable and scratch file.
 */
export class Spare {
  /** To prepare and make the start with. */
  readonly scope: MachineScope;
  readonly #ownScope: MachineScope;
  readonly #files = new Map<string, { content: string; path: Promise<string> }>();
  #process: { launch: Launch; started: Started } | undefined;
  #hasExited = false;

  constructor(machine: Machine) {
    const scope = machine.openScope();
    this.#ownScope = scope;
    this.scope = {
      ...scope,
      writeScratchFile: (name, content) => {
        const path = scope.writeScratchFile(name, content);
        this.#files.set(name, { content, path });
        return path;
      },
    };
  }

  get isWaiting(): boolean {
    return this.#process !== undefined && !this.#hasExited;
  }

  /** Resolves when the process has gone. What it says is left unread until a run has it. */
  async start(launch: Launch, greeting?: object): Promise<void> {
    const started = this.#ownScope.spawn(launch);
    this.#process = { launch, started };
    if (greeting) started.child.stdin.write(`${JSON.stringify(greeting)}\n`);
    started.child.once('exit', () => {
      this.#hasExited = true;
    });
    await started.ended;
  }

  /** The run's scope from now on. Its first `spawn` gives the waiting process, or throws if that is not the one asked for. */
  handOver(runId: number): MachineScope {
    const scope = this.#ownScope;
    const unwritten = new Set(this.#files.keys());
    let isSame = true;
    let waiting = this.#process;
    scope.assignTo?.(runId);
    return {
      ...scope,
      writeScratchFile: (name, content) => {
        const known = waiting && this.#files.get(name);
        unwritten.delete(name);
        // The process may be reading it just now.
        if (known?.content === content) return known.path;
        isSame = false;
        return scope.writeScratchFile(name, content);
      },
      spawn: (launch) => {
        if (!waiting) return scope.spawn(launch);
        const { started, launch: own } = waiting;
        const fits = isSame && unwritten.size === 0 && isDeepStrictEqual({ ...launch, cwd: own.cwd }, own);
        if (!fits || this.#hasExited) throw new Error('The spare process was not started as this run needs it.');
        waiting = undefined;
        return started;
      },
    };
  }
}
