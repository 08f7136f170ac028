import type { Call } from '../../../shared/api/index.ts';
import type { RunSummary } from '../../../shared/run.ts';
import type { Overview } from './overview.ts';
import { approvalNotice, endNotice, type Notice } from './wording.ts';

/** Finds each card and each finished turn once. */
export class News {
  readonly #call: Call;
  readonly #startedAt = Date.now();
  #approvals = new Set<number>();
  /** By run: the turn and outcome last seen. An idle run that is then closed has no news. */
  readonly #endings = new Map<number, string>();

  constructor(call: Call) {
    this.#call = call;
  }

  /** The notices since the last call. Unless they are `wanted` they are dropped, not kept for later. */
  async take({ approvals, changed }: Pick<Overview, 'approvals' | 'changed'>, wanted: boolean): Promise<Notice[]> {
    const cards = approvals.filter(({ id }) => !this.#approvals.has(id));
    this.#approvals = new Set(approvals.map(({ id }) => id));
    const ended = changed.filter((run) => this.#hasJustEnded(run));
    if (!wanted) return [];
    const endings = ended.map(async (run) => {
      // It may have been deleted meanwhile.
      const whole = await this.#call('runs.get', { id: run.id }).catch(() => undefined);
      return endNotice(run, whole?.answer ?? null) ?? [];
    });
    return [...cards.map(approvalNotice), ...(await Promise.all(endings)).flat()];
  }

  #hasJustEnded(run: RunSummary): boolean {
    const title = endNotice(run, null)?.title;
    const ending = `${run.progress.turns} ${title}`;
    if (!title || (run.endedAt ?? this.#startedAt) < this.#startedAt || this.#endings.get(run.id) === ending)
      return false;
    this.#endings.set(run.id, ending);
    return true;
  }
}
