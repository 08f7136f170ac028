import { isDeepStrictEqual } from 'node:util';
import type { CallerRecord } from '../../shared/caller.ts';
import type { ForkPoint } from '../../shared/conversation.ts';
import type { RunEvent } from '../../shared/event.ts';
import {
  type Attachment,
  attachmentsOf,
  type Message,
  type MessagePart,
  textOf,
  type UndeliveredMessage,
  unsentWarning,
} from '../../shared/message.ts';
import type { Run } from '../../shared/run.ts';
import { oneLine } from '../../shared/text.ts';
import type { Redactor } from '../storage/masking/redact.ts';
import type { MessageStore } from '../storage/message-store.ts';
import type { Journal } from './journal.ts';
import type { Outcome } from './run-state.ts';

const PREVIEW_CHARS = 200;

/** Keeps each message until its agent has it. A run's `messages` holds their order and states, and this their parts. */
export class Outbox {
  readonly #store: MessageStore;
  readonly #journal: Journal;
  readonly #redactor: Redactor;
  /** The true parts of messages that hold a credential, which never reaches the disk. */
  readonly #unmasked = new Map<string, MessagePart[]>();

  constructor(store: MessageStore, journal: Journal, redactor: Redactor) {
    this.#store = store;
    this.#journal = journal;
    this.#redactor = redactor;
  }

  /** It takes the place of an unsent message that says the same. */
  add(run: Run, { id, parts }: Message, sender: CallerRecord): void {
    const entry = this.#keep(run, { id, parts }, sender);
    const same = run.messages.filter(
      (other) =>
        other.state === 'unsent' && other.preview === entry.preview && saysTheSame(this.read(other.id).parts, parts),
    );
    for (const other of same) this.remove(run, other.id);
    run.messages.push(entry);
  }

  /** Gives a queued message new parts. */
  replace(run: Run, message: Message): void {
    run.messages = run.messages.map((each) => (each.id === message.id ? this.#keep(run, message, each.sender) : each));
  }

  /** Keeps an image of the agent's for as long as the run. */
  keepImage(run: Run, image: Attachment): void {
    this.#journal.alongside(run, () => this.#store.putAttachment(run.id, image));
  }

  /** For a message that was delivered, discarded or handed on. */
  remove(run: Run, id: string): void {
    const message = run.messages.find((each) => each.id === id);
    if (!message) return;
    run.messages = run.messages.filter((each) => each !== message);
    run.warnings = run.warnings.filter((warning) => warning !== unsentWarning(message));
    this.#unmasked.delete(id);
    this.#journal.alongside(run, () => this.#store.delete(id));
  }

  /** As it was written, or masked if the host has restarted since. */
  read(id: string): Message {
    return { id, parts: this.#unmasked.get(id) ?? this.#store.partsOf(id) };
  }

  /** As it was written. An agent must never get a mask in place of a credential. */
  whole({ id, masked, preview }: UndeliveredMessage): Message {
    if (!masked || this.#unmasked.has(id)) return this.read(id);
    throw new Error(`“${preview}” held a credential, which Belay did not keep when it restarted. Write it anew.`);
  }

  #keep(run: Run, { id, parts }: Message, sender: CallerRecord): UndeliveredMessage {
    const stored = parts.map((part) =>
      part.type === 'attachment' && part.kind !== 'text' ? part : this.#redactor.value(part),
    );
    const masked = !isDeepStrictEqual(stored, parts);
    if (masked) this.#unmasked.set(id, parts);
    else this.#unmasked.delete(id);
    this.#journal.alongside(run, () => this.#store.put(run.id, { id, parts: stored }));
    const names = attachmentsOf({ parts: stored }).map(({ name }) => name);
    const preview = oneLine(textOf({ parts: stored }) || names.join(', '), PREVIEW_CHARS);
    return { id, state: 'queued', preview, ...(names.length > 0 && { attachments: names }), sender, masked };
  }
}

function saysTheSame(one: MessagePart[], other: MessagePart[]): boolean {
  const withoutIds = (parts: MessagePart[]): unknown => parts.map((part) => ({ ...part, id: '' }));
  return isDeepStrictEqual(withoutIds(one), withoutIds(other));
}

/** Marks the queued messages as unsent, but for those that still wait, and returns the events that end the turn. */
export function closeTurn(
  run: Run,
  { status, error }: Outcome,
  stillWaiting: readonly Message[],
  point?: ForkPoint,
): RunEvent[] {
  const unsent = run.messages.filter(({ id, state }) => state === 'queued' && !stillWaiting.some((it) => it.id === id));
  for (const message of unsent) Object.assign(message, { state: 'unsent', stage: undefined });
  const warnings = unsent.map(unsentWarning);
  if (
    error &&
    run.conversationId === null &&
    !run.pendingStart &&
    !run.messages.some(({ state }) => state === 'unsent')
  ) {
    warnings.push('No conversation began, so the agent does not know the task. Repeat it in your next message.');
  }
  return [
    ...warnings.map((text): RunEvent => ({ type: 'notice', level: 'warning', text })),
    {
      type: 'turn-end',
      status,
      error: error ?? undefined,
      unsent: unsent[0] && unsent.map(({ id }) => id),
      turn: run.progress.turns || undefined,
      point,
    },
  ];
}
