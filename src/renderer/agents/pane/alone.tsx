import { SquareTerminal, X } from 'lucide-react';
import { lazy, type ReactNode, Suspense } from 'react';
import { Group, Panel, Separator, useDefaultLayout } from 'react-resizable-panels';
import { create } from 'zustand';
import { persist } from 'zustand/middleware';
import type { RunSummary } from '../../../shared/run.ts';
import { useReview } from '../../changes/use-review.ts';
import { startTerminal, useTerminals } from '../../stores/terminals.ts';
import { closeTerminal } from '../../terminals/actions.ts';
import { TerminalBody } from '../../terminals/terminal-body.tsx';
import { Button, IconButton } from '../../ui/button.tsx';
import { SectionHeading } from '../../ui/text.tsx';
import { attempt } from '../../ui/toasts.tsx';

interface AloneView {
  asTranscript: boolean;
  /** Whether its changes and a terminal are beside it. */
  withSide: boolean;
}

/** How a run is shown when it fills the grid. */
export const useAloneView = create<AloneView>()(
  persist((): AloneView => ({ asTranscript: true, withSide: true }), { name: 'run alone' }),
);

/** It brings the grammars for syntax colours, which the launch need not wait for. */
const DiffView = lazy(async () => ({ default: (await import('../../changes/diff/diff-view.tsx')).DiffView }));

const LINE = 'bg-line outline-none focus-visible:bg-busy data-[separator=active]:bg-busy hover:bg-edge';

function SideChanges({ run }: { run: RunSummary }): ReactNode {
  const reviewing = useReview(run);
  return (
    <section aria-label="Changes" className="flex h-full flex-col bg-well pt-2">
      <SectionHeading>Changes</SectionHeading>
      <Suspense>
        <DiffView run={run} reviewing={reviewing} />
      </Suspense>
    </section>
  );
}

/** A shell is started only on request, so that looking at twenty runs does not leave twenty shells. */
function Side({ run }: { run: RunSummary }): ReactNode {
  const { cwd, target } = run;
  const shell = useTerminals(({ list }) =>
    list.findLast((each) => each.kind === 'shell' && each.cwd === cwd && each.target === target),
  );
  const panelIds = shell ? ['changes', 'terminal'] : ['changes'];
  const layout = useDefaultLayout({ id: 'beside a run', panelIds, onlySaveAfterUserInteractions: true });
  return (
    <div className="flex h-full flex-col">
      <Group orientation="vertical" className="min-h-0 flex-1" {...layout}>
        <Panel id="changes" minSize={60}>
          <SideChanges run={run} />
        </Panel>
        {shell && (
          <>
            <Separator aria-label="Resize the terminal" className={`h-px ${LINE}`} />
            <Panel id="terminal" defaultSize="35%" minSize={50}>
              <section aria-label="Terminal in its folder" className="flex h-full flex-col">
                <div className="flex items-end justify-between px-1 pt-1">
                  <SectionHeading>Terminal</SectionHeading>
                  <IconButton icon={X} label="Close the terminal" onClick={() => attempt(closeTerminal(shell.id))} />
                </div>
                <TerminalBody key={shell.id} info={shell} />
              </section>
            </Panel>
          </>
        )}
      </Group>
      {!shell && (
        <div className="border-t p-1">
          <Button look="quiet" onClick={() => attempt(startTerminal({ kind: 'shell', cwd, target }))}>
            <SquareTerminal size={14} /> Open a terminal here
          </Button>
        </div>
      )}
    </div>
  );
}

/** Puts a run's changes and a terminal in its folder beside its conversation, which stays mounted as they come and go. */
export function Beside({ run, shown, children }: { run: RunSummary; shown: boolean; children: ReactNode }): ReactNode {
  const panelIds = shown ? ['conversation', 'side'] : [`conversation-${run.id}`];
  const layout = useDefaultLayout({ id: 'run alone', panelIds, onlySaveAfterUserInteractions: true });
  return (
    <Group className="min-h-0 flex-1" {...layout}>
      <Panel id={shown ? 'conversation' : `conversation-${run.id}`} minSize={shown ? 260 : 0}>
        <div className="flex h-full flex-col">{children}</div>
      </Panel>
      {shown && (
        <>
          <Separator aria-label="Resize the changes and the terminal" className={`w-px ${LINE}`} />
          <Panel id="side" defaultSize="42%" minSize={200}>
            <Side run={run} />
          </Panel>
        </>
      )}
    </Group>
  );
}
