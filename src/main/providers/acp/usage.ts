import { NO_USAGE, type Usage } from '../../../shared/usage.ts';
import type { PromptResult } from './protocol.ts';

/** Agents differ on whether input includes the cache and output the thoughts; their total tells which. */
export function standardUsage(reported: PromptResult['usage'], costUsd: number | null): Usage | null {
  if (!reported) return costUsd ? { ...NO_USAGE, costUsd } : null;
  const { inputTokens, outputTokens, totalTokens = 0, thoughtTokens = 0, cachedReadTokens = 0 } = reported;
  const cache = cachedReadTokens + (reported.cachedWriteTokens ?? 0);
  const apart = totalTokens - inputTokens - outputTokens;
  const cacheApart = apart === cache || apart === cache + thoughtTokens || cachedReadTokens > inputTokens;
  const thoughtsApart = apart === thoughtTokens + (cacheApart ? cache : 0) || thoughtTokens > outputTokens;
  return {
    inputTokens: inputTokens + (cacheApart ? cache : 0),
    outputTokens: outputTokens + (thoughtsApart ? thoughtTokens : 0),
    cachedTokens: cachedReadTokens,
    reasoningTokens: thoughtTokens,
    costUsd,
  };
}

/** Turns a conversation's running cost into what is new. */
export class CostMeter {
  /** `null` while a resumed conversation's earlier cost is unknown. */
  #counted: number | null;
  #total: number | null = null;

  constructor(resumed: boolean) {
    this.#counted = resumed ? null : 0;
  }

  observe(total: number): void {
    this.#total = total;
  }

  take(): number | null {
    const [counted, total] = [this.#counted, this.#total];
    this.#counted = total ?? counted;
    return total === null || counted === null ? null : Math.max(0, total - counted);
  }
}
