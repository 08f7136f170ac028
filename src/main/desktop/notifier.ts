import { Notification } from 'electron';
import { resourcePath } from '../installation.ts';
import type { Overview } from './overview.ts';
import { approvalNotice, endNotice, type Notice, plainBody } from './wording.ts';

/** A notification that is collected no longer reports its click, so the latest ones are held. */
const HELD = 50;

/** Tells of each approval and each finished turn once. What happened in view of the user is never told later. */
export class Notifier {
  readonly #reveal: (runId: number) => void;
  readonly #startedAt = Date.now();
  readonly #approvals = new Map<number, Notification | undefined>();
  /** By run: the turn and outcome last seen. An idle run that is then closed has no news. */
  readonly #endings = new Map<number, string>();
  #held: Notification[] = [];

  constructor(reveal: (runId: number) => void) {
    this.#reveal = reveal;
  }

  update({ approvals, changed }: Overview, wanted: boolean): void {
    for (const [id, notification] of this.#approvals) {
      if (approvals.some((approval) => approval.id === id)) continue;
      notification?.close();
      this.#approvals.delete(id);
    }
    for (const approval of approvals) {
      if (this.#approvals.has(approval.id)) continue;
      this.#approvals.set(approval.id, wanted ? this.#show(approvalNotice(approval), approval.runId) : undefined);
    }
    for (const run of changed) {
      const notice = endNotice(run);
      const ending = `${run.progress.turns} ${notice?.title}`;
      if (!notice || this.#endings.get(run.id) === ending) continue;
      this.#endings.set(run.id, ending);
      if (wanted && (run.endedAt ?? this.#startedAt) >= this.#startedAt) {
        this.#held = [...this.#held.slice(1 - HELD), this.#show(notice, run.id)];
      }
    }
  }

  #show({ title, body }: Notice, runId: number): Notification {
    const icon = resourcePath('icons', 'app.png');
    const notification = new Notification({ title, body: plainBody(body, process.platform), icon });
    notification.on('click', () => this.#reveal(runId));
    notification.show();
    return notification;
  }
}
