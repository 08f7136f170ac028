import type { Input } from '../../shared/api/index.ts';
import { commandOf, type Message, parseCommand } from '../../shared/message.ts';
import type { Caller } from '../callers/caller.ts';
import { composeMessage } from './compose.ts';
import type { LiveRun } from './live-run.ts';
import type { RunParts } from './parts.ts';

/** Lets a person read and change the messages that an agent does not have yet. */
export class WaitingMessages {
  readonly #parts: RunParts;

  constructor(parts: RunParts) {
    this.#parts = parts;
  }

  read(id: number, messageId: string): Message {
    const { runs, outbox } = this.#parts;
    if (!runs.read({ id }).messages.some((each) => each.id === messageId)) throw gone(id);
    return outbox.read(messageId);
  }

  async edit({ id, messageId, prompt, attachments }: Input<'runs.editMessage'>, caller: Caller): Promise<void> {
    const { runs, outbox } = this.#parts;
    if (prompt === undefined && !attachments?.length) throw new Error('The message is empty. Remove it instead.');
    const before = commandOf(this.read(id, messageId));
    const command = before !== undefined && before.name === parseCommand(prompt ?? '')?.name;
    const { parts } = await composeMessage(this.#parts, { prompt, attachments, command }, runs.read({ id }), caller);
    const live = this.#holderOf(id, messageId);
    outbox.replace(live.run, { id: messageId, parts });
    live.rearrange(live.changeableMessages.map((each) => (each.id === messageId ? { ...each, parts } : each)));
  }

  move(id: number, messageId: string, before: string | null): void {
    const live = this.#holderOf(id, messageId);
    const { changeableMessages: all } = live;
    const others = all.filter((each) => each.id !== messageId);
    if (before === messageId) return;
    // If `before` is already being sent it is not in the list, and the message goes to the front of the rest.
    const place =
      before === null
        ? others.length
        : Math.max(
            0,
            others.findIndex((each) => each.id === before),
          );
    live.rearrange(others.toSpliced(place, 0, ...all.filter((each) => each.id === messageId)));
  }

  sendNow(id: number, messageId: string): void {
    this.#holderOf(id, messageId).dispatch({ type: 'steer', id: messageId });
  }

  /** Returns the message, so that a person can write it anew. */
  discard(id: number, messageId: string): Message {
    const { runs, outbox } = this.#parts;
    const message = this.read(id, messageId);
    const isUnsent = runs.read({ id }).messages.some((each) => each.id === messageId && each.state === 'unsent');
    const live = isUnsent ? undefined : this.#holderOf(id, messageId);
    live?.rearrange(live.changeableMessages.filter((each) => each.id !== messageId));
    runs.edit(id, (run) => outbox.remove(run, messageId));
    return message;
  }

  #holderOf(id: number, messageId: string): LiveRun {
    const live = this.#parts.runs.find(id);
    if (!live?.changeableMessages.some((each) => each.id === messageId)) throw gone(id);
    return live;
  }
}

function gone(id: number): Error {
  return new Error(`That message no longer waits for run ${id}. It is on its way, or was sent or discarded.`);
}
