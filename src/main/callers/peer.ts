import { z } from 'zod';

/** A socket client's first message. All of it is the client's own word: `identify.ts` says what counts. */
export const Hello = z.object({
  token: z.string(),
  protocol: z.number().optional(),
  kind: z.enum(['window', 'terminal', 'mcp', 'paperclip']),
  tools: z.enum(['belay', 'antigravity']).default('belay'),
  defaults: z.record(z.string(), z.string()).default({}),
  cwd: z.string(),
  marker: z.string().nullable(),
  interactive: z.boolean(),
  env: z.record(z.string(), z.string()).default({}),
  windowKey: z.string().optional(),
  /** On Windows, leads to the pipe by which the kernel names the client's process. */
  proof: z.string().optional(),
});
export type Hello = z.infer<typeof Hello>;

export interface Peer {
  hello: Hello;
  /** From the kernel. `null` if it cannot say. */
  pid: number | null;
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
