import { type ReactNode, useEffect, useMemo, useRef, useState } from 'react';
import { countFiles } from '../../../shared/changes.ts';
import type { RunSummary } from '../../../shared/run.ts';
import { useKept } from '../../ui/kept.ts';
import { useShortcut } from '../../ui/shortcut.ts';
import { ErrorText } from '../../ui/text.tsx';
import { NoteCard } from '../comments/note-card.tsx';
import { fileOf, type Note } from '../comments/notes.ts';
import { SendBar } from '../comments/send-bar.tsx';
import { useNotes } from '../comments/use-notes.ts';
import { Reviewers } from '../review/reviewers.tsx';
import { useReviews } from '../review/use-reviews.ts';
import { useUndoState } from '../undo/use-undo-state.ts';
import type { Reviewing } from '../use-review.ts';
import { DiffRows, type DiffRowsHandle } from './diff-rows.tsx';
import { FileTree } from './file-tree.tsx';
import type { DiffFile } from './model.ts';
import { Toolbar, useLayout } from './toolbar.tsx';
import { useDiffFiles } from './use-diff-files.ts';
import { useFileStates } from './use-file-states.ts';
import { useFind } from './use-find.ts';

const NO_FILES: DiffFile[] = [];
const MIN_SPLIT_PX = 640;
const NOT_RECORDED = 'Nothing is recorded. Changes are kept for runs that write in a Git repository.';

/** A run's changes with all that is said of them. It fills a flex column, at any width. */
export function DiffView({ run, reviewing }: { run: RunSummary; reviewing: Reviewing }): ReactNode {
  const { id } = run;
  const sets = reviewing.review?.sets;
  const loading = useDiffFiles(id, sets ?? []);
  const all = loading.value ?? NO_FILES;
  const [filter, setFilter] = useKept(`file filter of ${id}`, '');
  const files = useMemo(() => {
    const words = filter.toLowerCase().replaceAll('\\', '/').split(/\s+/);
    return all.filter(({ path, from = '' }) => words.every((word) => `${path} ${from}`.toLowerCase().includes(word)));
  }, [all, filter]);
  const states = useFileStates(id);
  const find = useFind(files, states.contexts);
  const reviews = useReviews(id);
  const notes = useNotes(id, reviews);
  const notesOf = useMemo(() => Map.groupBy(notes, (note) => fileOf(note, all)?.key), [notes, all]);
  const undoState = useUndoState(run);
  const { layout } = useLayout();
  const [box, rows] = [useRef<HTMLDivElement>(null), useRef<DiffRowsHandle>(null)];
  const [isWide, setWide] = useState(true);
  useEffect(() => {
    const observer = new ResizeObserver(([entry]) => setWide((entry?.contentRect.width ?? 0) >= MIN_SPLIT_PX));
    if (box.current) observer.observe(box.current);
    return () => observer.disconnect();
  }, [box]);
  useShortcut({ key: 'F' }, () => {
    const isAlone = document.querySelectorAll('[data-diff-view]').length === 1 && isWide;
    if (isAlone || box.current?.contains(document.activeElement)) find.setText(find.text ?? '');
  });

  function showNote(note: Note): void {
    const file = fileOf(note, files);
    if (file) rows.current?.show(file, (row) => row.kind === 'note' && row.note.id === note.id);
  }
  const byTurn = !run.worktree && run.progress.turns > 1;
  const problems = [reviewing.error, loading.error, ...(sets ?? []).map(({ problem }) => problem)];
  const unlisted = sets?.reduce((sum, set) => sum + set.unlisted, 0) ?? 0;
  const isReading = !sets || sets.some((set) => set.files.length > 0);
  const nothing = isReading
    ? 'Reading the changes…'
    : run.worktree || sets.length > 0
      ? 'No file has changed.'
      : NOT_RECORDED;
  return (
    <div ref={box} data-diff-view className="@container flex min-h-0 min-w-0 flex-1 flex-col">
      <div className="max-h-2/5 shrink-0 space-y-2 overflow-y-auto border-b p-2 empty:hidden">
        {[...new Set(problems)].map((problem) => problem && <ErrorText key={problem}>{problem}</ErrorText>)}
        {unlisted > 0 && <p className="text-ask">The list leaves out another {countFiles(unlisted)}.</p>}
        <Reviewers runId={id} reviews={reviews} notes={notes} />
        {(all.length > 0 || !isReading) &&
          notesOf.get(undefined)?.map((note) => <NoteCard key={note.id} runId={id} note={note} adrift />)}
      </div>
      {all.length === 0 ? (
        <p className="flex-1 p-4 text-muted">{!reviewing.error && !loading.error && nothing}</p>
      ) : (
        <>
          <Toolbar
            {...{ filter, find, isWide }}
            onFilter={setFilter}
            viewed={all.filter(states.isViewed).length}
            total={all.length}
          />
          {files.length === 0 ? (
            <p className="flex-1 p-4 text-muted">No changed file matches.</p>
          ) : (
            <div className="flex min-h-0 flex-1">
              <FileTree
                {...{ files, byTurn, isViewed: states.isViewed }}
                hasNotes={({ key }) => notesOf.has(key)}
                onChoose={(file) => rows.current?.show(file)}
              />
              <DiffRows
                ref={rows}
                {...{ run, files, notesOf, states, find, byTurn, undoState }}
                layout={isWide ? layout : 'unified'}
              />
            </div>
          )}
        </>
      )}
      <SendBar run={run} notes={notes} files={all} onShow={showNote} />
    </div>
  );
}
