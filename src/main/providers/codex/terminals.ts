import { z } from 'zod';
import type { BackgroundCommand } from '../../../shared/conversation.ts';
import type { Connection } from './connection.ts';

const Terminal = z.object({ itemId: z.string(), processId: z.string(), command: z.string() });
const TerminalList = z.object({ data: z.array(Terminal) });
const ItemEvent = z.object({ threadId: z.string(), item: z.object({ type: z.string(), id: z.string() }) });

export interface TerminalsOwner {
  connection: Connection;
  /** The title of a call that has not ended. */
  titleOf(itemId: string): string | undefined;
  report(background: BackgroundCommand[]): void;
}

/** The commands that are still running. Codex counts each as a background terminal, even while the model waits for it. */
export class Terminals {
  readonly #owner: TerminalsOwner;
  /** By item. A command is `awaited` until the model has gone on without it. */
  readonly #running = new Map<string, { threadId: string; awaited: boolean }>();

  constructor(owner: TerminalsOwner) {
    this.#owner = owner;
  }

  hear(method: string, params: unknown): void {
    if (method !== 'item/started' && method !== 'item/completed') return;
    const event = ItemEvent.safeParse(params).data;
    if (!event) return;
    const { threadId, item } = event;
    if (item.type === 'agentMessage' || item.type === 'reasoning') this.release(threadId);
    else if (item.type !== 'commandExecution') return;
    else if (method === 'item/started') this.#running.set(item.id, { threadId, awaited: true });
    else this.#forget(item.id);
  }

  /** The commands of this thread, or of all, go on in the background. */
  release(threadId?: string): void {
    const awaited = [...this.#running.values()].filter(
      (each) => each.awaited && (threadId ?? each.threadId) === each.threadId,
    );
    for (const command of awaited) command.awaited = false;
    if (awaited.length > 0) this.#report();
  }

  async stopAwaited(): Promise<void> {
    const awaited = [...this.#running].filter(([, { awaited }]) => awaited);
    await Promise.all(awaited.map(([id]) => this.stop(id)));
  }

  async stop(itemId: string): Promise<void> {
    const { connection } = this.#owner;
    const threadId = this.#running.get(itemId)?.threadId;
    if (threadId === undefined) return;
    const { data } = await connection.read('thread/backgroundTerminals/list', { threadId }, TerminalList);
    const processId = data.find((each) => each.itemId === itemId)?.processId;
    if (processId) await connection.request('thread/backgroundTerminals/terminate', { threadId, processId });
    this.#forget(itemId);
  }

  #forget(itemId: string): void {
    const wasListed = this.#running.get(itemId)?.awaited === false;
    this.#running.delete(itemId);
    if (wasListed) this.#report();
  }

  #report(): void {
    const { report, titleOf } = this.#owner;
    report([...this.#running].flatMap(([id, { awaited }]) => (awaited ? [] : { id, command: titleOf(id) ?? '' })));
  }
}
