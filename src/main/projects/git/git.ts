import { pathStyle } from '../../machines/paths/folders.ts';
import type { Environment } from '../../machines/process/cli.ts';
import type { GitCall, GitResult, GitSession } from './session.ts';

type Options = Pick<GitCall, 'env' | 'input'>;

const SETTINGS = ['core.hooksPath=/dev/null', 'core.fsmonitor=', 'core.longpaths=true'];
const ENVIRONMENT: Environment = {
  // A partial clone would fetch, through a transport that the configuration names.
  GIT_ALLOW_PROTOCOL: 'none',
  GIT_NO_LAZY_FETCH: '1',
  // Or `git status` would rewrite the user's index.
  GIT_OPTIONAL_LOCKS: '0',
  // Or `check-attr` and the like would write to the pipe once for each path.
  GIT_FLUSH: '0',
  GIT_NO_REPLACE_OBJECTS: '1',
  GIT_LITERAL_PATHSPECS: '1',
  LC_ALL: 'C',
};

/** Runs git in one folder, with no hook, monitor or fetch. */
export class Git {
  readonly session: GitSession;
  readonly #settings: string[];
  readonly #call: GitCall;
  readonly #borrowed: string[];

  constructor(session: GitSession, call: GitCall, settings: string[] = [], borrowed: string[] = []) {
    this.session = session;
    this.#settings = settings;
    this.#call = call;
    this.#borrowed = borrowed;
  }

  /** The same, also reading the objects in these folders. */
  borrowing(folders: string[]): Git {
    return new Git(this.session, this.#call, this.#settings, [...new Set([...this.#borrowed, ...folders])]);
  }

  /** The same, with more settings and variables, which may start a filter or a helper. */
  configured(settings: string[], env: Environment): Git {
    const call = { ...this.#call, env: { ...this.#call.env, ...env }, leavesNothing: false };
    return new Git(this.session, call, [...this.#settings, ...settings], this.#borrowed);
  }

  get folder(): string {
    return this.#call.cwd;
  }

  /** Its settings, as arguments. */
  get flags(): string[] {
    return [...SETTINGS, ...this.#settings].flatMap((setting) => ['-c', setting]);
  }

  /** For commands whose exit code is an answer. */
  attempt(args: string[], { env, input }: Options = {}): Promise<GitResult> {
    // Quoted, or a colon in a path would split it.
    const borrowed = this.#borrowed.map((folder) => JSON.stringify(folder)).join(pathStyle(this.folder).delimiter);
    const all = { ...ENVIRONMENT, GIT_ALTERNATE_OBJECT_DIRECTORIES: borrowed, ...this.#call.env, ...env };
    const leavesNothing = { ...ENVIRONMENT, ...this.#call.env, ...env }.GIT_ALLOW_PROTOCOL === 'none';
    return this.session.run([...this.flags, ...args], { leavesNothing, ...this.#call, env: all, input });
  }

  async bytes(args: string[], options?: Options): Promise<Buffer> {
    const { code, stdout, stderr } = await this.attempt(args, options);
    if (code !== 0) throw new Error(`Git failed in ${this.folder}: ${stderr || `exit code ${code}`}`);
    return stdout;
  }

  /** Without the last line feed. */
  async text(args: string[], options?: Options): Promise<string> {
    return (await this.bytes(args, options)).toString().replace(/\n$/, '');
  }

  /** The fields of a command that was given `-z`. */
  async fields(args: string[], options?: Options): Promise<string[]> {
    return (await this.bytes(args, options)).toString().split('\0').slice(0, -1);
  }

  /** `null` if there is no such object. */
  resolve(revision: string): Promise<string | null> {
    return this.lineIfAny(['rev-parse', '--quiet', '--verify', revision]);
  }

  /** Also true of a commit and itself. */
  async isAncestor(older: string, newer: string): Promise<boolean> {
    return (await this.attempt(['merge-base', '--is-ancestor', older, newer])).code === 0;
  }

  /** For commands that fail when they have no answer. */
  async lineIfAny(args: string[]): Promise<string | null> {
    const { code, stdout } = await this.attempt(args);
    return code === 0 ? stdout.toString().trim() : null;
  }
}
