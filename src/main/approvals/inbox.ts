import { isSandboxed } from '../../shared/access.ts';
import {
  type Answer,
  type Approval,
  type ApprovalOutcome,
  type ApprovalRequest,
  type Decision,
  type DecisionRecord,
  summarizeRequest,
} from '../../shared/approval.ts';
import { type CallerRecord, describeCaller } from '../../shared/caller.ts';
import type { HostEvent } from '../../shared/event.ts';
import { messageOf } from '../../shared/failure.ts';
import type { Run } from '../../shared/run.ts';
import { NO_RUN, type WatchedConversation } from '../../shared/watched.ts';
import { recordOf } from '../callers/caller.ts';
import type { Topics } from '../callers/topics.ts';
import type { DecisionLog } from '../storage/decision-log.ts';

/** The run on whose behalf a card is shown. */
export interface Asker {
  run: Run;
  /** Who caused the request, where that is not whoever started the run. */
  starter?: CallerRecord;
  record(event: HostEvent): void;
  /** How many of its cards wait for a person now. */
  waiting(count: number): void;
}

type Opening = Pick<Approval, 'id' | 'createdAt'> & Pick<DecisionRecord, 'summary'>;
type ClosedBy = Pick<DecisionRecord, 'decider' | 'by'>;

export interface Ruling extends ClosedBy {
  decision: Decision;
}

/** Where a run works. */
export type Place = Pick<Approval, 'runId' | 'cwd' | 'target' | 'worktree' | 'addDirs'>;
/** A request, and where it was made. */
export type Case = Place & Pick<Approval, 'leavesSandbox' | 'request' | 'watchedId'>;

/** A request of a watched conversation. */
export interface WatchedCase extends Pick<Approval, 'request' | 'subAgent' | 'leavesSandbox'> {
  conversation: WatchedConversation;
  /** Set where the CLI cannot ask in its terminal while it waits for Belay. What no rule answers then gets no card. */
  rulesOnly?: boolean;
}

export interface InboxParts {
  log: DecisionLog;
  topics: Topics;
  redact(text: string): string;
  /** What the rules say, or `null` to leave it to a person. */
  rule(asked: Case): Ruling | null;
  runById(id: number): Run | undefined;
}

const ONLY_READING = 'Nothing may change until the plan is approved, so only commands that plainly read can run.';

const AT_OWN_TERMINAL: CallerRecord = { id: 'watched', kind: 'terminal', name: 'you' };

interface Card {
  approval: Approval;
  /** Absent for a watched conversation. */
  asker?: Asker;
  resolve(answer: Answer): void;
}

/** Holds the true requests, in memory only. The log and the events get redacted summaries. */
export class Inbox {
  readonly #parts: InboxParts;
  readonly #cards = new Map<number, Card>();

  constructor(parts: InboxParts) {
    this.#parts = parts;
  }

