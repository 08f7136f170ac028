import type { SearchAddon } from '@xterm/addon-search';
import { ChevronDown, ChevronUp, X } from 'lucide-react';
import { type KeyboardEvent, type ReactNode, useEffect, useState } from 'react';
import { IconButton } from '../ui/button.tsx';
import { themeValue } from './terminal-view.ts';

export function SearchBar({ search, onClose }: { search: SearchAddon; onClose(): void }): ReactNode {
  const [text, setText] = useState('');
  const [found, setFound] = useState({ resultIndex: -1, resultCount: 0 });
  useEffect(() => {
    const listener = search.onDidChangeResults(setFound);
    return () => {
      listener.dispose();
      search.clearDecorations();
    };
  }, [search]);

  function find(direction: 'findNext' | 'findPrevious', term = text): void {
    const [match, active] = [themeValue('color-ask-line'), themeValue('color-ask')];
    // A space may be followed by the empty end of a wrapped row.
    search[direction](term.split(/ +/).map(RegExp.escape).join(' +'), {
      regex: true,
      incremental: term !== text,
      decorations: {
        matchBorder: match,
        matchOverviewRuler: match,
        activeMatchBorder: active,
        activeMatchColorOverviewRuler: active,
      },
    });
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (event.key === 'Enter') find(event.shiftKey ? 'findPrevious' : 'findNext');
    if (event.key === 'Escape') onClose();
  }

  const count =
    found.resultIndex < 0 ? `${found.resultCount} found` : `${found.resultIndex + 1} of ${found.resultCount}`;
  return (
    <div className="flex items-center gap-1 border-b px-2 py-1">
      <input
        // biome-ignore lint/a11y/noAutofocus: it appears only when the person asks to search
        autoFocus
        type="search"
        aria-label="Find in output"
        placeholder="Find in output"
        className="field py-0.5"
        value={text}
        onKeyDown={onKeyDown}
        onChange={({ target }) => {
          setText(target.value);
          find('findNext', target.value);
        }}
      />
      <output className="shrink-0 px-1 text-xs text-muted">{text && count}</output>
      <IconButton icon={ChevronUp} label="Previous match" onClick={() => find('findPrevious')} />
      <IconButton icon={ChevronDown} label="Next match" onClick={() => find('findNext')} />
      <IconButton icon={X} label="Close search" onClick={onClose} />
    </div>
  );
}
