import type { ReactNode } from 'react';
import { projectFolder } from '../../../shared/changes.ts';
import type { RunSummary } from '../../../shared/run.ts';
import { useShortFolder } from '../../stores/host.ts';
import { Candidate } from './candidate.tsx';
import { ranked } from './ranking.ts';

export function Comparison({ runs }: { runs: RunSummary[] }): ReactNode {
  const [first] = runs;
  const folder = useShortFolder(first ? projectFolder(first) : '');
  return (
    <section aria-label="Comparison" className="flex min-w-0 flex-1 flex-col">
      <div className="px-4 pt-3">
        <h2 className="truncate text-[15px] font-semibold">{first?.title}</h2>
        <p className="truncate text-xs text-muted">One prompt, each agent in its own worktree of {folder}</p>
      </div>
      <div className="grid min-h-0 flex-1 auto-cols-[minmax(320px,1fr)] grid-flow-col grid-rows-1 gap-3 overflow-x-auto p-4 pt-3">
        {ranked(runs).map(({ run, place }) => (
          <Candidate key={run.id} run={run} place={place} rivals={runs.filter((other) => other !== run)} />
        ))}
      </div>
    </section>
  );
}