  get pending(): Approval[] {
    return [...this.#cards.values()].map(({ approval }) => approval);
  }

  /** Fails closed: a request that cannot be logged is denied. */
  async ask(asker: Asker, request: ApprovalRequest, withdrawn?: AbortSignal): Promise<Answer> {
    if (withdrawn?.aborted) return { verdict: 'deny', message: 'The request was withdrawn.', withdrawn: true };
    const { promise, resolve } = Promise.withResolvers<Answer>();
    try {
      const ruling = this.#parts.rule(this.#caseOf(asker.run, request));
      if (request.confined && !ruling) return { verdict: 'allow' };
      if (request.mustOnlyRead && !ruling) return { verdict: 'deny', message: ONLY_READING };
      const card = { approval: this.#open(asker, request), asker, resolve };
      withdrawn?.addEventListener('abort', () => this.#withdraw(card, 'the agent took it back'));
      this.#admit(card, ruling);
    } catch (error) {
      const message = `Belay denied a request that it could not record: ${messageOf(error)}`;
      return { verdict: 'deny', message };
    }
    return promise;
  }

  /** Its terminal asks too, so a `withdrawn` answer or an error leaves the request there. Abort with the reason in words. */
  async askForWatched({ conversation, rulesOnly, ...asked }: WatchedCase, withdrawn: AbortSignal): Promise<Answer> {
    const { id: watchedId, provider, cwd, title: runTitle } = conversation;
    const watchedCase = { ...asked, runId: NO_RUN, watchedId, provider, cwd, addDirs: [] };
    const ruling = withdrawn.aborted ? null : this.#parts.rule(watchedCase);
    if (withdrawn.aborted || (rulesOnly && !ruling)) return { verdict: 'deny', withdrawn: true };
    const { promise, resolve } = Promise.withResolvers<Answer>();
    const { id, createdAt } = this.#logOpening(watchedCase);
    const starter = AT_OWN_TERMINAL;
    const card = { approval: { ...watchedCase, id, createdAt, runTitle, starter, startedBy: starter.name }, resolve };
    withdrawn.addEventListener('abort', () => this.#withdraw(card, String(withdrawn.reason)));
    this.#admit(card, ruling);
    return promise;
  }

  decide(id: number, decision: Decision, person: CallerRecord): void {
    const card = this.#cards.get(id) ?? this.refuseAbsent(id);
    checkFits(card.approval.request, decision);
    const by = person.kind === 'device' ? describeCaller(person) : `you (${person.kind})`;
    this.#decide(card, { decision, decider: recordOf(person), by });
  }

  /** For an answer to a card that does not wait. */
  refuseAbsent(id: number): never {
    const past = this.#parts.log.outcomeOf(id);
    throw new Error(
      past
        ? `Approval ${id} no longer waits: it was ${past.outcome} (${past.by}).`
        : `There is no approval ${id}. "belay approvals" lists those that wait.`,
    );
  }

  /** Lets a new rule answer the cards that already wait. */
  applyRules(): void {
    for (const card of this.#cards.values()) {
      const ruling = this.#parts.rule(card.approval);
      if (ruling) this.#decide(card, ruling);
    }
  }

  retitleWatched(watchedId: number, title: string): void {
    this.#retitle((approval) => approval.watchedId === watchedId, title);
  }

  retitleRun(runId: number, title: string): void {
    this.#retitle((approval) => approval.runId === runId, title);
  }

  #retitle(isMeant: (approval: Approval) => boolean, runTitle: string): void {
    for (const card of this.#cards.values()) {
      if (!isMeant(card.approval)) continue;
      card.approval = { ...card.approval, runTitle };
      this.#publish(card);
    }
  }

  withdrawAll(runId: number, why: string): void {
    for (const card of this.#cards.values()) if (card.approval.runId === runId) this.#withdraw(card, why);
  }

  #admit(card: Card, ruling: Ruling | null): void {
    if (ruling) this.#decide(card, ruling);
    else {
      this.#cards.set(card.approval.id, card);
      this.#publish(card);
    }
  }

  #logOpening({ request, ...about }: Pick<Approval, 'runId' | 'provider' | 'cwd' | 'target' | 'request'>): Opening {
    const summary = this.#parts.redact(summarizeRequest(request));
    const createdAt = Date.now();
    return {
      id: this.#parts.log.open({ ...about, kind: request.kind, summary, askedAt: createdAt }),
      summary,
      createdAt,
    };
  }

  #open({ run, starter = run.starter, record }: Asker, request: ApprovalRequest): Approval {
    const { kind, toolId, agentId } = request;
    const about = { runId: run.id, provider: run.provider, cwd: run.cwd, target: run.target };
    const { id, summary, createdAt } = this.#logOpening({ ...about, request });
    record({ type: 'approval', approvalId: id, kind, summary, toolId, agentId });
    const subAgent = agentId ? (run.subAgents.find((agent) => agent.id === agentId)?.name ?? 'Sub-agent') : null;
    return {
      id,
      ...about,
      ...this.#caseOf(run, request),
      runTitle: run.title,
      subAgent,
      starter,
      startedBy: starter.name,
      createdAt,
    };
  }

  #caseOf(run: Run, request: ApprovalRequest): Case {
    return { ...placeOf(run), leavesSandbox: this.#descendsFromSandbox(run), request };
  }

  /** A sandboxed agent could otherwise have a run that it delegates do outside what it may not. */
  #descendsFromSandbox({ options, parentId }: Run): boolean {
    const parent = parentId === null ? undefined : this.#parts.runById(parentId);
    return (
      isSandboxed(options.access) ||
      (parent !== undefined && (parent.options.wasSandboxed ?? this.#descendsFromSandbox(parent)))
    );
  }

  /** Logged first: if that throws, nothing was decided and the card still waits. */
  #decide(card: Card, { decision, ...closedBy }: Ruling): void {
    const outcome = decision.verdict === 'allow' ? 'allowed' : 'denied';
    const message = describeDecision(decision);
    this.#log(card, outcome, closedBy, message);
    this.#settle(card, outcome, closedBy, message, decision);
  }

  #withdraw(card: Card, why: string): void {
    if (!this.#cards.has(card.approval.id)) return;
    const closedBy: ClosedBy = { decider: { kind: 'belay' }, by: why };
    try {
      this.#log(card, 'withdrawn', closedBy, undefined);
    } catch {
      // The card must go even on a full disk; the next start closes its row.
    }
    this.#settle(card, 'withdrawn', closedBy, undefined, {
      verdict: 'deny',
      message: `Withdrawn: ${why}.`,
      withdrawn: true,
    });
  }

  #log({ approval }: Card, outcome: ApprovalOutcome, { decider, by }: ClosedBy, message: string | undefined): void {
    const { log, redact } = this.#parts;
    log.close({ approvalId: approval.id, outcome, decider, by: redact(by), message: message ? redact(message) : null });
  }

  #settle(card: Card, outcome: ApprovalOutcome, closedBy: ClosedBy, message: string | undefined, answer: Answer): void {
    const { id, request } = card.approval;
    this.#cards.delete(id);
    const { toolId, agentId } = request;
    card.asker?.record({ type: 'decision', approvalId: id, outcome, ...closedBy, message, toolId, agentId });
    card.resolve(answer);
    this.#publish(card);
  }

  #publish({ asker }: Card): void {
    asker?.waiting(this.pending.filter(({ runId }) => runId === asker.run.id).length);
    this.#parts.topics.bump('approvals');
  }
}

export function placeOf({ id, cwd, target, worktree, options: { addDirs } }: Run): Place {
  return { runId: id, cwd, target, addDirs, worktree: worktree && { path: worktree.path, project: worktree.project } };
}

function checkFits(request: ApprovalRequest, decision: Decision): void {
  if (decision.verdict === 'deny') return;
  if (decision.command !== undefined && !(request.kind === 'command' && request.editable)) {
    throw new Error('This agent cannot run an edited command. Deny it and say what to run instead.');
  }
  if (request.kind === 'question' && !decision.answers) throw new Error('This is a question: answer it, or deny it.');
}

function describeDecision(decision: Decision): string | undefined {
  if (decision.verdict === 'deny') return decision.message || undefined;
  if (decision.command !== undefined) return `edited to: ${decision.command}`;
  return decision.answers && Object.values(decision.answers).flat().join('; ');
}
