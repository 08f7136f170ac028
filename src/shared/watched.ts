/** The `runId` of a card or a decision that belongs to a watched conversation. No run has it. */
export const NO_RUN = 0;

/** A title, led by its run's number if it has a run. */
export function numbered(runId: number, title: string): string {
  return runId === NO_RUN ? title : `#${runId} ${title}`;
}

/** A conversation in the user's own terminal, which Belay shows and can answer cards for. */
export interface WatchedConversation {
  /** Lasts as long as the conversation is open and this host runs. */
  id: number;
  provider: string;
  conversationId: string;
  /** Masked. */
  title: string;
  cwd: string;
  status: 'running' | 'waiting' | 'idle';
  startedAt: number;
}

export type ConversationKey = Pick<WatchedConversation, 'provider' | 'conversationId'>;

/** Whether one provider's conversations are watched. */
export interface WatchStatus {
  provider: string;
  label: string;
  isOn: boolean;
  /** How Belay hears of them, in a sentence. */
  how: string;
  /** Why their requests do not reach the inbox although watching is on, with the remedy. */
  problem: string | null;
}
