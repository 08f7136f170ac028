import { z } from 'zod';
import { messageOf } from '../../../../shared/failure.ts';
import type { Suspect } from '../../../callers/identify.ts';
import { logFailure } from '../../../storage/logger.ts';
import { ANSWERED_IN_TERMINAL, type Sighting, type Watch, type WatchContext } from '../../watcher.ts';
import { type Prompt, toPrompt } from '../approvals.ts';
import { RequestId } from '../connection.ts';
import { ToolItem } from '../items.ts';
import { addDenial } from '../thread.ts';
import { type Daemon, daemonPid, joinDaemon } from './daemon.ts';
import { Thread, ThreadStatus, Threads } from './threads.ts';

const OfThread = z.object({ threadId: z.string() });
const WithThread = z.object({ thread: Thread });
const WithItem = OfThread.extend({ item: z.unknown() });
const Resumed = z.object({ initialTurnsPage: z.object({ data: z.array(z.object({ items: z.array(z.unknown()) })) }) });

const NOT_ON_WINDOWS = "Belay cannot reach Codex's daemon on Windows, so its conversations do not show.";

interface Subscription {
  /** The turn's calls. A request for an edit names one, and has no diff of its own. */
  tools: ToolItem[];
  ready: Promise<unknown>;
}

/**
 * A second client of Codex's daemon. Every client hears of each thread's state, but only a subscriber gets its requests.
 * A subscriber also keeps the thread from being unloaded, so Belay is one only while a turn runs.
 */
export class DaemonWatch implements Watch {
  problem: string | null = process.platform === 'win32' ? NOT_ON_WINDOWS : null;
  readonly #context: WatchContext;
  readonly #threads = new Threads();
  readonly #subscriptions = new Map<string, Subscription>();
  /** The requests that wait. Aborting one withdraws its card. */
  readonly #open = new Map<RequestId, { threadId: string; withdrawal: AbortController }>();
  #daemon: Daemon | null = null;
  #closed = false;

  constructor(context: WatchContext) {
    this.#context = context;
  }

  get conversations(): Sighting[] {
    return this.#threads.conversations;
  }

  async look(): Promise<void> {
    if (process.platform === 'win32') return;
    try {
      this.#daemon ??= await joinDaemon(this.#context.cli, {
        onNotification: (method, params) => this.#notified(method, params),
        onRequest: (method, params, id) =>
          void this.#asked(method, params, id).catch(logFailure("A request of Codex's daemon could not be shown.")),
        onClose: () => this.#forget([...this.#threads.keys()], true),
      });
      if (this.#closed) return this.close();
      if (this.#daemon) await this.#catchUp(this.#daemon);
      this.problem = null;
    } catch (error) {
      this.problem = `Belay cannot follow Codex's daemon just now: ${messageOf(error)}`;
    }
  }

