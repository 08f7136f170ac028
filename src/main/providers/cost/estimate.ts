import type { UsageEvent } from '../../../shared/event.ts';
import { totalTokens, type Usage } from '../../../shared/usage.ts';
import { isListed, plainModelName, priceOf } from './prices.ts';

export type Estimate = Required<Pick<Usage, 'estimatedUsd' | 'unpricedTokens' | 'approximatedTokens'>>;
type Spent = Omit<UsageEvent, 'type'>;

const NOTHING: Estimate = { estimatedUsd: 0, unpricedTokens: 0, approximatedTokens: 0 };
/** What Anthropic asks for keeping input for an hour, as a multiple of the input's price. */
const HOUR_CACHE = 2;

/** For a cost that the CLI gave. */
export function reported(estimatedUsd: number): Estimate {
  return { ...NOTHING, estimatedUsd };
}

function add(a: Estimate, b: Estimate, sign: 1 | -1 = 1): Estimate {
  return {
    estimatedUsd: a.estimatedUsd + sign * b.estimatedUsd,
    unpricedTokens: a.unpricedTokens + sign * b.unpricedTokens,
    approximatedTokens: a.approximatedTokens + sign * b.approximatedTokens,
  };
}

/** The price of a long prompt needs `isOneCall`, since a whole turn's input says nothing of any prompt's length. */
function fromTable({ usage, model = '', billing = {} }: Spent, isOneCall: boolean): Estimate {
  const price = priceOf(model);
  if (!price) return { ...NOTHING, unpricedTokens: totalTokens(usage) };
  const { cacheWrites = 0, hourCacheWrites = 0, isFast = false } = billing;
  const long = isOneCall && price.long && usage.inputTokens > price.long.above ? price.long : { input: 1, output: 1 };
  const input =
    Math.max(0, usage.inputTokens - usage.cachedTokens - cacheWrites) * price.input +
    usage.cachedTokens * price.cacheRead +
    (cacheWrites - hourCacheWrites) * (price.cacheWrite ?? price.input) +
    hourCacheWrites * price.input * HOUR_CACHE;
  const total = input * long.input + usage.outputTokens * price.output * long.output;
  return {
    estimatedUsd: (total * (isFast ? (price.fast ?? 1) : 1)) / 1e6,
    unpricedTokens: 0,
    approximatedTokens: isListed(model) ? 0 : totalTokens(usage),
  };
}

/** For one model call in a CLI's files. A cost with no tokens sums up calls that have their own estimates. */
export function estimateCall(call: Spent): Estimate {
  const { usage } = call;
  if (totalTokens(usage) === 0) return NOTHING;
  return usage.costUsd === null ? fromTable(call, true) : reported(usage.costUsd);
}

/**
 * Prices a run's usage as it comes. A CLI may count tokens at once and give their cost only when the turn ends. Its
 * figure then replaces the table's, so that event's estimate is the difference, which can be negative.
 */
export class RunEstimator {
  /** By model: this turn's estimates that no reported cost has replaced. */
  readonly #provisional = new Map<string, Estimate>();
  #lastModel: string | undefined;

  /** An event that names no model, as a sub-agent's may not, is taken to be of the last one named, or of `chosen`. */
  price(event: UsageEvent, chosen: string | undefined): UsageEvent {
    const model = event.model ?? this.#lastModel ?? chosen;
    if (!event.agentId) this.#lastModel = model;
    return { ...event, usage: { ...event.usage, ...this.#estimate({ ...event, model }) } };
  }

  endTurn(): void {
    this.#provisional.clear();
  }

  #estimate(spent: Spent): Estimate {
    const name = plainModelName(spent.model ?? '');
    const before = this.#provisional.get(name) ?? NOTHING;
    if (spent.usage.costUsd !== null) {
      this.#provisional.delete(name);
      return add(reported(spent.usage.costUsd), before, -1);
    }
    const added = fromTable(spent, false);
    this.#provisional.set(name, add(before, added));
    return added;
  }
}
