import type { Shell } from '../../../shared/approval.ts';
import type { WorktreePlace } from '../../../shared/changes.ts';

/** What rules need to know about the run that asks, and about the machine. */
export interface RuleContext {
  runId: number;
  /** The run's folder. */
  cwd: string;
  /** The other folders that it was given. */
  addDirs?: string[];
  /** Whether the run, or one that delegated it, works unasked in a sandbox, so that a command which asks would leave. */
  leavesSandbox?: boolean;
  /** The setting of that name. */
  allowReading: boolean;
  /** Patterns for the files that the agent CLIs' own settings keep from being read. `null` if that is not known. */
  hiddenByClis: string[] | null;
  /** Set for a run on a target, whose paths mean nothing on this computer's disk. */
  target?: string;
  /** Set for a run in a worktree, where the project's rules hold. */
  worktree?: WorktreePlace;
  dataFolder: string;
  home: string;
  /** The environment that the CLIs get, which may move their configuration. */
  env: Record<string, string | undefined>;
  platform: NodeJS.Platform;
  /** On Windows, the shell that will run the command at hand, if that is known. */
  shell?: Shell;
  now: number;
}
