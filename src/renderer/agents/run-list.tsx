import { type ReactNode, useState } from 'react';
import { describePlace, onMachine } from '../../shared/target.ts';
import { isAccountTerminal, type TerminalInfo } from '../../shared/terminal.ts';
import type { WatchedConversation } from '../../shared/watched.ts';
import { call } from '../host/connection.ts';
import { useShortFolder } from '../stores/host.ts';
import { rememberRuns, useRuns } from '../stores/runs.ts';
import { useTerminals } from '../stores/terminals.ts';
import { useWatched } from '../stores/watched.ts';
import { TerminalRows } from '../terminals/terminal-rows.tsx';
import { Button } from '../ui/button.tsx';
import { folderName } from '../ui/format.ts';
import { useKeptScroll } from '../ui/kept.ts';
import { SectionHeading } from '../ui/text.tsx';
import { attempt } from '../ui/toasts.tsx';
import { RunRows } from './run-rows.tsx';
import { groupRuns, projectOf, type RunNode } from './run-tree.ts';
import { WatchedRows } from './watched/watched-rows.tsx';

const EARLIER_STEP = 20;

interface ProjectProps {
  folder: string;
  /** Unset where another project has the same. */
  name: string | undefined;
  nodes: RunNode[];
  watched: WatchedConversation[];
  terminals: TerminalInfo[];
}

function Project({ folder, name, nodes, watched, terminals }: ProjectProps): ReactNode {
  const path = useShortFolder(folder);
  return (
    <div>
      <SectionHeading title={path}>{name ?? path}</SectionHeading>
      <ul>
        <RunRows nodes={nodes} />
        <WatchedRows conversations={watched} />
        <TerminalRows terminals={terminals} />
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
  const scroller = useKeptScroll('runs');
  const { byId, loaded } = useRuns();
  const { projects, earlier } = groupRuns(byId.values());
  const terminals = useTerminals(({ list }) => list).filter((terminal) => !isAccountTerminal(terminal));
  const watched = useWatched(({ list }) => list);
  const nodesIn = new Map(projects);
  const places: Pick<TerminalInfo, 'cwd' | 'target'>[] = [
    ...projects.flatMap(([, nodes]) => nodes.map(({ run }) => projectOf(run))),
    ...watched,
    ...terminals,
  ];
  const names = new Map(places.map((place) => [describePlace(place), folderName(place.cwd) + onMachine(place)]));
  const isAmbiguous = (name: string): boolean => [...names.values()].filter((other) => other === name).length > 1;
  return (
    <nav ref={scroller} aria-label="Runs" className="@container h-full space-y-4 overflow-y-auto px-2 py-4 select-none">
      {[...names].map(([folder, name]) => (
        <Project
          key={folder}
          folder={folder}
          name={isAmbiguous(name) ? undefined : name}
          nodes={nodesIn.get(folder) ?? []}
          watched={watched.filter((conversation) => describePlace(conversation) === folder)}
          terminals={terminals.filter((terminal) => describePlace(terminal) === folder)}
        />
      ))}
      {earlier.length > 0 && <Earlier nodes={earlier} />}
      {loaded && byId.size + watched.length + terminals.length === 0 && (
        <p className="px-1.5 text-xs text-muted">Runs are listed here, by project.</p>
      )}
    </nav>
  );
}
