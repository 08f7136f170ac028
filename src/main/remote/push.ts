import { generateVAPIDKeys, sendNotification, WebPushError } from 'web-push';
import { APPROVAL_HEADINGS, type Approval, summarizeRequest } from '../../shared/approval.ts';
import { projectFolder } from '../../shared/changes.ts';
import { messageOf } from '../../shared/failure.ts';
import type { PushMessage, PushSubscription, RemoteSettings } from '../../shared/remote.ts';
import { oneLine, stripControls } from '../../shared/text.ts';
import { numbered } from '../../shared/watched.ts';
import { pathStyle } from '../machines/paths/folders.ts';
import { logFailure } from '../storage/logger.ts';
import type { Devices, PushKeys } from './devices.ts';
import type { RemoteParts } from './parts.ts';

/** The desktop app says twice as often that the person is there. */
const AT_DESK_MS = 30_000;
const LOOK_AGAIN_MS = 2000;
const RETRY_MS = 60_000;
/** How a push service says that a subscription has ended. */
const GONE = [404, 410];

/** Wakes each device once for a card that has waited while the person is away. */
export class Waker {
  readonly #devices: Devices;
  readonly #parts: RemoteParts;
  /** By device. Ids only grow, so the newest card that it was told of stands for all before it. */
  readonly #toldUpTo = new Map<string, number>();
  readonly #busyUntil = new Map<string, number>();
  #settings: RemoteSettings | undefined;
  #atDeskUntil = 0;
  #timer: NodeJS.Timeout | undefined;

  constructor(devices: Devices, parts: RemoteParts) {
    this.#devices = devices;
    this.#parts = parts;
    parts.topics.on('approvals', () => this.#lookIn(0));
  }

  get keys(): PushKeys {
    return this.#devices.pushKeys(generateVAPIDKeys);
  }

  /** Without settings it sends nothing. */
  follow(settings: RemoteSettings | undefined): void {
    this.#settings = settings;
    this.#lookIn(0);
  }

  noteAtDesk(): void {
    this.#atDeskUntil = Date.now() + AT_DESK_MS;
  }

  #lookIn(ms: number): void {
    clearTimeout(this.#timer);
    const settings = this.#settings;
    if (settings) this.#timer = setTimeout(() => this.#look(settings), ms).unref();
  }

  #look({ url, pushAfterSec }: RemoteSettings): void {
    const { pending } = this.#parts.inbox;
    if (pending.length === 0) return;
    this.#lookIn(LOOK_AGAIN_MS);
    const now = Date.now();
    if (now < this.#atDeskUntil) return;
    for (const { id, subscription } of this.#devices.all) {
      const isBusy = now < (this.#busyUntil.get(id) ?? 0) || this.#devices.activityOf(id).watching > 0;
      const told = this.#toldUpTo.get(id) ?? 0;
      const due = pending.filter((card) => card.id > told && now - card.createdAt >= pushAfterSec * 1000);
      if (subscription && !isBusy) this.#wake(id, subscription, due, url).catch(logFailure('A push failed.'));
    }
  }

  async #wake(id: string, subscription: PushSubscription, due: Approval[], url: string): Promise<void> {
    const [oldest] = due;
    if (!oldest) return;
    const activity = this.#devices.activityOf(id);
    this.#busyUntil.set(id, Date.now() + RETRY_MS);
    try {
      await sendNotification(subscription, JSON.stringify(this.#messageFor(oldest)), {
        vapidDetails: { ...this.keys, subject: `https://${new URL(url).host}` },
        urgency: 'high',
        TTL: 3600,
        timeout: 20_000,
      });
      this.#toldUpTo.set(id, Math.max(...due.map((card) => card.id)));
      this.#busyUntil.delete(id);
      activity.pushProblem = null;
    } catch (error) {
      const status = error instanceof WebPushError ? error.statusCode : undefined;
      const isGone = status !== undefined && GONE.includes(status);
      const cause = status ? `The push service answered ${status}.` : oneLine(messageOf(error), 200);
      activity.pushProblem = isGone ? 'Its subscription has ended. Turn notifications on again on the device.' : cause;
      if (isGone && this.#devices.find(id)?.subscription === subscription) {
        this.#busyUntil.delete(id);
        this.#devices.change(id, { subscription: null });
      }
    }
    this.#parts.topics.bump('remote');
  }

  /** Masked, since it shows on a locked screen. */
  #messageFor(card: Approval): PushMessage {
    const { redactor, inbox } = this.#parts;
    const folder = projectFolder(card);
    const line = (text: string, max: number): string => oneLine(redactor.text(stripControls(text)), max);
    return {
      title: `${APPROVAL_HEADINGS[card.request.kind]} in ${line(pathStyle(folder).basename(folder), 40)}`,
      body: `${line(summarizeRequest(card.request), 160)}\n${numbered(card.runId, line(card.runTitle, 60))}`,
      approvalId: card.id,
      waiting: inbox.pending.length,
    };
  }
}
