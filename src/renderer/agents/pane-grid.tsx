import { type ComponentType, type ReactNode, useLayoutEffect, useRef } from 'react';
import { Cell, Grid, Gridline, useDefaultGridLayout } from 'react-resizable-panels';
import { rearrange, usePanes } from '../stores/panes.ts';
import { useRuns } from '../stores/runs.ts';
import { TerminalPane } from '../terminals/terminal-pane.tsx';
import { useKept } from '../ui/kept.ts';
import { RunPane } from './pane/run-pane.tsx';
import { WatchedPane } from './watched/watched-pane.tsx';
import { Welcome } from './welcome.tsx';

/** By the first part of a pane's key. */
const PANE_KINDS: Record<string, ComponentType<{ id: number }>> = {
  run: RunPane,
  terminal: TerminalPane,
  watched: WatchedPane,
};

/** The least room in which a pane is worth reading. */
const PANE = { width: 350, height: 290 };
const MOST_TRACKS = 3;
const GRIDLINE = 'rounded-full outline-none focus-visible:bg-busy data-[separator=active]:bg-busy hover:bg-edge';

function tracksThatFit(length: number, each: number): number {
  return Math.max(1, Math.min(MOST_TRACKS, Math.floor(length / each)));
}

function Panes({ keys, mostColumns }: { keys: string[]; mostColumns: number }): ReactNode {
  const columns = Math.min(
    mostColumns,
    Math.ceil(Math.sqrt(keys.length)) + Number(keys.length === 3 && mostColumns > 2),
  );
  const rows = Math.ceil(keys.length / columns);
  const layout = useDefaultGridLayout({ id: `panes ${columns}x${rows}`, onlySaveAfterUserInteractions: true });
  const tracks = (count: number): { id: string; minSize: number }[] =>
    Array.from({ length: count }, (_, index) => ({ id: `${index + 1} of ${count}`, minSize: 200 }));
  const between = (count: number): number[] => Array.from({ length: count - 1 }, (_, index) => index + 1);
  // The pane above an empty cell takes it, so that the grid has no hole.
  const rowSpan = (index: number): number => (index + columns >= keys.length ? rows - Math.floor(index / columns) : 1);
  return (
    <Grid columns={tracks(columns)} rows={tracks(rows)} {...layout}>
      {keys.map((key, index) => {
        const [kind = '', id] = key.split(':');
        const Pane = PANE_KINDS[kind];
        return (
          <Cell key={key} column={index % columns} row={Math.floor(index / columns)} rowSpan={rowSpan(index)}>
            {Pane && <Pane id={Number(id)} />}
          </Cell>
        );
      })}
      {between(columns).map((column) => (
        <Gridline key={column} type="column" column={column} className={`w-2 ${GRIDLINE}`} />
      ))}
      {between(rows).map((row) => (
        <Gridline
          key={row}
          type="row"
          row={row}
          columnSpan={Math.min(columns, keys.length - row * columns)}
          className={`h-2 ${GRIDLINE}`}
        />
      ))}
    </Grid>
  );
}

export function PaneGrid(): ReactNode {
  const area = useRef<HTMLDivElement>(null);
  const [mostColumns, setMostColumns] = useKept('grid columns', 1);
  const shown = usePanes((state) => state.shown);
  const zoomedKey = usePanes(({ zoomed, selected }) => (zoomed ? selected : null));
  const measured = usePanes(({ room }) => room > 0);
  const loaded = useRuns((state) => state.loaded);

  useLayoutEffect(() => {
    const observer = new ResizeObserver(([entry]) => {
      if (!entry) return;
      const columns = tracksThatFit(entry.contentRect.width, PANE.width);
      setMostColumns(columns);
      rearrange({ room: columns * tracksThatFit(entry.contentRect.height, PANE.height) });
    });
    if (area.current) observer.observe(area.current);
    return () => observer.disconnect();
  }, [setMostColumns]);

  return (
    <div ref={area} className="h-full p-2">
      {shown.length > 0 ? (
        <Panes keys={zoomedKey ? [zoomedKey] : shown} mostColumns={mostColumns} />
      ) : (
        loaded && measured && <Welcome />
      )}
    </div>
  );
}
