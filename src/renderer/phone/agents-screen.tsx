import { Bot, Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import { hasEnded } from '../../shared/run.ts';
import { RunRows } from '../agents/run-rows.tsx';
import { groupRuns, type RunNode } from '../agents/run-tree.ts';
import { useShortFolder } from '../stores/host.ts';
import { useRuns } from '../stores/runs.ts';
import { Button } from '../ui/button.tsx';
import { SectionHeading } from '../ui/text.tsx';
import { Empty, Header, Page } from './frame.tsx';
import { goTo } from './route.ts';
import { useDevice } from './store.ts';

function Group({ heading, nodes }: { heading: string; nodes: RunNode[] }): ReactNode {
  return (
    <section>
      <SectionHeading>{useShortFolder(heading)}</SectionHeading>
      <ul className="divide-y rounded-xl border bg-panel px-1.5 *:py-1">
        <RunRows nodes={nodes} />
      </ul>
    </section>
  );
}

export function AgentsScreen(): ReactNode {
  const { byId, loaded } = useRuns();
  const mayStart = useDevice(({ view }) => view?.cardsOnly === false);
  const { projects, earlier } = groupRuns(byId.values());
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
        {projects.map(([folder, nodes]) => (
          <Group key={folder} heading={folder} nodes={nodes} />
        ))}
        {earlier.length > 0 && <Group heading="Earlier" nodes={earlier} />}
        {loaded && byId.size === 0 && <Empty icon={Bot}>No agent has run yet.</Empty>}
      </Page>
    </>
  );
}
