import { ChevronRight } from 'lucide-react';
import type { ReactNode } from 'react';
import { create } from 'zustand';
import { persist } from 'zustand/middleware';
import { runPaneKey, usePanes } from '../../stores/panes.ts';
import { Button } from '../../ui/button.tsx';
import { useKept } from '../../ui/kept.ts';
import { RowFrame } from './row-frame.tsx';
import { RunRows } from './run-rows.tsx';
import { type Listed, membersOf, type RunNode } from './run-tree.ts';

const MORE_ROWS = 20;

/** By a group's id. */
const useFolded = create<Record<string, boolean>>()(persist(() => ({}), { name: 'folded-groups' }));

interface RunGroupProps {
  id: string;
  heading: string;
  /** The heading's tooltip. */
  hint?: string;
  className?: string;
  nodes: Listed[];
  /** How many of those at rest are shown at first. */
  restingRows: number;
  namesProject?: boolean;
  /** Buttons beside the heading. */
  actions?: ReactNode;
  /** Rows of other kinds, and how many they are. */
  others?: { count: number; rows: ReactNode };
}

export function RunGroup(props: RunGroupProps): ReactNode {
  const { id, heading, hint, nodes, restingRows, namesProject, actions, others, className = '' } = props;
  const isFolded = useFolded((folded) => folded[id] === true);
  const selected = usePanes((state) => state.selected);
  const [more, setMore] = useKept(`more of ${id}`, 0);
  const count = nodes.length + (others?.count ?? 0);
  if (count === 0) return null;

  const working = nodes.filter(({ restsSince }) => restsSince === null);
  const resting = nodes.filter((node) => !working.includes(node));
  const isSelected = (node: RunNode): boolean => membersOf(node).some((run) => runPaneKey(run.id) === selected);
  const shown = resting.filter((node, index) => index < restingRows + more || isSelected(node));
  const left = resting.length - shown.length;
  return (
    // biome-ignore lint/a11y/useSemanticElements: a fieldset is for a form
    <div role="group" aria-label={heading} className="group/runs">
      <div className="sticky top-0 z-1 flex h-7 items-center bg-window">
        <h2 className="min-w-0 flex-1">
          <button
            type="button"
            aria-expanded={!isFolded}
            title={hint}
            className={`flex w-full items-center gap-1.5 rounded-md px-1.5 py-1 text-xs font-semibold ${className}`}
            onClick={() => useFolded.setState({ [id]: !isFolded })}
          >
            <ChevronRight size={14} className={`shrink-0 text-muted ${isFolded ? '' : 'rotate-90'}`} />
            <span className="truncate">{heading}</span>
            <span className="shrink-0 font-normal text-muted">
              {namesProject ? count : working.length > 0 && `${working.length} at work`}
            </span>
          </button>
        </h2>
        <div className="flex opacity-0 group-hover/runs:opacity-100 focus-within:opacity-100 has-data-popup-open:opacity-100">
          {actions}
        </div>
      </div>
      {!isFolded && (
        <>
          <ul>
            {others?.rows}
            <RunRows
              nodes={nodes.filter((node) => working.includes(node) || shown.includes(node))}
              namesProject={namesProject}
              Frame={RowFrame}
            />
          </ul>
          <div className="flex pl-5 text-xs">
            {left > 0 && (
              <Button look="quiet" data-row onClick={() => setMore(more + MORE_ROWS)}>
                Show {Math.min(left, MORE_ROWS)} more
              </Button>
            )}
            {more > 0 && resting.length > restingRows && (
              <Button look="quiet" data-row onClick={() => setMore(0)}>
                Show fewer
              </Button>
            )}
          </div>
        </>
      )}
    </div>
  );
}
