import { useCallback } from 'react';
import { call } from '../../host/connection.ts';
import { defineDrafts, draftKey } from '../../stores/drafts.ts';
import { useKept } from '../../ui/kept.ts';
import type { Context, DiffFile } from './model.ts';

/** By file, the stamp that it had when it was marked, so that one which changes again is no longer viewed. */
const viewedMarks = defineDrafts<{ stamps: Record<string, string> }>('viewed', { stamps: {} });

/** What the person has done to each file of a run's diff. */
export interface FileStates {
  contexts: Record<string, Context>;
  isViewed(file: DiffFile): boolean;
  isOpen(file: DiffFile): boolean;
  setViewed(file: DiffFile, isViewed: boolean): void;
  setOpen(file: DiffFile, isOpen: boolean): void;
  showMore(file: DiffFile, gap: number, lines: number): Promise<void>;
}

export function useFileStates(id: number): FileStates {
  const key = draftKey('run', id);
  const { stamps } = viewedMarks.use(key);
  const [opened, setOpened] = useKept<Record<string, boolean | undefined>>(`open files of ${id}`, {});
  const [contexts, setContexts] = useKept<Record<string, Context>>(`context of ${id}`, {});
  const isViewed = useCallback((file: DiffFile) => stamps[file.key] === file.stamp, [stamps]);
  const isOpen = useCallback((file: DiffFile) => opened[file.key + file.stamp] ?? !isViewed(file), [opened, isViewed]);
  return {
    contexts,
    isViewed,
    isOpen,
    setViewed(file, marked) {
      viewedMarks.edit(key, { stamps: { ...stamps, [file.key]: marked ? file.stamp : '' } });
      setOpened({ ...opened, [file.key + file.stamp]: undefined });
    },
    setOpen: (file, open) => setOpened({ ...opened, [file.key + file.stamp]: open }),
    async showMore({ key: name, stamp, set, path }, gap, more) {
      const known = contexts[name]?.stamp === stamp ? contexts[name] : undefined;
      const lines = known?.lines ?? (await call('diffs.fileLines', { id, turn: set.turn, path }));
      const shown = { ...known?.shown, [gap]: (known?.shown[gap] ?? 0) + more };
      setContexts({ ...contexts, [name]: { stamp, lines, shown } });
    },
  };
}