  async hasStarted({ lineage, env }: Suspect): Promise<boolean> {
    // A command whose parent has exited is no longer a descendant, but still has the variable that Codex set.
    if (this.#threads.has(env.CODEX_THREAD_ID ?? '')) return true;
    const pid = await daemonPid(this.#context.cli);
    return pid !== null && lineage.includes(pid);
  }

  close(): void {
    this.#closed = true;
    this.#daemon?.close();
  }

  /** Nothing announces a sub-agent's thread, or an older one that is resumed. */
  async #catchUp(daemon: Daemon): Promise<void> {
    const before = [...this.#threads.keys()];
    const loaded = z.object({ data: z.array(z.string()) }).parse(await daemon.request('thread/loaded/list', {})).data;
    this.#forget(before.filter((id) => !loaded.includes(id)));
    for (const threadId of loaded.filter((id) => !this.#threads.has(id))) {
      // It may have been unloaded since, or be too new to read.
      const thread = WithThread.safeParse(await daemon.request('thread/read', { threadId }).catch(() => {})).data
        ?.thread;
      if (thread && !this.#threads.has(threadId)) this.#threads.set(threadId, thread);
    }
    for (const thread of this.#threads.values()) this.#follow(thread);
  }

  #notified(method: string, params: unknown): void {
    if (method === 'thread/started') {
      const { thread } = WithThread.parse(params);
      this.#threads.set(thread.id, thread);
    }
    const thread = this.#threads.get(OfThread.safeParse(params).data?.threadId ?? '');
    if (thread && method === 'thread/status/changed') {
      thread.status = z.object({ status: ThreadStatus }).parse(params).status;
      this.#follow(thread);
    } else if (thread && method === 'thread/name/updated') {
      thread.name = z.object({ threadName: z.string().nullish() }).parse(params).threadName;
    } else if (thread && method === 'item/started') {
      this.#subscriptions.get(thread.id)?.tools.push(...toolsIn([WithItem.parse(params).item]));
    } else if (method === 'serverRequest/resolved') {
      this.#open
        .get(z.object({ requestId: RequestId }).parse(params).requestId)
        ?.withdrawal.abort(ANSWERED_IN_TERMINAL);
    }
    this.#context.changed();
  }

  #follow({ id: threadId, status, ephemeral }: Thread): void {
    const daemon = this.#daemon;
    const isWanted = status.type === 'active' && !ephemeral;
    if (!daemon || isWanted === this.#subscriptions.has(threadId)) return;
    if (!isWanted) {
      this.#leave(threadId, ANSWERED_IN_TERMINAL);
      daemon.request('thread/unsubscribe', { threadId }).catch(() => {});
      return;
    }
    const tools: ToolItem[] = [];
    // With no overrides this changes nothing of a thread that is loaded, and the daemon repeats the requests that wait.
    const ready = daemon
      .request('thread/resume', { threadId, excludeTurns: true, initialTurnsPage: { limit: 1, itemsView: 'full' } })
      .then(
        (reply) => tools.push(...toolsIn(Resumed.safeParse(reply).data?.initialTurnsPage.data[0]?.items ?? [])),
        // A first turn may not have been saved yet. The next look tries again.
        () => this.#subscriptions.get(threadId)?.tools === tools && this.#subscriptions.delete(threadId),
      );
    this.#subscriptions.set(threadId, { tools, ready });
  }

  async #asked(method: string, params: unknown, id: RequestId): Promise<void> {
    const daemon = this.#daemon;
    const thread = this.#threads.get(OfThread.safeParse(params).data?.threadId ?? '');
    const subscription = thread && this.#subscriptions.get(thread.id);
    if (!thread || !subscription || this.#open.has(id)) return;
    const withdrawal = new AbortController();
    this.#open.set(id, { threadId: thread.id, withdrawal });
    try {
      await subscription.ready;
      const conversation = this.#threads.conversationOf(thread.id);
      const prompt = promptOf(method, params, thread.cwd, subscription.tools);
      if (!conversation || !prompt) return;
      const subAgent = thread.parentThreadId ? (thread.agentNickname ?? 'Sub-agent') : null;
      // Without a sandbox Codex asks only about what it finds dangerous, which deserves the same care.
      const asked = { conversation, request: prompt.request, subAgent, leavesSandbox: true };
      const answer = await this.#context.ask(asked, withdrawal.signal);
      if (answer.withdrawn || !daemon) return;
      if (answer.verdict === 'deny' && answer.message) {
        // A sub-agent takes no input, and the denial must arrive all the same.
        await addDenial(daemon, thread.id, 'Your', answer.message).catch(() => {});
      }
      daemon.reply(id, prompt.reply(answer));
    } finally {
      if (this.#open.get(id)?.withdrawal === withdrawal) this.#open.delete(id);
    }
  }

  #leave(threadId: string, why: string): void {
    this.#subscriptions.delete(threadId);
    for (const open of this.#open.values()) if (open.threadId === threadId) open.withdrawal.abort(why);
  }

  #forget(threadIds: string[], isDaemonGone = false): void {
    if (isDaemonGone) this.#daemon = null;
    for (const id of threadIds) {
      this.#leave(id, 'its conversation was closed');
      this.#threads.delete(id);
    }
    this.#context.changed();
  }
}

function toolsIn(items: unknown[]): ToolItem[] {
  return items.flatMap((item) => ToolItem.safeParse(item).data ?? []);
}

/** What Belay does not know, or cannot show whole, is left to the terminal. */
function promptOf(method: string, params: unknown, cwd: string, tools: ToolItem[]): Prompt | null {
  try {
    return toPrompt(method, params, { cwd, tools });
  } catch {
    return null;
  }
}
