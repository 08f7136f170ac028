import { type ReactNode, Suspense } from 'react';
import { hasEnded } from '../../shared/run-status.ts';
import { call } from '../host/connection.ts';
import { useLastSeq, useRuns } from '../stores/runs.ts';
import { earlierTurns } from './earlier-turns.ts';
import { LazyTranscriptView } from './lazy-transcript-view.ts';
import type { Finding } from './transcript-view.tsx';

interface RunTranscriptProps {
  /** A run that the store of runs has. */
  runId: number;
  subAgentId?: string;
  finding?: Finding;
}

/** Fills a flex box that has a height. */
export function RunTranscript({ runId, subAgentId, finding }: RunTranscriptProps): ReactNode {
  const run = useRuns(({ byId }) => byId.get(runId));
  const lastSeq = useLastSeq(run);
  if (!run) return null;
  return (
    <Suspense fallback={<div className="flex-1" />}>
      <LazyTranscriptView
        key={`${runId} ${subAgentId}`}
        subject={`run ${runId} ${subAgentId}`}
        fetchOpening={subAgentId === undefined ? () => earlierTurns(runId) : undefined}
        cwd={run.cwd}
        runId={runId}
        isLocal={!run.target}
        subAgentId={subAgentId}
        lastSeq={lastSeq}
        live={!hasEnded(run.status)}
        finding={finding}
        fetch={(after) => call('runs.events', { id: runId, after, limit: 2000 })}
      />
    </Suspense>
  );
}
