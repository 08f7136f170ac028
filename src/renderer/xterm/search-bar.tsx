import type { SearchAddon } from '@xterm/addon-search';
import { type ReactNode, useEffect, useState } from 'react';
import { FindBox } from '../ui/find-box.tsx';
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

  return (
    <FindBox
      label="Find in output"
      text={text}
      place={found.resultIndex}
      count={found.resultCount}
      onChange={(typed) => {
        setText(typed);
        find('findNext', typed);
      }}
      onMove={(by) => find(by > 0 ? 'findNext' : 'findPrevious')}
      onClose={onClose}
    />
  );
}
