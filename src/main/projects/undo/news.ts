import { nameFiles } from '../../../shared/changes.ts';
import { commandOf, type Message } from '../../../shared/message.ts';
import { nameTurns, type UndoSummary } from '../../../shared/undo.ts';
import type { UndoRecord, UndoStore } from './undo-store.ts';

const DEEDS = {
  undo: { what: 'the file changes', did: 'undid', done: 'undone' },
  revert: { what: 'some of the changes', did: 'reverted', done: 'reverted' },
  redo: { what: 'the undone changes', did: 'put back', done: 'put back' },
};

/** It names nobody, since the person who did it and a caller read the same words. */
export function describeUndo({ kind, turns, paths }: Omit<UndoSummary, 'id'>): string {
  const { what, done } = DEEDS[kind];
  return `${what.replace(/^./, (letter) => letter.toUpperCase())} of ${nameTurns(turns)} were ${done}: ${nameFiles(paths)}.`;
}

function tellAgent({ kind, turns, paths }: UndoRecord): string {
  const { what, did } = DEEDS[kind];
  return `The user ${did} ${what} of ${nameTurns(turns)}: ${nameFiles(paths)}.`;
}

/** What an agent remembers after a fork or a rewind. */
export interface Recollection {
  /** When it got the last message that it remembers. */
  lastToldAt: number;
  hasTurn(turn: number): boolean;
}

type NewsStore = Pick<UndoStore, 'add' | 'ofRun' | 'setTold'>;

/** Tells an agent what a person has undone since its last message, or it would build on files that are gone. */
export class UndoNews {
  readonly #store: NewsStore;

  constructor(store: NewsStore) {
    this.#store = store;
  }

  /** Call `delivered` once the agent has the message. Until then the news goes with the next one too. */
  addTo(runId: number, message: Message): { message: Message; delivered(): void } {
    // A CLI would take the news for a command's arguments.
    const untold = commandOf(message) ? [] : this.#store.ofRun(runId).filter(({ told }) => !told);
    const text = `[From Belay] ${untold.map(tellAgent).join(' ')} Read those files again before you rely on them, and do not repeat what was taken back unless you are asked to.`;
    return {
      message: untold.length > 0 ? { ...message, parts: [...message.parts, { type: 'text', text }] } : message,
      delivered: () => {
        for (const { id } of untold) this.#store.setTold(id, true);
      },
    };
  }

  /** After a rewind: the news that went with a forgotten message goes with the next one again. */
  tellAgain(runId: number, recollection: Recollection): void {
    for (const { id } of this.#missedBy(runId, recollection)) this.#store.setTold(id, false);
  }

  /** For a fork that shares the run's files. It gets the news alone, and cannot redo anything. */
  passOn(runId: number, forkId: number, recollection: Recollection): void {
    for (const { id: _, ...record } of this.#missedBy(runId, recollection)) {
      this.#store.add({ ...record, runId: forkId, tree: null, inEffect: false, told: false });
    }
  }

  #missedBy(runId: number, { lastToldAt, hasTurn }: Recollection): UndoRecord[] {
    // Turn 0 stands for all the changes in a worktree.
    return this.#store
      .ofRun(runId, lastToldAt)
      .filter(({ turns }) => turns.some((turn) => turn === 0 || hasTurn(turn)));
  }
}
