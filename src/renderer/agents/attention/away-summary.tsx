import { X } from 'lucide-react';
import type { ReactNode } from 'react';
import { NEXT_NEED } from '../../../shared/commands.ts';
import type { RunSummary } from '../../../shared/run.ts';
import type { ShownStatus } from '../../../shared/run-status.ts';
import { formatDuration } from '../../../shared/transcript/format.ts';
import { useApprovals } from '../../stores/approvals.ts';
import { showRun } from '../../stores/panes.ts';
import { useRuns } from '../../stores/runs.ts';
import { Button, IconButton } from '../../ui/button.tsx';
import { folderName } from '../../ui/format.ts';
import { Mark } from '../../ui/mark.tsx';
import { shortcutLabel } from '../../ui/shortcut.ts';
import { Key } from '../../ui/text.tsx';
import { attempt } from '../../ui/toasts.tsx';
import { projectOf } from '../list/run-tree.ts';
import { endedDuring, wentWell, wentWrong } from './need.ts';
import { showNextNeed } from './next-need.ts';
import { type Absence, dismissAbsence, useAbsence } from './presence.ts';

const NAMED_RUNS = 3;

function News({ state, verb, runs }: { state: ShownStatus; verb: string; runs: RunSummary[] }): ReactNode {
  if (runs.length === 0) return null;
  return (
    <div>
      <h3 className="flex gap-1.5 font-medium">
        <Mark state={state} /> {runs.length} {verb}
      </h3>
      {runs.slice(0, NAMED_RUNS).map((run) => (
        <button
          key={run.id}
          type="button"
          className="flex w-full items-baseline gap-2 rounded-md py-0.75 pr-1.5 pl-5 text-left text-muted hover:bg-raised hover:text-ink"
          onClick={() => attempt(showRun(run.id))}
        >
          <span className="flex-1 truncate">{run.title}</span>
          <span className="max-w-1/3 truncate text-xs">{folderName(projectOf(run).cwd)}</span>
        </button>
      ))}
    </div>
  );
}

function Summary({ since, until }: Absence): ReactNode {
  const runs = [...useRuns(({ byId }) => byId).values()].sort((a, b) => b.id - a.id);
  const ended = endedDuring(runs, { since, until });
  const failed = ended.filter(wentWrong);
  const finished = ended.filter(wentWell);
  const askers = useApprovals(({ pending }) => pending).filter(({ createdAt }) => createdAt <= until);
  const waiting = runs.filter(({ id }) => askers.some(({ runId }) => runId === id));
  if (failed.length + finished.length + waiting.length === 0) return null;
  return (
    <section
      aria-label="While you were away"
      className="fixed right-2.5 bottom-9 z-10 max-h-[80vh] w-80 space-y-2 overflow-y-auto rounded-xl border border-edge bg-panel p-3 shadow-xl"
    >
      <div className="flex items-center gap-2">
        <h2 className="font-semibold">While you were away</h2>
        <span className="flex-1 text-xs text-muted">{formatDuration(until - since)}</span>
        <IconButton icon={X} label="Dismiss" onClick={dismissAbsence} />
      </div>
      <News state="waiting" verb="waiting for you" runs={waiting} />
      <News state="failed" verb="failed" runs={failed} />
      <News state="done" verb="finished" runs={finished} />
      <Button className="w-full" onClick={showNextNeed}>
        Go through them <Key>{shortcutLabel(NEXT_NEED)}</Key>
      </Button>
    </section>
  );
}

/** It floats, so that nothing moves just as the person reaches for it. */
export function AwaySummary(): ReactNode {
  const absence = useAbsence((state) => state.absence);
  return <div aria-live="polite">{absence && <Summary {...absence} />}</div>;
}
