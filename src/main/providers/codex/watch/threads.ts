import { z } from 'zod';
import type { Sighting } from '../../watcher.ts';

export const ThreadStatus = z.object({ type: z.string(), activeFlags: z.array(z.string()).default([]) });

export const Thread = z.object({
  id: z.string(),
  cwd: z.string(),
  name: z.string().nullish(),
  preview: z.string().default(''),
  /** Set for Codex's own errands, such as finding a title. */
  ephemeral: z.boolean().default(false),
  parentThreadId: z.string().nullish(),
  agentNickname: z.string().nullish(),
  /** In seconds. */
  createdAt: z.number(),
  status: ThreadStatus,
});
export type Thread = z.infer<typeof Thread>;

/** The threads that the daemon holds. A sub-agent's counts as part of the conversation that started it. */
export class Threads extends Map<string, Thread> {
  get conversations(): Sighting[] {
    return [...this.values()].filter((each) => !each.parentThreadId).flatMap(({ id }) => this.conversationOf(id) ?? []);
  }

  conversationOf(threadId: string): Sighting | undefined {
    const root = this.#rootOf(threadId);
    if (!root || root.ephemeral) return undefined;
    const active = [...this.values()].filter(({ id, status }) => status.type === 'active' && this.#rootOf(id) === root);
    const waits = active.some(({ status }) => status.activeFlags.some((flag) => flag.startsWith('waitingOn')));
    return {
      conversationId: root.id,
      cwd: root.cwd,
      title: root.name || root.preview || undefined,
      status: waits ? 'waiting' : active.length > 0 ? 'running' : 'idle',
      startedAt: root.createdAt * 1000,
    };
  }

  #rootOf(threadId: string): Thread | undefined {
    const thread = this.get(threadId);
    return thread?.parentThreadId ? this.#rootOf(thread.parentThreadId) : thread;
  }
}
