import { useDeferredValue, useMemo, useState } from 'react';
import type { DiffLine } from '../../../shared/diff-lines.ts';
import { type Context, type DiffFile, stretchesOf } from './model.ts';

export interface Hit {
  file: DiffFile;
  line: DiffLine;
}

export interface Find {
  /** `null` while the box is closed. */
  text: string | null;
  sought: RegExp | undefined;
  hits: Hit[];
  /** The hit that is shown, or -1. */
  place: number;
  setText(text: string | null): void;
  move(by: 1 | -1): void;
}

/** Looks through every line of these files, also those that are folded or out of sight. */
export function useFind(files: DiffFile[], contexts: Record<string, Context>): Find {
  const [{ text, moves }, setState] = useState<{ text: string | null; moves: number }>({ text: null, moves: 0 });
  const settled = useDeferredValue(text);
  const sought = useMemo(() => (settled ? new RegExp(RegExp.escape(settled), 'gi') : undefined), [settled]);
  const hits = useMemo(() => {
    if (!sought) return [];
    const inFile = (file: DiffFile): Hit[] =>
      stretchesOf(file, contexts[file.key])
        .flatMap((stretch) => (stretch.kind === 'lines' ? stretch.lines : []))
        .flatMap((line) => (line.sign !== '\\' && line.text.search(sought) >= 0 ? { file, line } : []));
    return files.flatMap(inFile);
  }, [files, contexts, sought]);
  const count = hits.length;
  return {
    ...{ text, sought, hits },
    place: count > 0 ? ((moves % count) + count) % count : -1,
    setText: (next) => setState({ text: next, moves: 0 }),
    move: (by) => setState({ text, moves: moves + by }),
  };
}
