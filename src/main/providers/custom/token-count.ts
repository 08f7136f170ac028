import { z } from 'zod';
import { addUsage, NO_USAGE, type Usage } from '../../../shared/usage.ts';
import { type PromptResult, Tokens, type Update } from '../acp/protocol.ts';
import { standardUsage } from '../acp/usage.ts';

const WithUsage = z.object({ _meta: z.object({ usage: Tokens }) });

/** Counts one prompt's tokens, from its result or else from `_meta.usage` on its updates, one for each model call. */
export class TokenCount {
  #fromUpdates: Usage | null = null;
  #lastTotal = NO_USAGE;

  observe(update: Update): void {
    const usage = update._meta ? standardUsage(WithUsage.safeParse(update).data?._meta.usage, null) : null;
    if (usage) this.#fromUpdates = addUsage(this.#fromUpdates ?? NO_USAGE, usage);
  }

  /** `null` if the agent reported nothing. */
  take(result: PromptResult | null, isCumulative: boolean): Usage | null {
    const fromUpdates = this.#fromUpdates;
    this.#fromUpdates = null;
    const reported = standardUsage(result?.usage ?? WithUsage.safeParse(result).data?._meta.usage, null);
    if (!reported || !isCumulative) return reported ?? fromUpdates;
    const before = this.#lastTotal;
    this.#lastTotal = reported;
    const more = (field: `${'input' | 'output' | 'cached' | 'reasoning'}Tokens`): number =>
      Math.max(0, reported[field] - before[field]);
    return {
      inputTokens: more('inputTokens'),
      outputTokens: more('outputTokens'),
      cachedTokens: more('cachedTokens'),
      reasoningTokens: more('reasoningTokens'),
      costUsd: null,
    };
  }
}
