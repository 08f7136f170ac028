import { isDeepStrictEqual } from 'node:util';
import { type Access, isSandboxed, READ_ONLY } from '../../../shared/access.ts';
import { FailureError } from '../../../shared/failure.ts';
import type { Boundary } from '../../approvals/confinement/boundary.ts';
import { pathStyle } from '../../machines/paths/folders.ts';
import { proveUnlessKnown } from '../known-proofs.ts';
import type { SessionContext } from '../provider.ts';
import type { Connection } from './connection.ts';
import { proveSandbox } from './sandbox-proof.ts';
import { type SandboxSettings, SettingsReport, translateBoundary, writesProject } from './sandbox-settings.ts';
import { writeShellSetup } from './shell-setup.ts';

/** How the next command will run. */
export interface Footing {
  /** What Belay holds it to, or `null` at a level where it sets no sandbox. */
  boundary: Boundary | null;
  /** Also true for a sandbox of the user's own. */
  isSandboxed: boolean;
  /** Whether the CLI heeds a request to run outside the sandbox. */
  mayLeave: boolean;
  /** The `ask` rules of the user's and the project's settings. */
  askRules: string[];
}

/** Keeps the CLI's own sandbox in step with the run's level. Nothing is saved: it all lasts for one process. */
export class Sandbox {
  private readonly context: SessionContext;
  private readonly connection: Connection;
  private readonly hasOwnSandbox: boolean;
  /** Read before Belay's settings join the others. */
  private report: Promise<unknown> | undefined;
  private readonly proofs = new Map<Boundary, Promise<void>>();
  private readonly visited = new Set<string>();
  private applied: SandboxSettings | null = null;
  private footing: Footing | undefined;
  private queue: Promise<unknown> = Promise.resolve();

  constructor(context: SessionContext, connection: Connection, hasOwnSandbox: boolean) {
    this.context = context;
    this.connection = connection;
    this.hasOwnSandbox = hasOwnSandbox;
    void connection.ended.then(() => this.removeLeftovers()).catch(() => {});
  }

  /** Call it before each command, with its folder. Throws `FailureError` if a sandbox is needed and there is none. */
  prepare(cwd: string): Promise<Footing> {
    this.visited.add(cwd);
    const footing = this.queue.then(() => this.follow());
    this.queue = footing.catch(() => {});
    return footing;
  }

  /**
   * Makes the next command look for protected files again, after something outside the sandbox may have changed them.
   */
  forgetFiles(): void {
    this.footing = undefined;
  }

  /** The settings for a level, once they have been seen to hold. */
  async prove(access: Access): Promise<SandboxSettings> {
    const boundary = await this.context.boundary(access);
    const settings = await translateBoundary(this.context, boundary, await this.readReport());
    // The whole report, since an administrator's settings reach the proof too.
    const basis = [settings, await this.report];
    const proof =
      this.proofs.get(boundary) ??
      proveUnlessKnown(this.context, boundary, basis, () => proveSandbox(this.context, boundary, settings));
    this.proofs.set(boundary, proof);
    await proof;
    return settings;
  }

  private async follow(): Promise<Footing> {
    const { context } = this;
    const level = context.isPlanning() ? READ_ONLY : context.access();
    const confines = level.sandbox === 'read-only' || isSandboxed(level);
    if (confines && context.cli.machine.platform === 'win32') throw new FailureError('unsupported', NOT_ON_WINDOWS);
    const boundary = confines ? await context.boundary(level) : null;
    if (this.footing?.boundary === boundary) return this.footing;

    this.footing = undefined;
    const { effective } = await this.readReport();
    const settings = confines ? await this.prove(level) : null;
    if (!isDeepStrictEqual(settings, this.applied)) {
      await writeShellSetup(context, boundary);
      // What the file of settings closes cannot be opened again, but this replaces what it last sent.
      await this.connection.request('apply_flag_settings', { settings: { sandbox: settings } });
      this.applied = settings;
    }
    this.footing = {
      boundary,
      isSandboxed: confines || this.hasOwnSandbox,
      askRules: effective.permissions.ask,
      mayLeave: effective.sandbox.allowUnsandboxedCommands && (!boundary || writesProject(boundary)),
    };
    return this.footing;
  }

  private async readReport(): Promise<SettingsReport> {
    this.report ??= this.connection.request('get_settings');
    return SettingsReport.parse(await this.report);
  }

  /** The sandbox leaves two empty folders wherever a command began. `rmdir` removes nothing that has content. */
  private async removeLeftovers(): Promise<void> {
    if (this.proofs.size === 0) return;
    const { cli, cwd, options } = this.context;
    const { join } = pathStyle(cwd);
    const folders = new Set([cwd, ...options.addDirs, ...this.visited]);
    const args = [...folders].flatMap((it) => [join(it, '.claude', '.cc-writes'), join(it, '.claude')]);
    const scope = cli.machine.openScope();
    await scope.exec({ file: 'rmdir', args, env: cli.env, cwd: cli.home }).finally(() => scope.kill());
  }
}

const NOT_ON_WINDOWS = 'Claude Code has no sandbox on native Windows. Use approvals "ask", or run Belay in WSL.';

export function refuseAccess(access: Access, platform: NodeJS.Platform = process.platform): string | null {
  return platform === 'win32' && isSandboxed(access) ? NOT_ON_WINDOWS : null;
}
