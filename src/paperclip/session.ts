import { createHash } from 'node:crypto';
import type { AdapterSessionCodec } from '@paperclipai/adapter-utils';
import { z } from 'zod';
import { type Targets, targetNamed } from '../shared/target.ts';
import { machinesOf } from './place.ts';

/** All that Paperclip keeps between heartbeats. */
const Session = z.object({
  sessionId: z.string().min(1),
  provider: z.string(),
  /** Not `cwd`, which Paperclip rewrites when it moves a task to another workspace. */
  folder: z.string(),
  /** Never a pool: the conversation is on the one machine that had it. */
  target: z.string().optional(),
  machine: z.string().optional(),
});
export type Session = z.infer<typeof Session>;

export function readSession(raw: unknown): Session | null {
  return Session.safeParse(raw).data ?? null;
}

export const sessionCodec: AdapterSessionCodec = {
  deserialize: readSession,
  serialize: readSession,
  getDisplayId: (params) => readSession(params)?.sessionId ?? null,
};

/** Changes when a target's name is pointed elsewhere. Hashed, because a command may hold a secret. */
export function machineOf(targets: Targets, name: string | undefined): string | undefined {
  const target = name === undefined ? undefined : targetNamed(targets, name);
  if (!target) return undefined;
  const route = 'ssh' in target ? [target.ssh, ...target.args] : target.command;
  return createHash('sha256').update(JSON.stringify(route)).digest('hex').slice(0, 16);
}

/** What keeps a saved conversation from going on here, or `null`. */
export function whatChanged(
  saved: Session,
  now: { provider: string; cwd: string; target?: string },
  targets: Targets,
): 'provider' | 'target' | 'workspace' | null {
  if (saved.provider !== now.provider) return 'provider';
  const allowed = machinesOf(now, targets);
  if (!allowed.includes(saved.target) || saved.machine !== machineOf(targets, saved.target)) return 'target';
  return saved.folder === now.cwd ? null : 'workspace';
}
