import type { Answer, ApprovalRequest } from '../../shared/approval.ts';
import type { AgentEvent } from '../../shared/event.ts';
import { commandOf, type Message, textMessage } from '../../shared/message.ts';
import type { Capabilities } from '../../shared/provider.ts';
import type { Run } from '../../shared/run.ts';
import type { TurnResult } from '../providers/provider.ts';

const PLAN_FIRST = 'Change nothing and run no command yet. Read what you need, then reply with your plan for approval.';
export const CARRY_OUT = 'The plan is approved. Carry it out.';
const REVISE = 'The plan was denied. Revise it.';

export interface PlanLoopParts {
  /** Sends one prompt to the agent, and resolves when it has answered. */
  prompt(message: Message): Promise<TurnResult>;
  ask(request: ApprovalRequest): Promise<Answer>;
}

/** Takes a run from its request for a plan, through any revisions, to the work that a person has approved. */
export class PlanLoop {
  readonly #run: Pick<Run, 'options'>;
  readonly #style: NonNullable<Capabilities['planning']>;
  #proposal = { id: '', text: '' };

  constructor(run: Pick<Run, 'options'>, { planning = 'answers' }: Capabilities) {
    this.#run = run;
    this.#style = planning;
  }

  hear(event: AgentEvent): void {
    if (!this.#run.options.plan || event.agentId) return;
    if (this.#style === 'proposes' && event.type === 'plan') this.#proposal = { id: '', text: event.text };
    if (this.#style === 'answers' && event.type === 'text') {
      const before = this.#proposal.id === event.id ? this.#proposal.text : '';
      this.#proposal = { id: event.id, text: before + event.text };
    }
  }

  /** One turn of the run, which may take several prompts. */
  async runTurn(message: Message, parts: PlanLoopParts): Promise<TurnResult> {
    if (!this.#run.options.plan) return parts.prompt(message);
    this.#proposal = { id: '', text: '' };
    if (commandOf(message)?.name === 'compact') return parts.prompt(message);
    const request = this.#style === 'answers' ? [{ type: 'text', text: PLAN_FIRST } as const] : [];
    const result = await parts.prompt({ ...message, parts: [...message.parts, ...request] });
    const plan = this.#proposal.text.trim();
    // A read-only run could not carry a plan out, so the plan is its answer.
    if (!result.ok || plan === '' || this.#run.options.access.sandbox === 'read-only') return result;

    const answer = await parts.ask({ kind: 'plan', plan, personOnly: true });
    if (answer.withdrawn) return { ok: false, failure: { kind: 'stopped', message: 'The turn was stopped.' } };
    if (answer.verdict === 'allow') return parts.prompt(textMessage(CARRY_OUT));
    if (answer.message) return this.runTurn(textMessage(`${REVISE}\n\n${answer.message}`), parts);
    return { ok: false, failure: { kind: 'denied', message: 'The plan was denied. Send a message to revise it.' } };
  }
}
