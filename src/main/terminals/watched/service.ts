import { isDeepStrictEqual } from 'node:util';
import type { Answer } from '../../../shared/approval.ts';
import type { Run } from '../../../shared/run.ts';
import { oneLine } from '../../../shared/text.ts';
import type { ConversationKey, WatchedConversation } from '../../../shared/watched.ts';
import type { Inbox } from '../../approvals/inbox.ts';
import type { Suspect } from '../../callers/identify.ts';
import type { Topics } from '../../callers/topics.ts';
import type { Supervisor } from '../../machines/process/supervisor.ts';
import type { CliHome, Sighting, Watch, WatchedRequest, Watcher } from '../../providers/watcher.ts';
import { logFailure } from '../../storage/logger.ts';
import type { Redactor } from '../../storage/masking/redact.ts';
import type { SettingsFile } from '../../storage/settings/settings-file.ts';

const LOOK_MS = 1000;
/** A CLI may save its first prompt a moment after it has begun to work on it. */
const TITLE_TRIES = 3;
const UNTITLED = 'New conversation';

export interface WatchParts {
  watchers: Watcher[];
  cli: CliHome;
  settings: SettingsFile;
  topics: Topics;
  inbox: Inbox;
  redactor: Redactor;
  supervisor: Pick<Supervisor, 'originOf'>;
  history: {
    sync(): Promise<void>;
    titleOf(conversation: Pick<Run, 'provider' | 'conversationId' | 'cwd'>): Promise<string | undefined>;
  };
}

interface Started {
  watch: Watch;
  stop: AbortController;
}

/** Follows the conversations in the user's own terminals, for the providers that the setting `watch` names. */
export class WatchService {
  readonly #parts: WatchParts;
  readonly #started = new Map<string, Started>();
  /** By `keyOf`. */
  #known = new Map<string, WatchedConversation>();
  #problems: (string | null)[] = [];
  #lastId = 0;
  #closed = false;

  constructor(parts: WatchParts) {
    this.#parts = parts;
    parts.topics.on('settings', () => this.followSettings());
    this.followSettings();
  }

  get watchers(): Watcher[] {
    return this.#parts.watchers;
  }

  get cli(): CliHome {
    return this.#parts.cli;
  }

  get conversations(): WatchedConversation[] {
    return [...this.#known.values()];
  }

  problemOf(provider: string): string | null {
    return this.#started.get(provider)?.watch.problem ?? null;
  }

  followSettings(): void {
    for (const watcher of this.watchers) {
      const isWanted = !this.#closed && this.#parts.settings.values.watch.includes(watcher.provider);
      if (isWanted === this.#started.has(watcher.provider)) continue;
      if (isWanted) this.#start(watcher);
      else this.#stop(watcher.provider);
      this.#parts.topics.bump('terminals');
    }
  }

  /** Whether a process descends from a watched conversation. One that cannot be ruled out does. */
  async hasStarted(suspect: Suspect): Promise<boolean> {
    const answers = [...this.#started.values()].map(({ watch }) => watch.hasStarted(suspect).catch(() => true));
    return (await Promise.all(answers)).includes(true);
  }

  async answerHook(provider: string, input: unknown, gone: AbortSignal): Promise<object | null> {
    return (await this.#started.get(provider)?.watch.answerHook?.(input, gone)) ?? null;
  }

  /** The conversations that any process has open, be they watched or not, and Belay's or not. */
  async findOpen(): Promise<ConversationKey[]> {
    const lists = this.watchers.map(async ({ provider, openIds }) =>
      (await openIds(this.cli).catch(() => [])).map((conversationId) => ({ provider, conversationId })),
    );
    return (await Promise.all(lists)).flat();
  }

  close(): void {
    this.#closed = true;
    this.followSettings();
  }

  #start({ provider, start }: Watcher): void {
    const { cli, supervisor } = this.#parts;
    const stop = new AbortController();
    const watch = start({
      cli,
      isOfRun: async (pid) => (await supervisor.originOf(pid, null)).runId !== null,
      changed: () => this.#collect(),
      ask: (asked, withdrawn) => this.#ask(provider, asked, AbortSignal.any([withdrawn, stop.signal])),
    });
    this.#started.set(provider, { watch, stop });
    const look = async (): Promise<void> => {
      if (stop.signal.aborted) return;
      await watch.look().catch(logFailure(`The conversations of ${provider} could not be watched.`));
      this.#collect();
      setTimeout(look, LOOK_MS).unref();
    };
    void look();
  }

  #stop(provider: string): void {
    const started = this.#started.get(provider);
    this.#started.delete(provider);
    started?.stop.abort(this.#closed ? 'Belay stopped' : 'watching was turned off');
    started?.watch.close();
    this.#collect();
  }

  #collect(): void {
    const before = [this.conversations, this.#problems];
    const sightings = [...this.#started].flatMap(([provider, { watch }]) =>
      watch.conversations.map((sighting) => this.#describe(provider, sighting)),
    );
    sightings.sort((a, b) => a.id - b.id);
    this.#known = new Map(sightings.map((each) => [keyOf(each.provider, each.conversationId), each]));
    this.#problems = [...this.#started.values()].map(({ watch }) => watch.problem);
    if (!isDeepStrictEqual(before, [this.conversations, this.#problems])) this.#parts.topics.bump('terminals');
  }

  #describe(provider: string, { title, conversationId, cwd, status, startedAt }: Sighting): WatchedConversation {
    const known = this.#known.get(keyOf(provider, conversationId));
    const described = {
      ...{ id: known?.id ?? ++this.#lastId, provider, conversationId, cwd, status, startedAt },
      title: title ? this.#shown(title) : (known?.title ?? UNTITLED),
    };
    if (!title && status !== known?.status) void this.#fetchTitle(described);
    return described;
  }

  async #fetchTitle(conversation: WatchedConversation, tries = TITLE_TRIES): Promise<void> {
    const { history, inbox, topics } = this.#parts;
    // A better title can wait for History's own pace. A failure shows in its status.
    if (conversation.title === UNTITLED) await history.sync().catch(() => {});
    const title = await history.titleOf(conversation);
    const key = keyOf(conversation.provider, conversation.conversationId);
    const known = this.#known.get(key);
    if (!known) return;
    if (!title && tries > 1) setTimeout(() => this.#closed || this.#fetchTitle(known, tries - 1), LOOK_MS).unref();
    if (!title || known.title === this.#shown(title)) return;
    this.#known.set(key, { ...known, title: this.#shown(title) });
    inbox.retitleWatched(known.id, this.#shown(title));
    topics.bump('terminals');
  }

  #shown(title: string): string {
    return oneLine(this.#parts.redactor.text(title), 200);
  }

  async #ask(provider: string, { conversation, ...asked }: WatchedRequest, withdrawn: AbortSignal): Promise<Answer> {
    this.#collect();
    const known = this.#known.get(keyOf(provider, conversation.conversationId));
    if (!known) return { verdict: 'deny', withdrawn: true };
    return this.#parts.inbox.askForWatched({ ...asked, conversation: known }, withdrawn);
  }
}

function keyOf(provider: string, conversationId: string): string {
  return `${provider} ${conversationId}`;
}
