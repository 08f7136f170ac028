import type { Answer, ApprovalRequest } from '../../shared/approval.ts';
import type { Run } from '../../shared/run.ts';
import type { RunStore } from '../storage/run-store.ts';
import type { Journal } from './journal.ts';
import type { Outcome } from './run-state.ts';
import { outcomeOfFailure } from './tally.ts';

export type BudgetRequest = Extract<ApprovalRequest, { kind: 'budget' }>;

export interface BudgetParts {
  store: RunStore;
  journal: Journal;
  edit(id: number, change: (run: Run) => void): void;
  stopTree(id: number, outcome: Outcome): void;
}

/** A run's token budget covers it and every run that it delegated, at any depth. */
export class Budgets {
  readonly #parts: BudgetParts;
  /** By the run whose budget it is: runs that pause together share one card. */
  readonly #cards = new Map<number, Promise<Answer>>();

  constructor(parts: BudgetParts) {
    this.#parts = parts;
  }

  /** The first budget that is used up among these runs: one, and those above it. */
  exhausted(lineage: number[]): BudgetRequest | null {
    const { journal, store } = this.#parts;
    for (const ownerId of lineage) {
      const budget = journal.get(ownerId)?.budget;
      if (!budget) continue;
      journal.flush();
      const spent = store.treeTokens(ownerId);
      if (spent >= budget.limit) return { kind: 'budget', ownerId, spent, limit: budget.limit, more: budget.step };
    }
    return null;
  }

  /** Whether the run may go on. It may not if a person said no, or if its own card was withdrawn. */
  async topUp(
    lineage: number[],
    ask: (request: BudgetRequest) => Promise<Answer>,
    isPaused: () => boolean,
  ): Promise<boolean> {
    while (isPaused()) {
      const request = this.exhausted(lineage);
      if (!request) return true;
      const card = this.#cards.get(request.ownerId) ?? this.#open(request, ask);
      this.#cards.set(request.ownerId, card);
      const answer = await card;
      if (answer.verdict === 'deny' && !answer.withdrawn) return false;
    }
    return false;
  }

  async #open(request: BudgetRequest, ask: (request: BudgetRequest) => Promise<Answer>): Promise<Answer> {
    const { ownerId, spent, more } = request;
    const answer = await ask(request);
    this.#cards.delete(ownerId);
    if (answer.verdict === 'allow')
      this.#parts.edit(ownerId, (run) => Object.assign(run.budget ?? {}, { limit: spent + more }));
    else if (!answer.withdrawn) {
      const message = `Stopped at the token budget of run ${ownerId}. Send a message to be asked again.`;
      this.#parts.stopTree(ownerId, outcomeOfFailure({ kind: 'denied', message }));
    }
    return answer;
  }
}
