import { nameFiles } from '../../../shared/changes.ts';
import { commandOf, type Message } from '../../../shared/message.ts';
import { nameTurns, type UndoSummary } from '../../../shared/undo.ts';
import type { UndoStore } from './undo-store.ts';

const DEEDS = {
  undo: 'undid the file changes of',
  revert: 'reverted some of the changes of',
  redo: 'put back the undone changes of',
};

export function describeUndo({ kind, turns, paths }: Omit<UndoSummary, 'id'>): string {
  return `The user ${DEEDS[kind]} ${nameTurns(turns)}: ${nameFiles(paths)}.`;
}

/** Tells an agent what a person has undone since its last message, or it would build on files that are gone. */
export class UndoNews {
  readonly #store: Pick<UndoStore, 'ofRun' | 'markTold'>;

  constructor(store: Pick<UndoStore, 'ofRun' | 'markTold'>) {
    this.#store = store;
  }

  /** Call `delivered` once the agent has the message. Until then the news goes with the next one too. */
  addTo(runId: number, message: Message): { message: Message; delivered(): void } {
    // A CLI would take the news for a command's arguments.
    const untold = commandOf(message) ? [] : this.#store.ofRun(runId).filter(({ told }) => !told);
    const text = `[From Belay] ${untold.map(describeUndo).join(' ')} Read those files again before you rely on them, and do not repeat what was taken back unless you are asked to.`;
    return {
      message: untold.length > 0 ? { ...message, parts: [...message.parts, { type: 'text', text }] } : message,
      delivered: () => {
        for (const { id } of untold) this.#store.markTold(id);
      },
    };
  }
}
