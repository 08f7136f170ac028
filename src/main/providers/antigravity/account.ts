import { z } from 'zod';
import { FailureError } from '../../../shared/failure.ts';
import type { AccountStatus, QuotaWindow } from '../../../shared/provider.ts';
import type { Cli } from '../../machines/process/cli.ts';
import { lenient } from '../acp/protocol.ts';
import { describeModels, Models } from './models.ts';
import { query } from './query.ts';
import { readSettings, usesApiKey } from './user-config.ts';

const Bucket = z.object({
  window: z.string().catch(''),
  remaining_fraction: lenient(z.number()),
  reset_time: lenient(z.string()),
  disabled: lenient(z.boolean()),
});
export const Quota = z.object({ groups: z.array(z.object({ name: z.string(), buckets: z.array(Bucket).catch([]) })) });

export function quotaWindows({ groups }: z.infer<typeof Quota>): QuotaWindow[] {
  return groups.flatMap(({ name, buckets }) =>
    buckets.flatMap(({ window, remaining_fraction, reset_time = '', disabled }) => {
      if (disabled || remaining_fraction === undefined) return [];
      const usedPercent = Math.min(100, Math.max(0, Math.round((1 - remaining_fraction) * 1000) / 10));
      // An unused pool resets at the epoch.
      const resetsAt = Date.parse(reset_time) || null;
      return { label: `${name}, ${window.replace(/^(\d+)h$/, '$1 h')}`, usedPercent, resetsAt };
    }),
  );
}

/** There is no status command; listing the models is the free way to tell whether someone is signed in. */
export async function probe(cli: Cli): Promise<AccountStatus> {
  const settings = await readSettings(cli);
  const usesKey = await usesApiKey(cli);
  const keyPayer = usesKey ? 'API key in GEMINI_API_KEY' : null;
  const models = await query(cli, ['models'], Models);
  if (!models.ok) {
    // It is not known whether `agy models` works with only an API key, so its refusal then proves nothing.
    const signedIn = models.failure.kind === 'signed-out' && !usesKey ? false : null;
    return { signedIn, payer: keyPayer, models: [], quota: [] };
  }
  const quota = usesKey || settings.disableSlashCommands ? null : await query(cli, ['--print=/usage'], Quota);
  return {
    signedIn: true,
    payer: keyPayer ?? (cli.env.AGY_ADC_AUTH === 'true' ? 'Google Cloud default credentials' : 'Google account'),
    models: describeModels(models.data),
    quota: quota?.ok ? quotaWindows(quota.data) : [],
  };
}

/** Signed out, print mode would open a browser and wait for a minute. */
export async function requireSignIn(cli: Cli): Promise<void> {
  const models = (await usesApiKey(cli)) ? null : await query(cli, ['models'], Models);
  if (models && !models.ok) throw new FailureError(models.failure.kind, models.failure.message);
}
