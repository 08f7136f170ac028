import { z } from 'zod';
import type { SettingsState } from '../settings.ts';
import { returns } from './method.ts';

/** Things that change. A viewer waits on their revisions and then fetches, so a slow one costs the host nothing. */
export const Topic = z.enum([
  'host',
  'runs',
  'approvals',
  'providers',
  'settings',
  'terminals',
  'rules',
  'history',
  'remote',
]);
export type Topic = z.infer<typeof Topic>;
export type Revisions = Record<Topic, number>;

export interface HostStatus {
  version: string;
  pid: number;
  mode: 'desktop' | 'windowless';
  dataFolder: string;
  /** The user's home, for showing paths as `~/…`. */
  homeFolder: string;
  slots: { used: number; total: number; queued: number };
  /** Names of the MCP clients connected now. */
  clients: string[];
  tokensToday: number;
  /** A fault of the host itself, such as a full disk. */
  problem: string | null;
  /** Why the window could not be opened, with the remedy, until it has been. */
  windowProblem: string | null;
  /** The latest request to show the window. `serial` grows with each one. */
  reveal: { serial: number; runId: number | null };
}

export const hostApi = {
  'host.status': returns<HostStatus>()(z.void()),
  /** Returns once a topic's revision differs from the one given, or after 30 s. */
  'host.watch': returns<Revisions>()(z.partialRecord(Topic, z.number())),
  /** Shows the window, starting it if the host is windowless. With `inTray` it is only started. */
  'host.reveal': returns<void>()(
    z.strictObject({ runId: z.number().int().optional(), inTray: z.boolean().default(false) }),
  ),
  /** Interrupts live runs and stops the host. */
  'host.quit': returns<void>()(z.void()),

  'settings.get': returns<SettingsState>()(z.void()),
  /** Changes the top-level keys given, keeping the file's comments. The window only. */
  'settings.update': returns<SettingsState>()(z.record(z.string(), z.unknown())),
};
