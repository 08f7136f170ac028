import type { CreateElicitationResponse, RequestPermissionResponse } from '@agentclientprotocol/sdk';
import {
  type ApprovalRequest,
  type ApprovalSubject,
  type Decision,
  summarizeRequest,
} from '../../../shared/approval.ts';
import { oneLine } from '../../../shared/text.ts';
import { fillForm } from '../forms.ts';
import type { SessionContext } from '../provider.ts';
import type { ToolHooks, ToolReading } from './descriptor.ts';
import { type Elicitation, questionsOf } from './elicitation.ts';
import { isFreeEdit, reachesHidden } from './file-tools.ts';
import { isUnrestricted } from './levels.ts';
import { type PermissionRequest, type ToolCall, toolText } from './protocol.ts';
import { subjectOf } from './tool-call.ts';
import type { Translator } from './translator.ts';

type Option = PermissionRequest['options'][number];
type Placing = { subject: ApprovalSubject; confined: boolean; note?: string } | { refusal: string; isAdvice?: boolean };
const CANCELLED: RequestPermissionResponse = { outcome: { outcome: 'cancelled' } };
const READING = new Set<string | undefined>(['read', 'search']);
const CHANGING = new Set<string | undefined>(['execute', 'edit', 'delete', 'move', 'switch_mode']);

/** Answers the agent's requests from the run's access level, or else through the host's rules and inbox. */
export class Gate {
  readonly #context: SessionContext;
  readonly #hooks: ToolHooks;
  readonly #translator: Translator;
  readonly #waiting = new Map<AbortController, string | undefined>();
  /** Each reason of this turn, and whether the model has been told it. */
  readonly #reasons = new Map<string, boolean>();
  #stopped = false;

  constructor(context: SessionContext, hooks: ToolHooks, translator: Translator) {
    this.#context = context;
    this.#hooks = hooks;
    this.#translator = translator;
  }

  get stopped(): boolean {
    return this.#stopped;
  }

  beginTurn(): void {
    this.#stopped = false;
    this.#reasons.clear();
  }

