import { z } from 'zod';
import { TargetName } from './target.ts';

/** The same in the host and in the pane, so that a replay holds all that was shown. */
export const SCROLLBACK_LINES = 2000;

export const TerminalSize = z.strictObject({
  cols: z.number().int().min(2).max(1000),
  rows: z.number().int().min(1).max(500),
});
export type TerminalSize = z.infer<typeof TerminalSize>;

const Color = z.string().regex(/^#[0-9a-f]{6}$/i);
/** What a program is told when it asks, so that it can choose a light or a dark look. */
export const TerminalColors = z.strictObject({ foreground: Color, background: Color });
export type TerminalColors = z.infer<typeof TerminalColors>;

/** It reaches a CLI's arguments, so it may not read as a flag or mean something to a Windows launcher. */
const ConversationId = z.string().regex(/^[A-Za-z0-9][\w.:-]{0,199}$/, 'That is not the id of a conversation');

/** Absent for this computer. */
const target = TargetName.optional();

export const TerminalRequest = z.discriminatedUnion('kind', [
  z.strictObject({ kind: z.literal('shell'), cwd: z.string(), target }),
  z.strictObject({ kind: z.literal('interactive'), provider: z.string(), cwd: z.string(), target }),
  /** `method` is one of the provider's `signInMethods`. */
  z.strictObject({ kind: z.enum(['signIn', 'signOut']), provider: z.string(), target, method: z.string().optional() }),
  z.strictObject({ kind: z.literal('resume'), provider: z.string(), conversationId: ConversationId, cwd: z.string() }),
  /** The project's `run` command, in the run's worktree. */
  z.strictObject({ kind: z.literal('script'), runId: z.number().int().positive() }),
  /** Ends the run's process, then resumes its conversation. */
  z.strictObject({ kind: z.literal('takeOver'), runId: z.number().int().positive() }),
]);
export type TerminalRequest = z.infer<typeof TerminalRequest>;

export interface TerminalExit {
  code: number;
  /** Such as `SIGKILL`. */
  signal: string | null;
  /** Set if it ended because its target went out of reach. */
  lost?: boolean;
}

/** Windows redraws a terminal that is resized, which xterm must know, or it shows lines twice or not at all. */
export interface WindowsPty {
  backend: 'conpty';
  buildNumber: number;
}

export interface TerminalInfo {
  /** Counted apart from runs, and only for as long as the host lives. */
  id: number;
  kind: TerminalRequest['kind'];
  title: string;
  provider: string | null;
  conversationId: string | null;
  /** The run that it took over. */
  runId: number | null;
  cwd: string;
  target?: string;
  /** What to do in it, such as `Type /auth`. */
  hint: string | null;
  createdAt: number;
  windowsPty?: WindowsPty;
  /** Set once its processes have gone. It stays readable until it is closed. */
  exit: TerminalExit | null;
}

export interface TerminalOutput {
  text: string;
  /** Whether `text` draws the whole terminal anew, rather than going on from the last read. */
  replay: boolean;
  /** Whether nothing more will come. */
  ended: boolean;
}

export function isAccountTerminal({ kind }: Pick<TerminalInfo, 'kind'>): boolean {
  return kind === 'signIn' || kind === 'signOut';
}

export function describeExit({ code, signal, lost }: TerminalExit): string {
  if (lost) return 'The connection was lost';
  if (signal) return `Ended by ${signal}`;
  return code === 0 ? 'Exited' : `Exited with status ${code}`;
}
