import type { RunEvent } from '../../shared/event.ts';
import type { Failure, FailureKind } from '../../shared/failure.ts';
import type { Progress, Run, SubAgent } from '../../shared/run.ts';
import type { EndedStatus } from '../../shared/run-status.ts';
import { oneLine } from '../../shared/text.ts';
import { addUsage, totalTokens } from '../../shared/usage.ts';
import { withWarning } from '../../shared/warnings.ts';
import type { Outcome } from './run-state.ts';

const MAX_ANSWER_CHARS = 1_000_000;
const STATUS_OF_FAILURE: Partial<Record<FailureKind, EndedStatus>> = {
  timeout: 'timed_out',
  denied: 'blocked',
  stopped: 'cancelled',
};

export function outcomeOfFailure(error: Failure): Outcome {
  return { status: STATUS_OF_FAILURE[error.kind] ?? 'failed', error };
}

/** Works out a run's answer, denials, progress, sub-agents and usage from its events. */
export class Tally {
  readonly #run: Run;
  #message: { id: string; text: string } | null = null;
  readonly #openCalls = new Map<string, string>();
  readonly #openApprovals = new Map<number, string>();
  /** Calls whose denial is already counted, or that were never really denied. */
  readonly #settledCalls = new Set<string>();
  /** Counts denied cards that named no tool call. As many denied results are skipped, so that none is listed twice. */
  #unplacedDenials = 0;
  #lastDenialInTurn: string | undefined;

  constructor(run: Run) {
    this.#run = run;
  }

  beginTurn(): void {
    this.#message = null;
    this.#unplacedDenials = 0;
    this.#lastDenialInTurn = undefined;
    this.#openCalls.clear();
    this.#settledCalls.clear();
    this.#run.progress.turns++;
  }

  /** A turn that the CLI calls finished has succeeded only if it left an answer. A command may have none to give. */
  judgeFinishedTurn(label: string, wasCommand = false): Outcome {
    if (this.#message?.text.trim() || (wasCommand && this.#lastDenialInTurn === undefined))
      return { status: 'succeeded', error: null };
    const denied = this.#lastDenialInTurn;
    return outcomeOfFailure(
      denied === undefined
        ? {
            kind: 'other',
            message: `${label} ended its turn without an answer. Check its output, then send a message.`,
          }
        : { kind: 'denied', message: `No answer, because this was denied: ${denied}. Send a message to go on.` },
    );
  }

  /** The agent has answered, so a denial from here on is of Belay's own check and takes nothing back. */
  keepAnswer(): void {
    this.#run.answer = this.#message?.text.trim() || this.#run.answer;
    this.#message = null;
  }

  add(event: RunEvent, at: number): void {
    const run = this.#run;
    switch (event.type) {
      case 'prompt':
        run.answer = null;
        this.#message = null;
        break;
      case 'text':
        this.#act(event, 'writing');
        if (!event.agentId) this.#extendMessage(event.id, event.text);
        break;
      case 'plan':
        if (!event.agentId) this.#message = { id: '', text: event.text };
        break;
      case 'todos':
        if (!event.agentId) run.todos = event.todos;
        break;
      case 'reasoning':
        this.#act(event, 'thinking');
        break;
      case 'tool-call': {
        const title = oneLine(event.title, 300);
        const actor = this.#act(event, oneLine(`${event.kind} ${title}`, 120));
        if (actor) actor.lastTool = actor.action;
        if (actor && !this.#openCalls.has(event.id)) actor.steps++;
        this.#openCalls.set(event.id, event.kind === 'run' ? title : `${event.kind} ${title}`);
        break;
      }
      case 'tool-result':
        if (event.status === 'denied' && !this.#settledCalls.has(event.id)) {
          if (this.#unplacedDenials > 0) this.#unplacedDenials--;
          else this.#deny(this.#openCalls.get(event.id) ?? oneLine(event.output, 300), event);
          this.#settledCalls.add(event.id);
        }
        this.#openCalls.delete(event.id);
        break;
      case 'approval':
        this.#openApprovals.set(event.approvalId, oneLine(event.summary, 300));
        break;
      case 'decision':
        if (event.outcome === 'denied') this.#deny(this.#openApprovals.get(event.approvalId) ?? '', event);
        if (event.outcome !== 'allowed') {
          if (event.toolId) this.#settledCalls.add(event.toolId);
          else this.#unplacedDenials++;
        }
        this.#openApprovals.delete(event.approvalId);
        break;
      case 'sub-agent':
        this.#updateSubAgent(event, at);
        break;
      case 'usage': {
        run.usage = addUsage(run.usage, event.usage);
        const agent = run.subAgents.find(({ id }) => id === event.agentId);
        if (agent) agent.tokens = (agent.tokens ?? 0) + totalTokens(event.usage);
        break;
      }
      case 'notice':
        if (event.withdraws === this.#message?.id) this.#message = null;
        if (event.level === 'retry') this.#act(event, oneLine(event.text, 120));
        if (event.level === 'warning') run.warnings = withWarning(run.warnings, event.text);
        break;
      case 'turn-end':
        run.answer = this.#message?.text.trim() || run.answer;
        this.#message = null;
        for (const agent of run.subAgents) {
          if (agent.state === 'running') Object.assign(agent, { state: 'cancelled', action: null, endedAt: at });
        }
        break;
    }
  }

  #extendMessage(id: string, piece: string): void {
    const before = this.#message?.id === id ? this.#message.text : '';
    if (before.length > MAX_ANSWER_CHARS || (before === '' && piece.trim() === '')) return;
    const text = before + piece;
    const cut = "\n[The answer is cut here. The rest is in the run's output.]";
    this.#message = { id, text: text.length > MAX_ANSWER_CHARS ? text.slice(0, MAX_ANSWER_CHARS) + cut : text };
  }

  /** What was said before a denial, such as "I'll run this", is no answer. */
  #deny(what: string, { agentId }: RunEvent): void {
    this.#run.denied.push(what);
    this.#lastDenialInTurn = what;
    if (!agentId) this.#message = null;
  }

  #act({ agentId }: RunEvent, action: string): Omit<Progress, 'turns'> | undefined {
    const actor = agentId ? this.#run.subAgents.find(({ id }) => id === agentId) : this.#run.progress;
    if (actor) actor.action = action;
    return actor;
  }

  #updateSubAgent(event: Extract<RunEvent, { type: 'sub-agent' }>, at: number): void {
    const known = this.#run.subAgents.find(({ id }) => id === event.id);
    const running = event.state === 'running';
    const agent: SubAgent = {
      id: event.id,
      parentId: known?.parentId ?? event.agentId ?? null,
      name: event.name ? oneLine(event.name, 120) : (known?.name ?? 'Sub-agent'),
      role: event.role ?? known?.role ?? null,
      state: event.state,
      steps: known?.steps ?? 0,
      action: running ? (known?.action ?? null) : null,
      lastTool: known?.lastTool ?? null,
      tokens: known?.tokens ?? null,
      startedAt: known?.startedAt ?? at,
      endedAt: running ? null : at,
    };
    if (known) Object.assign(known, agent);
    else this.#run.subAgents.push(agent);
  }
}
