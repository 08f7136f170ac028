import type { RunEvent } from '../../../shared/event.ts';
import type { Cli } from '../../machines/process/cli.ts';
import type { Scan } from './scan.ts';

/** Enough to find a CLI's files on this computer. */
export type UserHome = Pick<Cli, 'env' | 'home'>;

/** Turns a CLI's own records into the events that live runs use. It opens nothing for writing. */
export interface HistoryReader {
  provider: string;
  /** Runs at every sync, so it reads no conversation. */
  sources(user: UserHome, scan: Scan): Source[];
}

/** Where one conversation is recorded. */
export interface Source {
  /** A file, with `#` and an id after it if the file holds many conversations. */
  path: string;
  bytes: number;
  modifiedAt: number;
  /** Differs whenever there may be something new to read. */
  stamp: string;
  /** Goes on from the `cursor` of an earlier batch, or starts at the beginning. Yields at least once. */
  read(cursor: string | null): AsyncIterable<Batch>;
}

export interface Batch {
  /** `null` until the source has said which conversation it holds. */
  about: About | null;
  entries: Entry[];
  /** In the whole source so far. */
  damagedLines: number;
  doneBytes: number;
  /** Stored without masking, so it holds ids and numbers, never what was said. */
  cursor: string;
}

/** What is left out stays as it was. */
export interface About {
  conversationId: string;
  /** The `conversationId` of the agent that started this one. */
  parent?: string;
  cwd?: string;
  /** The CLI's own. */
  title?: string;
}

export type Entry = Put | Drop;

/** Adds an event, or replaces the one with the same key. So reading a source twice changes nothing. */
export interface Put {
  key: string;
  at: number;
  event: RunEvent;
  /** Begins a turn without being a prompt. */
  opensTurn?: boolean;
  /** Ignored unless there is an event to replace. */
  amends?: boolean;
  /** The record does not say so itself. Ignored if later turns are already stored. */
  inferred?: boolean;
  /** For usage: the key names one model call among all conversations, so that a fork's copy of it counts once. */
  sharedKey?: boolean;
}

/** Takes back the events whose keys start with `drop`, and with `onward` all later ones too. */
export interface Drop {
  drop: string;
  onward?: boolean;
}

/** Keys the events that one record gives. */
export function keyed(key: string, at: number, events: RunEvent[]): Put[] {
  return events.map((event, index) => ({ key: `${key}:${index}`, at, event }));
}

export function notice(text: string): RunEvent {
  return { type: 'notice', level: 'info', text };
}

export const TURN_SUCCEEDED: RunEvent = { type: 'turn-end', status: 'succeeded' };
export const TURN_CANCELLED: RunEvent = { type: 'turn-end', status: 'cancelled' };

export function turnFailed(message: string): RunEvent {
  return { type: 'turn-end', status: 'failed', error: { kind: 'other', message } };
}

/** `undefined` for text that is no JSON. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
