import { z } from 'zod';
import { READ_ONLY } from '../../../shared/access.ts';
import type { Answer } from '../../../shared/approval.ts';
import { type Failure, messageOf, toFailure } from '../../../shared/failure.ts';
import { type Message, textOf } from '../../../shared/message.ts';
import type { Session, SessionContext, TurnResult } from '../provider.ts';
import { toPrompt } from './approvals.ts';
import { Connection, type Listener, RequestId } from './connection.ts';
import { policyFor } from './policy.ts';
import { guardFailure, hasSavedRules, prepareRuleGuard, type RuleGuard } from './rule-guard.ts';
import { addMessage, openThread, type Thread } from './thread.ts';
import { Translator } from './translator.ts';

const Addressed = z.object({ threadId: z.string() });
const ThreadRead = z.object({
  thread: z.object({ agentRole: z.string().nullish(), agentNickname: z.string().nullish() }),
});
const Resolved = z.object({ requestId: RequestId });

const STOPPED: Failure = { kind: 'stopped', message: 'The turn was stopped.' };
const READ_ONLY_DENIAL: Answer = { verdict: 'deny', message: 'You may only read. Do not try another way to write.' };

export async function openSession(context: SessionContext): Promise<Session> {
  const { access } = context.options;
  const rulesCouldWiden = access.sandbox !== 'read-only' && policyFor(access).approvalPolicy !== 'never';
  const savedRules = await hasSavedRules(context);
  const guard = savedRules && rulesCouldWiden ? await prepareRuleGuard(context, context.cli.machine.platform) : null;
  const session = new CodexSession(context, guard);
  await session.open(savedRules);
  return session;
}

class CodexSession implements Session, Listener {
  readonly #context: SessionContext;
  readonly #guard: RuleGuard | null;
  readonly #translator: Translator;
  readonly #connection: Connection;
  readonly #pending = new Map<RequestId, AbortController>();
  readonly #introduced = new Set<string>();
  #thread: Thread | undefined;
  /** Whether the thread has been made read-only for planning, since Codex's plan mode does not stop writes. */
  #heldForPlan: boolean;
  #cutShort: Failure | undefined;
  #settled = Promise.withResolvers<TurnResult>();

  constructor(context: SessionContext, guard: RuleGuard | null) {
    this.#context = context;
    this.#guard = guard;
    this.#heldForPlan = context.options.plan;
    this.#translator = new Translator(guard?.prefix);
    this.#connection = new Connection(context.cli, guard?.args, this);
    void this.#connection.lost.then((why) => this.#settled.resolve({ ok: false, failure: toFailure(why) }));
  }

