import { CheckCheck, Ellipsis, Plus } from 'lucide-react';
import { memo, type ReactNode, type RefObject, useMemo, useRef, useState } from 'react';
import { describePlace, onMachine } from '../../../shared/target.ts';
import { isAccountTerminal, type TerminalInfo } from '../../../shared/terminal.ts';
import type { WatchedConversation } from '../../../shared/watched.ts';
import { call } from '../../host/connection.ts';
import { useShortFolder } from '../../stores/host.ts';
import { openNewAgentIn } from '../../stores/new-agent-form.ts';
import { rememberRuns, useRuns } from '../../stores/runs.ts';
import { useTerminals } from '../../stores/terminals.ts';
import { useWatched } from '../../stores/watched.ts';
import { TerminalRows } from '../../terminals/terminal-rows.tsx';
import { Button, IconButton } from '../../ui/button.tsx';
import { folderName } from '../../ui/format.ts';
import { useKept } from '../../ui/kept.ts';
import { Menu } from '../../ui/menu.tsx';
import { attempt } from '../../ui/toasts.tsx';
import { NEED_LABELS } from '../attention/need.ts';
import { WatchedRows } from '../watched/watched-rows.tsx';
import { archiveFinished, markAllRead } from './run-actions.ts';
import { RunGroup } from './run-group.tsx';
import { familiesOf, type Listed, listingOf, membersOf, type Place, projectFinder } from './run-tree.ts';
import { useSteadyPlaces } from './use-steady-places.ts';

const ROWS = { need: 5, project: 3 };
/** As many as the window starts with. */
const PAGE = 100;

interface ProjectProps {
  place: Place;
  /** Unset where another project has the same. */
  name: string | undefined;
  nodes: Listed[];
  watched: WatchedConversation[];
  terminals: TerminalInfo[];
}

/** Menus are slow to draw, and the list is drawn again whenever any run changes. */
const ProjectActions = memo(function ProjectActions({
  project,
}: {
  project: RefObject<Pick<ProjectProps, 'place' | 'nodes'>>;
}): ReactNode {
  const archive = (): void => archiveFinished(project.current.nodes.flatMap(membersOf));
  return (
    <>
      <IconButton icon={Plus} label="Start an agent here" onClick={() => openNewAgentIn(project.current.place)} />
      <Menu
        trigger={<IconButton icon={Ellipsis} label="Project actions" />}
        items={[{ label: 'Archive finished runs', onSelect: archive }]}
      />
    </>
  );
});

function Project({ place, name, nodes, watched, terminals }: ProjectProps): ReactNode {
  const key = describePlace(place);
  const path = useShortFolder(key);
  const latest = useRef({ place, nodes });
  latest.current = { place, nodes };
  const rows = (
    <>
      <WatchedRows conversations={watched} />
      <TerminalRows terminals={terminals} />
    </>
  );
  return (
    <RunGroup
      id={key}
      heading={name ?? path}
      hint={path}
      nodes={nodes}
      restingRows={ROWS.project}
      others={{ count: watched.length + terminals.length, rows }}
      actions={<ProjectActions project={latest} />}
    />
  );
}

function OlderRuns(): ReactNode {
  const [before, setBefore] = useKept<number | undefined | null>('older runs', undefined);
  const [isBusy, setBusy] = useState(false);
  async function load(from: number | undefined): Promise<void> {
    const runs = await call('runs.find', { archived: false, before: from, limit: PAGE });
    const isKnown = runs.every(({ id }) => useRuns.getState().byId.has(id));
    const next = runs.length < PAGE ? null : runs.at(-1)?.id;
    rememberRuns(runs);
    setBefore(next);
    if (isKnown && next) await load(next);
  }
  if (before === null) return null;
  return (
    <Button
      look="quiet"
      className="w-full text-xs"
      aria-disabled={isBusy}
      onClick={() => {
        setBusy(true);
        attempt(load(before).finally(() => setBusy(false)));
      }}
    >
      Load older runs
    </Button>
  );
}

/** What needs the person, what is pinned, and the rest by project. */
export function RunGroups(): ReactNode {
  const { byId, loaded } = useRuns();
  const families = useMemo(() => familiesOf(byId.values()), [byId]);
  const { stand, onPointerMove } = useSteadyPlaces(families);
  const { waiting, unread, ready, pinned, projects } = listingOf(families, stand);
  const terminals = useTerminals(({ list }) => list).filter((terminal) => !isAccountTerminal(terminal));
  const { asking = [], other: watched = [] } = Object.groupBy(
    useWatched(({ list }) => list),
    ({ status }) => (status === 'waiting' ? 'asking' : 'other'),
  );
  const projectAt = useMemo(() => projectFinder([...byId.values()]), [byId]);
  const all = [...[...projects.values()].map(({ place }) => place), ...[...watched, ...terminals].map(projectAt)];
  const places = new Map(all.map((place) => [describePlace(place), place]));
  const nameOf = (place: Place): string => folderName(place.cwd) + onMachine(place);
  const byName = Map.groupBy(places.values(), nameOf);
  const onTop = { namesProject: true, restingRows: ROWS.need };
  return (
    <div className="space-y-2" onPointerMove={onPointerMove}>
      <RunGroup
        {...onTop}
        id="waiting"
        heading={NEED_LABELS.waiting}
        className="text-ask"
        nodes={waiting}
        others={{ count: asking.length, rows: <WatchedRows conversations={asking} /> }}
      />
      <RunGroup
        {...onTop}
        id="unread"
        heading={NEED_LABELS.unread}
        className="text-busy"
        nodes={unread}
        actions={<IconButton icon={CheckCheck} label="Mark all as read" onClick={markAllRead} />}
      />
      <RunGroup {...onTop} id="ready" heading={NEED_LABELS.ready} className="text-good" nodes={ready} />
      <RunGroup namesProject id="pinned" heading="Pinned" restingRows={pinned.length} nodes={pinned} />
      {[...places].map(([key, place]) => (
        <Project
          key={key}
          place={place}
          name={byName.get(nameOf(place))?.length === 1 ? nameOf(place) : undefined}
          nodes={projects.get(key)?.nodes ?? []}
          watched={watched.filter((conversation) => describePlace(projectAt(conversation)) === key)}
          terminals={terminals.filter((terminal) => describePlace(projectAt(terminal)) === key)}
        />
      ))}
      {byId.size >= PAGE && <OlderRuns />}
      {loaded && places.size + [asking, waiting, unread, ready, pinned].flat().length === 0 && (
        <p className="px-1.5 pt-1 text-xs text-muted">Runs are listed here by project, with what needs you on top.</p>
      )}
    </div>
  );
}
