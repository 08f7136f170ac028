import { useMemo } from 'react';
import type { RunSummary } from '../../../shared/run.ts';
import { isResting } from '../../../shared/run-status.ts';
import { call } from '../../host/connection.ts';
import { useFetched } from '../../host/use-fetched.ts';
import { useProviders } from '../../stores/providers.ts';
import { useRuns } from '../../stores/runs.ts';
import type { Note } from '../comments/notes.ts';

export interface ReviewByAgent {
  reviewerId: number;
  status: RunSummary['status'];
  by: string;
  /** Its answer, or why it has none. */
  answer: string | null;
  problem: string | null;
  notes: Note[];
}

/** What reviewing agents have found in a run's changes, oldest first. */
export function useReviews(id: number): ReviewByAgent[] {
  const providers = useProviders((state) => state.list);
  const version = useRuns(({ byId }) =>
    String(
      [...byId.values()].flatMap((run) =>
        run.reviewOf === id ? [run.id, run.status, isResting(run.status) && run.endedAt] : [],
      ),
    ),
  );
  const { value } = useFetched({ id }, (ref) => call('diffs.reviews', ref), { version });
  return useMemo(
    () =>
      (value ?? []).map(({ reviewerId, provider, turn, findings, ...rest }) => {
        const by = providers.find((each) => each.id === provider)?.label ?? provider;
        const notes = findings.map(({ path, line, quote, text }, at) => ({
          ...{ id: `${reviewerId} ${turn} ${at}`, path },
          anchor: { after: line, text: quote },
          finding: { text, by, reviewerId },
        }));
        return { ...rest, reviewerId, by, notes };
      }),
    [value, providers],
  );
}
