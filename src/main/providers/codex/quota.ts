import { z } from 'zod';
import type { QuotaWindow } from '../../../shared/provider.ts';

const Window = z
  .object({ usedPercent: z.number(), windowDurationMins: z.number().nullish(), resetsAt: z.number().nullish() })
  .nullish();

export const RateLimits = z.object({ rateLimits: z.object({ primary: Window, secondary: Window }) });

const DAY = 24 * 60;

export function toQuota({ rateLimits }: z.infer<typeof RateLimits>): QuotaWindow[] {
  return [rateLimits.primary, rateLimits.secondary]
    .filter((window) => window !== null && window !== undefined)
    .map(({ usedPercent, windowDurationMins, resetsAt }) => ({
      label: windowDurationMins ? describeMinutes(windowDurationMins) : 'usage',
      usedPercent,
      resetsAt: resetsAt ? resetsAt * 1000 : null,
    }));
}

/** Work can go on only when every spent window has reset. */
export function whenQuotaResets(quota: QuotaWindow[]): number | undefined {
  return Math.max(0, ...quota.map(({ usedPercent, resetsAt }) => (usedPercent >= 100 && resetsAt) || 0)) || undefined;
}

function describeMinutes(minutes: number): string {
  if (minutes === 7 * DAY) return 'weekly';
  if (minutes % DAY === 0) return `${minutes / DAY} d`;
  return minutes % 60 === 0 ? `${minutes / 60} h` : `${minutes} min`;
}
