import {
  type ReactNode,
  type Ref,
  useEffect,
  useEffectEvent,
  useImperativeHandle,
  useMemo,
  useRef,
  useState,
} from 'react';
import { GroupedVirtuoso, type GroupedVirtuosoHandle } from 'react-virtuoso';
import type { DiffLine } from '../../../shared/diff-lines.ts';
import type { RunSummary } from '../../../shared/run.ts';
import type { UndoState } from '../../../shared/undo.ts';
import { keepScroll } from '../../ui/kept.ts';
import { attempt } from '../../ui/toasts.tsx';
import { NoteCard } from '../comments/note-card.tsx';
import { canComment, type Note } from '../comments/notes.ts';
import { revert } from '../undo/revert.ts';
import { canUndo } from '../undo/undo-menu.tsx';
import { FileHeading } from './file-heading.tsx';
import { GapRow } from './gap-row.tsx';
import { LineRow } from './line-row.tsx';
import type { DiffFile } from './model.ts';
import { type Layout, type Row, rowsOf } from './rows.ts';
import type { FileStates } from './use-file-states.ts';
import type { Find } from './use-find.ts';

export interface DiffRowsHandle {
  /** Opens the file and scrolls to it, or to a row of it. */
  show(file: DiffFile, isWanted?: (row: Row) => boolean): void;
}

interface DiffRowsProps {
  ref: Ref<DiffRowsHandle>;
  run: RunSummary;
  files: DiffFile[];
  notesOf: Map<string | undefined, Note[]>;
  states: FileStates;
  find: Find;
  layout: Layout;
  byTurn: boolean;
  undoState: UndoState | undefined;
}

const NO_NOTES: Note[] = [];

function isSameLine(a: DiffLine | undefined, b: DiffLine | undefined): boolean {
  return a !== undefined && a.before === b?.before && a.after === b?.after;
}

function fateOf({ set, path }: DiffFile, state: UndoState | undefined): string | undefined {
  const own =
    state?.inEffect.filter(({ turns, paths }) => set.turn > 0 && turns.includes(set.turn) && paths.includes(path)) ??
    [];
  return own.some(({ kind }) => kind === 'undo') ? 'undone' : own.length > 0 ? 'has a revert' : undefined;
}

/** Only the rows in sight are drawn, so the size of a diff does not matter. */
export function DiffRows({
  ref,
  run,
  files,
  notesOf,
  states,
  find,
  layout,
  byTurn,
  undoState,
}: DiffRowsProps): ReactNode {
  const { contexts, isOpen } = states;
  const list = useRef<GroupedVirtuosoHandle>(null);
  const [scroller, setScroller] = useState<HTMLElement | Window | null>(null);
  const [target, setTarget] = useState<{ key: string; isWanted?: (row: Row) => boolean }>();
  const { rows, counts } = useMemo(() => {
    const groups = files.map((file) =>
      rowsOf(file, {
        layout,
        isOpen: isOpen(file),
        context: contexts[file.key],
        notes: notesOf.get(file.key) ?? NO_NOTES,
      }),
    );
    return { rows: groups.flat(), counts: groups.map(({ length }) => length) };
  }, [files, layout, isOpen, contexts, notesOf]);

  function show(file: DiffFile, isWanted?: (row: Row) => boolean): void {
    if (!isOpen(file)) states.setOpen(file, true);
    setTarget({ key: file.key, isWanted });
  }
  useImperativeHandle(ref, () => ({ show }));
  const scrollTo = useEffectEvent(({ key, isWanted }: NonNullable<typeof target>) => {
    const index = rows.findIndex((row) => row.file.key === key && (isWanted?.(row) ?? true));
    if (index >= 0) list.current?.scrollToIndex({ index, align: isWanted ? 'center' : 'start' });
  });
  useEffect(() => target && scrollTo(target), [target]);

  const hit = find.hits[find.place];
  const showHit = useEffectEvent(() => {
    if (hit) show(hit.file, (row) => row.kind === 'line' && row.cells.some((cell) => isSameLine(cell, hit.line)));
  });
  useEffect(() => showHit(), [find.sought, find.place]);
  useEffect(
    () => (scroller instanceof HTMLElement ? keepScroll(scroller, `diff of ${run.id}`) : undefined),
    [scroller, run.id],
  );

  const reverting = (file: DiffFile, hunk?: Parameters<typeof revert>[3]): (() => void) | undefined =>
    canUndo(run) && fateOf(file, undoState) !== 'undone'
      ? () => attempt(revert(run.id, file.set, file.path, hunk))
      : undefined;

  function heading(file: DiffFile, at: number): ReactNode {
    /** A heading that stuck to the top would otherwise leave with its file. */
    const keepInSight = (): void => {
      const index = counts.slice(0, at).reduce((sum, count) => sum + count, 0);
      list.current?.scrollIntoView({ index, align: 'start' });
    };
    return (
      <FileHeading
        {...{ file, byTurn, isOpen: isOpen(file), isViewed: states.isViewed(file), fate: fateOf(file, undoState) }}
        onOpen={(open) => {
          keepInSight();
          states.setOpen(file, open);
        }}
        onViewed={(viewed) => {
          keepInSight();
          states.setViewed(file, viewed);
        }}
        onRevert={reverting(file)}
      />
    );
  }

  function content(row: Row): ReactNode {
    const { file } = row;
    switch (row.kind) {
      case 'line': {
        const found = hit?.file.key === file.key ? row.cells.find((cell) => isSameLine(cell, hit.line)) : undefined;
        return <LineRow runId={run.id} row={row} canComment={canComment(run)} sought={find.sought} found={found} />;
      }
      case 'gap': {
        const { hunk, gap } = row;
        const onRevert =
          hunk && file.hunks.length > 1 ? reverting(file, { before: hunk.before, after: hunk.after }) : undefined;
        return <GapRow row={row} onMore={(lines) => attempt(states.showMore(file, gap, lines))} onRevert={onRevert} />;
      }
      case 'note':
        return <NoteCard key={row.note.id} runId={run.id} note={row.note} adrift={row.adrift} />;
      case 'end':
        return row.isOpen && file.cut ? (
          <p className="bg-ask-wash px-2.5 py-1.5 text-ask">
            This diff is too large to show in full. Open the file to see the rest.
          </p>
        ) : (
          <div className={row.isOpen && file.hunks.length > 0 ? 'h-3' : 'h-px'} />
        );
    }
  }

  return (
    <GroupedVirtuoso
      ref={list}
      role="region"
      aria-label={`Diff of run ${run.id}`}
      className="min-w-0 flex-1"
      scrollerRef={setScroller}
      groupCounts={counts}
      defaultItemHeight={18}
      increaseViewportBy={{ top: 0, bottom: 400 }}
      groupContent={(at) => files[at] && heading(files[at], at)}
      itemContent={(at) => rows[at] && content(rows[at])}
    />
  );
}
