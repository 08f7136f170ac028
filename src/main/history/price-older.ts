import { NO_USAGE, type Usage } from '../../shared/usage.ts';
import { estimateCall, reported } from '../providers/cost/estimate.ts';
import type { Archive } from './archive.ts';

type Row = Pick<Usage, 'inputTokens' | 'outputTokens' | 'cachedTokens' | 'costUsd'> & {
  conversation: number;
  key: string;
  model: string;
  /** Whether it belongs to a run's turn whose cost the CLI gave, in this row or another. */
  isReported: number;
};

const WITHOUT_ESTIMATE = `
  SELECT conversation, key, coalesce(model, '') AS model, input AS inputTokens, output AS outputTokens,
    cached AS cachedTokens, cost AS costUsd, own AND count(cost) OVER (PARTITION BY conversation, own, turn_at) AS isReported
  FROM usage WHERE unpriced IS NULL`;

/** Estimates the usage that was stored without an estimate. Its CLI's file may be gone, so the row has to do. */
export function priceOlderUsage(archive: Archive): void {
  const { db } = archive;
  const rows = db.all<Row>(WITHOUT_ESTIMATE);
  if (rows.length === 0) return;
  archive.write(() => {
    for (const { conversation, key, model, isReported, ...counts } of rows) {
      const { estimatedUsd, unpricedTokens, approximatedTokens } = isReported
        ? reported(counts.costUsd ?? 0)
        : estimateCall({ usage: { ...NO_USAGE, ...counts }, model });
      const save = 'UPDATE usage SET estimate = ?, unpriced = ?, approximated = ? WHERE conversation = ? AND key = ?';
      db.run(save, estimatedUsd, unpricedTokens, approximatedTokens, conversation, key);
      archive.touch(conversation, false);
    }
  });
}
