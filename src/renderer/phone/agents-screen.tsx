import { Bot, Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import { hasEnded } from '../../shared/run-status.ts';
import { NEED_LABELS, NEEDS } from '../agents/attention/need.ts';
import { RunRows } from '../agents/list/run-rows.tsx';
import { familiesOf, listingOf, type RunNode } from '../agents/list/run-tree.ts';
import { useShortFolder } from '../stores/host.ts';
import { useRuns } from '../stores/runs.ts';
import { Button } from '../ui/button.tsx';
import { SectionHeading } from '../ui/text.tsx';
import { Empty, Header, Page } from './frame.tsx';
import { goTo } from './route.ts';
import { useDevice } from './store.ts';

function Group({
  heading,
  nodes,
  namesProject,
}: {
  heading: string;
  nodes: RunNode[];
  namesProject?: boolean;
}): ReactNode {
  const label = useShortFolder(heading);
  if (nodes.length === 0) return null;
  return (
    <section>
      <SectionHeading>{label}</SectionHeading>
      <ul className="divide-y rounded-xl border bg-panel px-1.5 *:py-1">
        <RunRows nodes={nodes} namesProject={namesProject} />
      </ul>
    </section>
  );
}

export function AgentsScreen(): ReactNode {
  const { byId, loaded } = useRuns();
  const mayStart = useDevice(({ view }) => view?.cardsOnly === false);
  const listing = listingOf(familiesOf(byId.values()));
  const live = [...byId.values()].filter(({ status }) => !hasEnded(status)).length;
  return (
    <>
      <Header title="Agents" detail={`${live || 'None'} live`}>
        {mayStart && (
          <Button look="quiet" onClick={() => goTo('new')}>
            <Plus size={18} /> New agent
          </Button>
        )}
      </Header>
      <Page>
        {NEEDS.map((need) => (
          <Group key={need} heading={NEED_LABELS[need]} nodes={listing[need]} namesProject />
        ))}
        <Group heading="Pinned" nodes={listing.pinned} namesProject />
        {[...listing.projects].map(([folder, { nodes }]) => (
          <Group key={folder} heading={folder} nodes={nodes} />
        ))}
        {loaded && byId.size === 0 && <Empty icon={Bot}>No agent has run yet.</Empty>}
      </Page>
    </>
  );
}
