import type { CallerRecord } from '../../shared/caller.ts';
import type { Environment } from '../machines/process/cli.ts';

export type Right =
  /** Read runs and their changes, and see masked cards. */
  | 'see'
  | 'stop'
  /** Start runs, and write to them. */
  | 'steer'
  /** The rest of what a program needs to work with runs: to read settings, rules and History, probe and hand off. */
  | 'work'
  /** Bring a sandbox, and variables, for a run of its own. */
  | 'bring'
  /** Let a device in, or open the way for one. */
  | 'pair'
  /** List devices and revoke them. */
  | 'revoke'
  /** Read and change its own record as a paired device. */
  | 'beDevice'
  /** Stop the host, and with it everyone's runs. */
  | 'quit'
  /** Otherwise it sees the History of its own folder, and what `historyAccess` adds. */
  | 'readAllHistory'
  /** See cards unmasked, and answer them. */
  | 'answer'
  /** Take back and put back a run's file changes. */
  | 'undo'
  /** Delete a run whose work is safe. */
  | 'remove'
  /** List the conversations in the user's own terminals, and turn watching on or off. */
  | 'watch'
  /** Give a run any access without a card. */
  | 'exceedCeiling'
  /** Settings, rules, terminals, worktrees, deleting, and whatever else is not opened to others. */
  | 'manage';

/** Who is asking. Only `identify.ts` makes one. */
export interface Caller extends CallerRecord {
  rights: ReadonlySet<Right>;
  /** Whether it descends from anything that the host started: a run, a terminal pane, a probe. */
  startedByBelay: boolean;
  /** Whether it descends from a watched conversation. */
  isWatched: boolean;
  /** Its working folder. The window has none. */
  folder: string | null;
  /** What it would give the runs that it starts. The window has none, and a run has those that it was given. */
  variables: Environment;
  /** Aborts when the caller goes away or cancels. It ends waits, never runs. */
  signal: AbortSignal;
}

/** The part that may be stored and shown. */
export function recordOf({ id, kind, name, runId }: CallerRecord): CallerRecord {
  return runId === undefined ? { id, kind, name } : { id, kind, name, runId };
}
