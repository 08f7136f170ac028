import { app, Notification } from 'electron';
import type { Call } from '../../shared/api/index.ts';
import { News } from '../host/notices/news.ts';
import type { Overview } from '../host/notices/overview.ts';
import type { Notice } from '../host/notices/wording.ts';
import { resourcePath } from '../installation.ts';
import { plainBody } from './wording.ts';

/** A notification that is collected no longer reports its click, so the latest ones are held. */
const HELD = 50;

let failure: string | null = null;

/** Why the system refused the last notification, if it did. */
export function notificationFailure(): string | null {
  return failure;
}

/** Shows the news as the system's notifications, and takes back that of a card which has been answered. */
export class Notifier {
  readonly #news: News;
  readonly #reveal: (runId: number) => void;
  readonly #cards = new Map<number, Notification>();
  #held: Notification[] = [];

  constructor(call: Call, reveal: (runId: number) => void) {
    this.#news = new News(call);
    this.#reveal = reveal;
  }

  async update(overview: Overview, wanted: boolean): Promise<void> {
    for (const [id, notification] of this.#cards) {
      if (overview.approvals.some((approval) => approval.id === id)) continue;
      notification.close();
      this.#cards.delete(id);
    }
    for (const notice of await this.#news.take(overview, wanted)) {
      if (notice.approvalId === undefined) this.#held = [...this.#held.slice(1 - HELD), this.#show(notice)];
      else this.#cards.set(notice.approvalId, this.#show(notice));
    }
  }

  #show({ title, body, runId }: Notice): Notification {
    const icon = resourcePath('icons', 'app.png');
    const notification = new Notification({ title, body: plainBody(body, process.platform), icon });
    notification.on('click', () => this.#reveal(runId));
    notification.on('show', () => {
      failure = null;
    });
    // macOS refuses those of an app that is unsigned, or that the user has not allowed to notify.
    notification.on('failed', (_event, error) => {
      failure = error;
      app.dock?.bounce();
    });
    notification.show();
    return notification;
  }
}