  async open(savedRules: boolean): Promise<void> {
    await this.#connection.initialize();
    this.#thread = await openThread(this.#connection, this.#context, {
      savedRules,
      guard: this.#guard,
    });
    this.#translator.root = this.#thread.thread.id;
    this.#translator.model = this.#thread.model;
  }

  async runTurn(message: Message): Promise<TurnResult> {
    this.#cutShort = undefined;
    this.#settled = Promise.withResolvers();
    this.#translator.result = undefined;
    const planning = this.#context.isPlanning();
    const released = this.#heldForPlan && !planning;
    this.#heldForPlan = planning;
    const thread = this.#thread;
    await this.#connection.request('turn/start', {
      threadId: this.#translator.root,
      input: [{ type: 'text', text: textOf(message) }],
      collaborationMode: {
        mode: planning ? 'plan' : 'default',
        settings: { model: thread?.model, reasoning_effort: thread?.reasoningEffort, developer_instructions: null },
      },
      // Codex's own interface cannot resume a thread that was saved with our profile. What that hides stays hidden.
      ...(this.#readsOnly && policyFor(READ_ONLY)),
      ...(released && policyFor(this.#context.options.access)),
    });
    const result = await this.#settled.promise;
    return this.#cutShort ? { ok: false, failure: this.#cutShort } : result;
  }

  async interrupt(): Promise<void> {
    this.#cutShort ??= STOPPED;
    const { root, working, subAgents } = this.#translator;
    // A turn may end by itself meanwhile, and then there is nothing to interrupt.
    await Promise.allSettled([...working].map(([threadId, turnId]) => this.#interruptTurn(threadId, turnId)));
    // An interrupt leaves commands running.
    const clean = (threadId?: string): Promise<unknown> =>
      this.#connection.request('thread/backgroundTerminals/clean', { threadId });
    await Promise.allSettled([root, ...subAgents.keys()].map(clean));
  }

  onNotification(method: string, params: unknown): void {
    const translator = this.#translator;
    for (const event of translator.translate(method, params)) {
      this.#context.emit(event);
      if (event.type === 'sub-agent' && !this.#introduced.has(event.id)) void this.#introduce(event.id);
    }
    if (method === 'serverRequest/resolved') {
      this.#pending.get(Resolved.safeParse(params).data?.requestId ?? '')?.abort();
    } else if (method === 'turn/started') {
      // Codex saves a conversation with its first turn.
      const threadId = Addressed.safeParse(params).data?.threadId ?? '';
      if (threadId === translator.root) this.#context.setConversationId(threadId);
      if (this.#cutShort) void this.interrupt();
    } else if (method === 'item/started') this.#checkGuard();
    if (translator.result && translator.working.size === 0) this.#settled.resolve(translator.result);
  }

  async onRequest(method: string, params: unknown, id: RequestId): Promise<unknown> {
    const withdrawn = new AbortController();
    this.#pending.set(id, withdrawn);
    try {
      return await this.#answer(method, params, withdrawn.signal);
    } catch (error) {
      const why = error instanceof z.ZodError ? 'Belay cannot read it.' : messageOf(error);
      this.#context.emit({ type: 'notice', level: 'warning', text: `Codex's request ${method} was refused. ${why}` });
      throw error;
    } finally {
      this.#pending.delete(id);
    }
  }

  get #readsOnly(): boolean {
    return this.#context.isPlanning() || this.#context.options.access.sandbox === 'read-only';
  }

  /** No notification has a sub-agent's role. One that cannot be read goes without. */
  async #introduce(threadId: string): Promise<void> {
    this.#introduced.add(threadId);
    const reply = await this.#connection.read('thread/read', { threadId }, ThreadRead).catch(() => undefined);
    if (!reply || this.#cutShort) return;
    const { agentRole, agentNickname } = reply.thread;
    this.#context.emit(this.#translator.describeSubAgent(threadId, agentRole ?? undefined, agentNickname ?? undefined));
  }

  async #interruptTurn(threadId: string, turnId: string | null): Promise<void> {
    if (turnId) await this.#connection.request('turn/interrupt', { threadId, turnId });
  }

  async #answer(method: string, params: unknown, withdrawn: AbortSignal): Promise<unknown> {
    const { threadId } = Addressed.parse(params);
    const { cwd } = this.#context;
    const calls = this.#translator.tools;
    const tools = [...calls.values()].flatMap((call) => (call.threadId === threadId ? call.item : []));
    const { request, acts, reply } = toPrompt(method, params, { cwd, tools, guardPrefix: this.#guard?.prefix });
    const decision =
      acts && this.#readsOnly
        ? READ_ONLY_DENIAL
        : await this.#context.ask({ ...request, agentId: this.#translator.agentId(threadId) }, withdrawn);
    if (decision.verdict === 'deny' && !decision.withdrawn && !this.#cutShort) {
      const call = calls.get(request.toolId ?? '');
      if (call) call.denied = true;
      if (decision.message) await this.#explainDenial(threadId, decision.message);
    }
    return reply(decision);
  }

  /** A reply has no room for a reason, so it goes into the conversation first. */
  async #explainDenial(threadId: string, reason: string): Promise<void> {
    const tell = (id: string, whose: string): Promise<void> =>
      addMessage(this.#connection, id, 'user', `<denial>\n${whose} request was denied. Reason: ${reason}\n</denial>`);
    const warn = (text: string): void => this.#context.emit({ type: 'notice', level: 'warning', text });
    const { root = threadId } = this.#translator;
    await tell(threadId, 'Your')
      .catch(async (error) => {
        if (threadId === root) throw error;
        await tell(root, "A sub-agent's");
        warn('Codex lets no one write to this sub-agent, so the reason went to the main agent.');
      })
      .catch((error) => warn(`The reason for the denial did not reach the agent. ${messageOf(error)}`));
  }

  /** Another hook can undo the guard's change, and a hook that cannot start is skipped. */
  #checkGuard(): void {
    const mark = this.#guard?.prefix.trim();
    if (!mark || this.#cutShort) return;
    const calls = [...this.#translator.tools.values()];
    if (calls.some(({ item }) => item.type === 'commandExecution' && !item.command.includes(mark))) {
      this.#cutShort = toFailure(guardFailure("A command got past Belay's hook"));
      void this.interrupt();
    }
  }
}
