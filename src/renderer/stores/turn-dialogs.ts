import { create } from 'zustand';
import { draftKey } from './drafts.ts';
import { messageDrafts } from './message-drafts.ts';

/** The dialog that is open, if one is. A fork without a turn goes on from the last that ended. */
export const useTurnDialog = create<{ fork?: { id: number; turn?: number }; rewind?: { id: number; turn: number } }>(
  () => ({}),
);

export function forkDraftKey(runId: number): string {
  return draftKey('run', runId, 'fork');
}

export function openFork(fork: { id: number; turn?: number }, prompt = ''): void {
  const key = forkDraftKey(fork.id);
  messageDrafts.edit(key, { text: [messageDrafts.get(key).text, prompt].filter(Boolean).join('\n\n') });
  useTurnDialog.setState({ fork }, true);
}

export function openRewind(rewind: { id: number; turn: number }): void {
  useTurnDialog.setState({ rewind }, true);
}

export function closeTurnDialog(): void {
  useTurnDialog.setState({}, true);
}
