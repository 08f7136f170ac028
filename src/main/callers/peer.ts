import { z } from 'zod';

/** A socket client's first message. */
export const Hello = z.object({
  token: z.string(),
  kind: z.enum(['window', 'terminal', 'mcp', 'paperclip']),
  tools: z.enum(['belay', 'antigravity']).default('belay'),
  defaults: z.record(z.string(), z.string()).default({}),
  pid: z.number().int(),
  cwd: z.string(),
  marker: z.string().nullable(),
  interactive: z.boolean(),
});
export type Hello = z.infer<typeof Hello>;

export interface Peer {
  hello: Hello;
  send(message: unknown): void;
  /** Aborts when the peer has nothing more to say. */
  signal: AbortSignal;
  /** Whether it can no longer hear replies either. */
  isGone(): boolean;
  end(): void;
}

export interface PeerHandler {
  message(value: unknown): void;
  unreadable(problem: string): void;
}
