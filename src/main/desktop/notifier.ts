import { app, Notification } from 'electron';
import { NOTIFICATION_PROBLEMS, type SessionBus } from '../../client/session-bus.ts';
import type { Call } from '../../shared/api/index.ts';
import { plainBody } from '../../shared/text.ts';
import { News } from '../host/notices/news.ts';
import type { Overview } from '../host/notices/overview.ts';
import { approvalNotice, type Notice } from '../host/notices/wording.ts';
import { resourcePath } from '../installation.ts';

/** A notification that is collected no longer reports its click, so the latest ones are held. */
const HELD = 50;
const RETRY_MS = 2000;

let failure: string | null = null;

/** Why the last notification was not shown, with the remedy, if it was not. */
export function notificationFailure(): string | null {
  return failure;
}

interface NotifierParts {
  call: Call;
  reveal(runId: number): void;
  bus: SessionBus | null;
  hasTray(): boolean;
  /** Called when nothing else can show that a card waits. */
  beckon(): void;
}

/** Shows the news as the system's notifications, and takes back that of a card which has been answered. */
export class Notifier {
  readonly #parts: NotifierParts;
  readonly #news: News;
  readonly #cards = new Map<number, Notification>();
  #held: Notification[] = [];
  #latest: Overview | undefined;
  #unshown: Notice[] = [];
  #answered: Notification[] = [];
  #hasNewCard = false;
  #retry: NodeJS.Timeout | undefined;

  constructor(parts: NotifierParts) {
    this.#parts = parts;
    this.#news = new News(parts.call);
  }

  async update(overview: Overview, isInFront: boolean): Promise<void> {
    this.#latest = overview;
    this.#keepOnly(overview.approvals.map(({ id }) => id));
    const notices = await this.#news.take(overview, overview.settings.values.notifications && !isInFront);
    this.#hasNewCard ||= notices.some(isCard);
    this.#unshown.push(...notices);
    void this.#deliver();
  }

  /** For when the window closes. With no tray, a card that came while it was in front would leave no sign. */
  remind(): void {
    if (this.#parts.hasTray() || !this.#latest?.settings.values.notifications) return;
    const told = new Set([...this.#cards.keys(), ...this.#unshown.map(({ approvalId }) => approvalId)]);
    this.#unshown.push(...this.#latest.approvals.filter(({ id }) => !told.has(id)).map(approvalNotice));
    void this.#deliver();
  }

  /** For when the app exits, after which a click would lead nowhere. */
  withdrawCards(): Promise<void> {
    this.#keepOnly([]);
    return this.#deliver();
  }

  #keepOnly(waiting: number[]): void {
    this.#unshown = this.#unshown.filter(({ approvalId }) => approvalId === undefined || waiting.includes(approvalId));
    for (const [id, notification] of this.#cards) {
      if (waiting.includes(id)) continue;
      this.#answered.push(notification);
      this.#cards.delete(id);
    }
  }

  /** On Linux, Electron stops the whole host until the daemon answers. So it is asked first, in a way that does not. */
  async #deliver(): Promise<void> {
    if (this.#unshown.length + this.#answered.length === 0) return;
    const { bus, hasTray, beckon } = this.#parts;
    const daemon = bus ? await bus.notificationDaemon() : 'answers';
    const obstacle = daemon !== 'answers' ? daemon : bus && !Notification.isSupported() ? 'library' : null;
    const hasNewCard = this.#hasNewCard;
    this.#hasNewCard = false;
    if (!obstacle) {
      for (const notification of this.#answered.splice(0)) notification.close();
      for (const notice of this.#unshown.splice(0)) this.#show(notice);
      return;
    }
    failure = NOTIFICATION_PROBLEMS[obstacle];
    // A daemon that has gone took its notifications along. The end of a turn is no news later.
    if (obstacle !== 'silent') this.#answered = [];
    this.#unshown = this.#unshown.filter(isCard);
    if (hasNewCard && this.#unshown.length > 0 && !hasTray()) beckon();
    clearTimeout(this.#retry);
    this.#retry = setTimeout(() => void this.#deliver(), RETRY_MS);
  }

  #show(notice: Notice): void {
    const notification = new Notification({
      title: notice.title,
      body: plainBody(notice.body, process.platform),
      icon: resourcePath('icons', 'app.png'),
      timeoutType: isCard(notice) && !this.#parts.hasTray() ? 'never' : 'default',
    });
    notification.on('click', () => {
      // A click takes it off the screen, though its card may go on waiting.
      if (notice.approvalId !== undefined) this.#cards.delete(notice.approvalId);
      this.#parts.reveal(notice.runId);
    });
    notification.on('show', () => {
      failure = null;
    });
    // macOS refuses those of an app that is unsigned, or that the user has not allowed to notify.
    notification.on('failed', (_event, error) => {
      failure = `The system refused the last one (${error}). Allow them for Belay in the system's settings.`;
      app.dock?.bounce();
    });
    notification.show();
    if (notice.approvalId === undefined) this.#held = [...this.#held.slice(1 - HELD), notification];
    else this.#cards.set(notice.approvalId, notification);
  }
}

function isCard({ event }: Notice): boolean {
  return event === 'approval';
}
