import { existsSync } from 'node:fs';
import type { Run, RunSummary } from '../../shared/run.ts';
import { describePlace } from '../../shared/target.ts';
import type { RunStore } from '../storage/run-store.ts';
import type { LiveRuns } from './live-runs.ts';

/** A conversation, and where someone wants to go on with it. */
export type ConversationUse = Pick<Run, 'provider' | 'conversationId' | 'cwd' | 'target'>;

/** A conversation belongs to the machine and folder where it began, and to one run or terminal at a time. */
export class Conversations {
  readonly #store: RunStore;
  readonly #runs: LiveRuns;
  /** By provider and conversation: why no run may use it just now. */
  readonly #reserved = new Map<string, string>();

  constructor(store: RunStore, runs: LiveRuns) {
    this.#store = store;
    this.#runs = runs;
  }

  /** Throws unless a run may use it. `runId` is that run, if it exists already. */
  check(use: ConversationUse, runId: number | null): void {
    const refusal = this.#reserved.get(keyOf(use));
    if (refusal) throw new Error(refusal);
    this.#checkFree(use, runId, 'Send your message to that run.');
  }

  /** Sets it aside for a terminal, which takes over from `runId`. Runs get `refusal` until the result is called. */
  reserve(use: ConversationUse, runId: number | null, refusal: string): () => void {
    this.#checkFree(use, runId, 'Take that run over instead.');
    this.#reserved.set(keyOf(use), refusal);
    return () => void this.#reserved.delete(keyOf(use));
  }

  /** Oldest first. */
  runsIn({ provider, conversationId }: Pick<ConversationUse, 'provider' | 'conversationId'>): RunSummary[] {
    return conversationId ? this.#store.inConversation(provider, conversationId) : [];
  }

  #checkFree(use: ConversationUse, runId: number | null, remedy: string): void {
    const others = this.runsIn(use).filter(({ id }) => id !== runId);
    const holder = others.find(({ id }) => this.#runs.find(id));
    if (holder) throw new Error(`That conversation is open in run ${holder.id}. ${remedy}`);
    const origin = others.find((run) => run.error?.kind !== 'conversation' && !mayHaveMoved(run, use));
    if (origin && describePlace(origin) !== describePlace(use)) {
      throw new Error(`That conversation began in ${describePlace(origin)}, and resumes only there.`);
    }
  }
}

/** A conversation follows its folder to a new name. On a target only the adapter can see whether that has happened. */
function mayHaveMoved({ cwd, target, worktree }: RunSummary, use: ConversationUse): boolean {
  return !worktree && target === use.target && (target !== undefined || !existsSync(cwd));
}

function keyOf({ provider, conversationId }: ConversationUse): string {
  return `${provider} ${conversationId}`;
}
