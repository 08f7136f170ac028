import type { Boundary } from './boundary.ts';

export interface LauncherOrder {
  /** Where to write the script. */
  path: string;
  /** The shell that runs the confined text. */
  shell: string;
  boundary: Boundary;
}

/** What the host asks of the broker, the process that runs the sandbox runtime for one run (`broker-entry.ts`). */
export interface BrokerCalls {
  /** Resolves to the reason if there can be no sandbox. */
  writeLauncher(order: LauncherOrder): Promise<string | null>;
}

/** What the broker asks of the host. */
export interface BrokerQuestions {
  mayReach(host: string): Promise<boolean>;
}