  /** Answers every open request at once: some agents do not act on a cancel until then. */
  stop(): void {
    this.#stopped = true;
    for (const request of this.#waiting.keys()) request.abort();
  }

  /** Takes back the card of a call that has ended without its answer. */
  withdraw(toolId: string): void {
    for (const [request, id] of this.#waiting) if (id === toolId) request.abort();
  }

  /**
   * The reasons for denials that the model has not heard. ACP's rejection carries no text, so they go in a further
   * prompt: each only once a turn, or a deny rule could cause a loop.
   */
  takeReasons(): string[] {
    const untold = [...this.#reasons].flatMap(([reason, told]) => (told ? [] : reason));
    for (const reason of untold) this.#reasons.set(reason, true);
    return untold;
  }

  async permission({ toolCall, options }: PermissionRequest, signal: AbortSignal): Promise<RequestPermissionResponse> {
    await this.#hooks.beforeAsk?.(toolCall);
    if (this.#stopped) return CANCELLED;
    const { call, reading, events } = this.#translator.asked(toolCall);
    for (const event of events) this.#context.emit(event);

    // An `always` option would outlast this decision inside the agent, out of reach of Belay's rules and log.
    const allows = options.filter(({ kind }) => kind === 'allow_once');
    const deny = (why: string): RequestPermissionResponse => {
      for (const event of this.#translator.end(call.toolCallId, 'denied', why)) this.#context.emit(event);
      return choose(options.find(({ kind }) => kind === 'reject_once'));
    };
    const action = subjectOf(call, reading);
    const asked = allows.length > 1 ? asQuestion(call, action, allows) : action;
    const placing = await this.#place(asked, call, reading);
    if (this.#stopped) return CANCELLED;
    if ('refusal' in placing) {
      if (placing.isAdvice) this.#noteReason(asked, placing.refusal);
      return deny(placing.refusal);
    }
    const { subject, confined, note } = placing;
    const access = this.#context.access();
    const acts = action.kind === 'command' || action.kind === 'edit' || CHANGING.has(call.kind);
    const harmless = confined || (!acts && (READING.has(call.kind) || subject.kind === 'question'));

    if (access.sandbox === 'read-only' && !harmless) return deny('This run is read-only.');
    const mustOnlyRead = this.#context.isPlanning() && !harmless;
    if (mustOnlyRead && subject.kind !== 'command') return deny('Nothing may change until the plan is approved.');
    if (allows.length === 0) return deny('The agent offered no way to allow this just once.');

    const toolId = call.toolCallId;
    const personOnly = subject.kind === 'question' || subject.kind === 'plan' || call.kind === 'switch_mode';
    let chosen = allows[0];
    if (personOnly || mustOnlyRead || !isUnrestricted(access)) {
      const reason = reading.reason ?? ((subject.kind === 'command' || subject.kind === 'edit') && toolText(call));
      const words = { ...(reason && { reason }), ...(note && { note }) };
      const agentId = this.#hooks.subAgentOf?.(toolId);
      const extras = { ...words, ...(agentId && { agentId }), ...(personOnly && { personOnly }) };
      const limits = { ...(confined && { confined }), ...(mustOnlyRead && { mustOnlyRead }) };
      const decision = await this.#ask({ ...subject, toolId, ...extras, ...limits }, signal);
      if (!decision) return CANCELLED;
      if (decision.verdict === 'deny') return deny(decision.message ?? 'Denied.');
      if (allows.length > 1) chosen = allows.find(({ name }) => name === decision.answers?.choice?.[0]);
    }
    if (!chosen) return deny('None of the options was chosen.');
    await this.#context.untilToolsMayRun?.();
    if (action.kind === 'command') {
      await this.#hooks.commands?.admit(toolId, action.command, confined ? 'inside' : 'outside');
    }
    return this.#stopped ? CANCELLED : choose(chosen);
  }

  /** Whether a request stays inside the run's boundary, and how it is shown if not. */
  async #place(subject: ApprovalSubject, call: ToolCall, reading: ToolReading): Promise<Placing> {
    const { commands } = this.#hooks;
    if (subject.kind === 'command' && commands) {
      const routing = await commands.route(subject.command);
      if ('refusal' in routing) return routing;
      const { place, command, reason } = routing;
      return {
        subject: { ...subject, command, outsideSandbox: place === 'outside' },
        confined: place === 'inside',
        note: reason,
      };
    }
    if (subject.kind === 'question' || call.kind === 'execute') return { subject, confined: false };
    if (reading.onlyEntersFolder) return { subject, confined: commands?.areConfined ?? false };
    if (reading.reads === undefined) return { subject, confined: await isFreeEdit(this.#context, reading) };
    if (!(await reachesHidden(this.#context, reading.reads))) return { subject, confined: true };
    const reason = `${reading.reads} leads to credentials or to Belay's data.`;
    return this.#context.access().sandbox === 'read-only'
      ? { refusal: reason }
      : { subject, confined: false, note: reason };
  }

  async elicit(
    { message, requestedSchema: form }: Elicitation,
    signal: AbortSignal,
  ): Promise<CreateElicitationResponse> {
    if (!form) return { action: 'decline' };
    const decision = await this.#ask(
      { kind: 'question', questions: questionsOf(form, message), personOnly: true },
      signal,
    );
    if (!decision) return { action: 'cancel' };
    if (decision.verdict === 'deny') return { action: 'decline' };
    return { action: 'accept', content: fillForm(form, decision.answers) };
  }

  /** `null` if the request was withdrawn or the turn stopped. */
  async #ask(request: ApprovalRequest, signal: AbortSignal): Promise<Decision | null> {
    if (this.#stopped) return null;
    const own = new AbortController();
    const withdrawn = AbortSignal.any([signal, own.signal]);
    this.#waiting.set(own, request.toolId);
    const decision = await this.#context.ask(request, withdrawn).finally(() => this.#waiting.delete(own));
    if (withdrawn.aborted) return null;
    if (decision.verdict === 'deny' && decision.message) this.#noteReason(request, decision.message);
    return decision;
  }

  #noteReason(subject: ApprovalSubject, message: string): void {
    const reason = `Your request (${oneLine(summarizeRequest(subject), 200)}) was denied: ${message}`;
    if (!this.#reasons.has(reason)) this.#reasons.set(reason, false);
  }
}

function choose(option: Option | undefined): RequestPermissionResponse {
  return option ? { outcome: { outcome: 'selected', optionId: option.optionId } } : CANCELLED;
}

/** Several ways to say yes are a choice that only a person can make. */
function asQuestion(call: ToolCall, action: ApprovalSubject, allows: Option[]): ApprovalSubject {
  const diffs = action.kind === 'edit' ? action.changes.flatMap(({ path, diff }) => [path, diff]) : [];
  const lines = [call.title, toolText(call), action.kind === 'command' && action.command, ...diffs];
  const text = [...new Set(lines.filter(Boolean))].join('\n') || 'Choose one.';
  const options = allows.map(({ name }) => ({ label: name }));
  return { kind: 'question', questions: [{ id: 'choice', text, options, multiple: false, freeText: false }] };
}
