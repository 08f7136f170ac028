import { z } from 'zod';
import { returns } from './method.ts';

export const ClientId = z.enum([
  'claude-code',
  'claude-desktop',
  'codex',
  'cursor',
  'windsurf',
  'vscode',
  'zed',
  'opencode',
  'gemini',
  'antigravity',
]);
export type ClientId = z.infer<typeof ClientId>;

export const ConnectAction = z.enum(['connect', 'disconnect']);
export type ConnectAction = z.infer<typeof ConnectAction>;

export interface ClientStatus {
  id: ClientId;
  label: string;
  /** The configuration file, which may not exist yet. */
  file: string;
  /** A guess, from its folder or its command. */
  installed: boolean;
  /** `outdated`: there is an entry, and connecting again would repair it. */
  state: 'registered' | 'outdated' | 'absent' | 'unreadable';
  /** Why the file is unreadable, or why a registered entry will not work. */
  problem: string | null;
  /** Whether it is talking to the host now. */
  connected: boolean;
}

export interface ConnectPreview {
  label: string;
  file: string;
  effect: 'create' | 'edit' | 'delete' | 'none';
  /** Belay's entry alone, each line led by `+`, `-` or a space. Empty when the effect is `none`. */
  diff: string;
  fingerprint: string;
}

export interface ConnectResult {
  file: string;
  effect: ConnectPreview['effect'];
  /** A copy of the file as it was; `null` if it held nothing of the user's, or did not change. */
  backup: string | null;
  /** What happened and what to do next, for a person. */
  message: string;
}

const Change = z.strictObject({ client: ClientId, action: ConnectAction });
export type ConnectChange = z.infer<typeof Change>;

export const connectApi = {
  'connect.list': returns<ClientStatus[]>()(z.void()),
  /** JSON to paste into the configuration of any other client. */
  'connect.snippet': returns<string>()(z.void()),
  /** Writes nothing. Fails, with the reason, for a file that cannot be edited safely. */
  'connect.preview': returns<ConnectPreview>()(Change),
  /** Fails if the file has changed since the preview that gave the fingerprint. */
  'connect.apply': returns<ConnectResult>()(Change.extend({ fingerprint: z.string() })),
};
