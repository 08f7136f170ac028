import { onMachine } from '../../../shared/target.ts';
import type { Machine, MachineScope } from '../../machines/machine.ts';
import { pathStyle } from '../../machines/paths/folders.ts';
import type { Environment } from '../../machines/process/cli.ts';
import { childEnvironment } from '../../machines/process/environment.ts';
import type { Executable } from '../../machines/process/lookup.ts';
import type { Launch } from '../../machines/process/scope.ts';
import type { GitMemory, StillHolds } from './memory.ts';

const MAX_OUTPUT_BYTES = 256 * 1024 * 1024;
const MAX_ERROR_CHARS = 4000;

export interface GitCall extends Pick<Launch, 'leavesNothing'> {
  cwd: string;
  env?: Environment;
  input?: Buffer | string;
  signal?: AbortSignal;
}

export interface GitResult {
  code: number;
  stdout: Buffer;
  stderr: string;
}

/** The git processes and scratch folders of one task, on this computer or a target. They end together. */
export class GitSession {
  readonly machine: Machine;
  readonly #env: Environment;
  readonly #memory: GitMemory | undefined;
  #scope: MachineScope | undefined;
  #program: Promise<Executable | null> | undefined;
  #objects: Promise<string> | undefined;
  #folders = 0;

  constructor(machine: Machine, memory?: GitMemory) {
    // A target's files are told apart too coarsely, and each look at one is a round trip.
    this.#memory = machine.target ? undefined : memory;
    this.machine = machine;
    this.#env = childEnvironment(machine.env, ['GIT_CONFIG_GLOBAL', 'GIT_CONFIG_SYSTEM', 'GIT_CONFIG_NOSYSTEM']);
  }

  /** Never on a target. */
  get remembers(): boolean {
    return this.#memory !== undefined;
  }

  async run(args: string[], { cwd, env, input, signal, leavesNothing }: GitCall): Promise<GitResult> {
    this.#program ??= this.machine.findExecutable('git', this.#env);
    const program = await this.#program;
    if (!program) throw new Error(`Git is not on the PATH${onMachine(this.machine)}. Install Git 2.38 or later.`);
    signal?.throwIfAborted();
    const launch = { file: program.file, args: [...program.args, ...args], env: { ...this.#env, ...env }, cwd };
    const { child, ended } = this.#opened().spawn({ ...launch, leavesNothing });
    const kill = (): void => void child.kill();
    signal?.addEventListener('abort', kill);
    const chunks: Buffer[] = [];
    let size = 0;
    let stderr = '';
    child.stdout.on('data', (chunk: Buffer) => {
      size += chunk.length;
      if (size > MAX_OUTPUT_BYTES) kill();
      else chunks.push(chunk);
    });
    child.stderr.setEncoding('utf8').on('data', (chunk: string) => {
      stderr = (stderr + chunk).slice(-MAX_ERROR_CHARS);
    });
    child.stdin.end(input);
    const { code, error } = await ended;
    signal?.removeEventListener('abort', kill);
    signal?.throwIfAborted();
    if (size > MAX_OUTPUT_BYTES) throw new Error('The changes are over 256 MB. Have Git ignore generated files.');
    if (code === null) throw new Error(`Git did not finish in ${cwd}: ${error?.message ?? 'it was stopped'}.`);
    return { code, stdout: Buffer.concat(chunks), stderr: stderr.trim() };
  }

  /** As `GitMemory.recall`. A session without a memory always asks. */
  async recall<T>(
    key: string,
    version: () => Promise<string | null>,
    ask: () => Promise<T>,
    stillHolds?: StillHolds<T>,
  ): Promise<T> {
    return this.#memory ? this.#memory.recall(key, await version(), ask, stillHolds) : ask();
  }

  /** A new private folder with these files, which must be at least one. */
  async makeFolder(files: Record<string, string>): Promise<string> {
    const folder = `git-${++this.#folders}`;
    const write = async ([name, text]: [string, string]): Promise<string> => {
      const path = await this.#opened().writeScratchFile(`${folder}/${name}`, text);
      return pathStyle(path).resolve(path, ...name.split('/').map(() => '..'));
    };
    const [path = ''] = await Promise.all(Object.entries(files).map(write));
    return path;
  }

  /** A place for the git objects that only Belay needs, so that the repository gains none. */
  objectsFolder(): Promise<string> {
    this.#objects ??= this.makeFolder({ 'pack/empty': '' });
    return this.#objects;
  }

  async close(): Promise<void> {
    await this.#scope?.kill();
  }

  #opened(): MachineScope {
    this.#scope ??= this.machine.openScope();
    return this.#scope;
  }
}

export async function withGit<T>(
  machine: Machine,
  work: (session: GitSession) => Promise<T>,
  memory?: GitMemory,
): Promise<T> {
  const session = new GitSession(machine, memory);
  try {
    return await work(session);
  } finally {
    await session.close();
  }
}
