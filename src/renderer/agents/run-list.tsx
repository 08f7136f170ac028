import { type ReactNode, useState } from 'react';
import { call } from '../host/connection.ts';
import { useShortFolder } from '../stores/host.ts';
import { rememberRuns, useRuns } from '../stores/runs.ts';
import { Button } from '../ui/button.tsx';
import { folderName } from '../ui/format.ts';
import { SectionHeading } from '../ui/text.tsx';
import { attempt } from '../ui/toasts.tsx';
import { RunRows } from './run-rows.tsx';
import { groupRuns, type RunNode } from './run-tree.ts';

const EARLIER_STEP = 20;

function Project({ folder, ambiguous, nodes }: { folder: string; ambiguous: boolean; nodes: RunNode[] }): ReactNode {
  const path = useShortFolder(folder);
  return (
    <div>
      <SectionHeading title={path}>{ambiguous ? path : folderName(folder)}</SectionHeading>
      <ul>
        <RunRows nodes={nodes} />
      </ul>
    </div>
  );
}

function Earlier({ nodes }: { nodes: RunNode[] }): ReactNode {
  const [count, setCount] = useState(EARLIER_STEP);
  async function showMore(): Promise<void> {
    // Stays ahead of what is shown, so that the button goes only when nothing is left.
    const { runs } = await call('runs.list', { status: 'exited', offset: count, limit: EARLIER_STEP * 5 });
    rememberRuns(runs);
    setCount(count + EARLIER_STEP);
  }
  return (
    <div>
      <SectionHeading>Earlier</SectionHeading>
      <ul>
        <RunRows nodes={nodes.slice(0, count)} />
      </ul>
      {nodes.length > count && (
        <Button look="quiet" className="mt-1 w-full text-xs" onClick={() => attempt(showMore())}>
          Show more
        </Button>
      )}
    </div>
  );
}

export function RunList(): ReactNode {
  const { byId, loaded } = useRuns();
  const { projects, earlier } = groupRuns(byId.values());
  const isAmbiguous = (folder: string): boolean =>
    projects.some(([other]) => other !== folder && folderName(other) === folderName(folder));
  return (
    <nav aria-label="Runs" className="h-full space-y-4 overflow-y-auto px-2 py-4 select-none">
      {projects.map(([folder, nodes]) => (
        <Project key={folder} folder={folder} ambiguous={isAmbiguous(folder)} nodes={nodes} />
      ))}
      {earlier.length > 0 && <Earlier nodes={earlier} />}
      {loaded && byId.size === 0 && <p className="px-1.5 text-xs text-muted">Runs are listed here, by project.</p>}
    </nav>
  );
}
