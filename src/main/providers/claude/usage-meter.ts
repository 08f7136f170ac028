import type { AgentEvent } from '../../../shared/event.ts';
import { NO_USAGE, type Usage } from '../../../shared/usage.ts';
import type { CallUsage, Result } from './protocol.ts';

const COUNTS = ['inputTokens', 'outputTokens', 'cachedTokens'] as const;

/**
 * Only a result has the full count and the cost, but it can be an hour away, and a budget cannot wait. So each model
 * call is reported as it is seen, and the result adds what is still missing.
 */
export class UsageMeter {
  /** The latest call of the main agent (`undefined`) and of each sub-agent. */
  readonly #calls = new Map<string | undefined, { id: string; reported: Usage }>();
  /** Reported, and not yet in a result. */
  readonly #ahead: Usage = { ...NO_USAGE };

  /** A call's counts come several times, and its output starts as a placeholder. */
  call(agentId: string | undefined, id: string, used: CallUsage | undefined, model: string | undefined): AgentEvent[] {
    if (!used) return [];
    const known = this.#calls.get(agentId);
    const reported = known?.id === id ? known.reported : { ...NO_USAGE };
    this.#calls.set(agentId, { id, reported });
    const cachedTokens = used.cache_read_input_tokens;
    const inputTokens = used.input_tokens + used.cache_creation_input_tokens + cachedTokens;
    const usage = { ...NO_USAGE, inputTokens, outputTokens: used.output_tokens, cachedTokens };
    for (const count of COUNTS) {
      usage[count] = Math.max(0, usage[count] - reported[count]);
      reported[count] += usage[count];
      this.#ahead[count] += usage[count];
    }
    return COUNTS.some((count) => usage[count] > 0) ? [{ type: 'usage', model, usage }] : [];
  }

  /** A result's other totals leave out sub-agents, or run on across turns and resumes. */
  result({ model_usage_since_last_result: byModel = {} }: Result): AgentEvent[] {
    const largestFirst = Object.entries(byModel).sort(([, a], [, b]) => (b.costUSD ?? 0) - (a.costUSD ?? 0));
    return largestFirst.map(([model, used]) => {
      const usage: Usage = {
        inputTokens: used.inputTokens + used.cacheReadInputTokens + used.cacheCreationInputTokens,
        outputTokens: used.outputTokens,
        cachedTokens: used.cacheReadInputTokens,
        reasoningTokens: used.thinkingTokens,
        costUsd: used.costUSD ?? null,
      };
      for (const count of COUNTS) {
        const counted = Math.min(usage[count], this.#ahead[count]);
        usage[count] -= counted;
        this.#ahead[count] -= counted;
      }
      return { type: 'usage', model, usage };
    });
  }
}
