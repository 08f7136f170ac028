/** Input includes cached tokens and output includes reasoning. A cost that was not reported is `null`. */
export interface Usage {
  inputTokens: number;
  outputTokens: number;
  cachedTokens: number;
  reasoningTokens: number;
  costUsd: number | null;
  /** At list prices: the CLI's own figure where it gave one, and else the price table's. The host adds it. */
  estimatedUsd?: number;
  /** The tokens that the estimate leaves out, because their model has no price. */
  unpricedTokens?: number;
  /** The tokens that the estimate counts at the price of an older model, because theirs has none. */
  approximatedTokens?: number;
}

/** What else decides the price of a model call. */
export interface Billing {
  /** The input tokens that were written to the cache. */
  cacheWrites?: number;
  /** Those of them that are kept for an hour. */
  hourCacheWrites?: number;
  isFast?: boolean;
}

const estimateOf = (usage: Usage): number => usage.estimatedUsd ?? usage.costUsd ?? 0;
const unpricedOf = (usage: Usage): number => usage.unpricedTokens ?? (usage.costUsd === null ? totalTokens(usage) : 0);

export const NO_USAGE: Usage = { inputTokens: 0, outputTokens: 0, cachedTokens: 0, reasoningTokens: 0, costUsd: null };

export function addUsage(a: Usage, b: Usage): Usage {
  return {
    inputTokens: a.inputTokens + b.inputTokens,
    outputTokens: a.outputTokens + b.outputTokens,
    cachedTokens: a.cachedTokens + b.cachedTokens,
    reasoningTokens: a.reasoningTokens + b.reasoningTokens,
    costUsd: a.costUsd === null && b.costUsd === null ? null : (a.costUsd ?? 0) + (b.costUsd ?? 0),
    ...((a.estimatedUsd ?? b.estimatedUsd) !== undefined && {
      estimatedUsd: estimateOf(a) + estimateOf(b),
      unpricedTokens: unpricedOf(a) + unpricedOf(b),
      approximatedTokens: (a.approximatedTokens ?? 0) + (b.approximatedTokens ?? 0),
    }),
  };
}

export function totalTokens(usage: Usage): number {
  return usage.inputTokens + usage.outputTokens;
}

/** Such as `$1.20`: `~$1.20` if a price is an older model's, and `$1.20+` if some tokens have none. Nothing if none has. */
export function formatEstimate(usage: Usage): string | undefined {
  const usd = estimateOf(usage);
  if (usd <= 0) return undefined;
  const isPartial = unpricedOf(usage) > 0;
  if (usd < 0.01 && !isPartial) return '<$0.01';
  const figure = usd.toLocaleString('en', { style: 'currency', currency: 'USD' });
  return `${usage.approximatedTokens ? '~' : ''}${figure}${isPartial ? '+' : ''}`;
}

/** For a line of facts, where no heading says that it is an estimate. */
export function describeCost(usage: Usage): string | undefined {
  const figure = formatEstimate(usage);
  return figure && `est. ${figure}`;
}
