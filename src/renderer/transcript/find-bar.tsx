import { ChevronDown, ChevronUp, X } from 'lucide-react';
import { type KeyboardEvent, type ReactNode, useMemo, useState } from 'react';
import { IconButton } from '../ui/button.tsx';
import { type Item, textsOf } from './outline.ts';
import { wordsPattern } from './words.ts';

export interface Found {
  index: number;
  words: string[];
}

function matching(items: Item[], text: string): number[] {
  const pattern = wordsPattern([text]);
  if (!pattern) return [];
  return items.filter((item) => textsOf(item).some((each) => each.search(pattern) >= 0)).map(({ index }) => index);
}

interface FindBarProps {
  items: Item[];
  found: Found | undefined;
  onFind(found: Found | undefined): void;
  onClose(): void;
}

/** Looks through every row, drawn or not, and through what is folded. */
export function FindBar({ items, found, onFind, onClose }: FindBarProps): ReactNode {
  const [text, setText] = useState('');
  const rows = useMemo(() => matching(items, text), [items, text]);
  const place = rows.indexOf(found?.index ?? -1);
  const show = (index: number | undefined, word: string): void =>
    onFind(index === undefined ? undefined : { index, words: [word] });
  const move = (by: number): void => show(rows.at((place + by) % rows.length), text);

  function onKeyDown(event: KeyboardEvent): void {
    if (event.key === 'Enter') move(event.shiftKey ? -1 : 1);
    if (event.key === 'Escape') onClose();
  }

  return (
    <div className="flex items-center gap-1 border-b px-2 py-1">
      <input
        // biome-ignore lint/a11y/noAutofocus: it appears only when the person asks to search
        autoFocus
        type="search"
        aria-label="Find in transcript"
        placeholder="Find in transcript"
        className="field py-0.5"
        value={text}
        onKeyDown={onKeyDown}
        onChange={({ target }) => {
          setText(target.value);
          show(matching(items, target.value)[0], target.value);
        }}
      />
      <output className="shrink-0 px-1 text-xs text-muted">
        {text && (place < 0 ? `${rows.length} found` : `${place + 1} of ${rows.length}`)}
      </output>
      <IconButton icon={ChevronUp} label="Previous match" onClick={() => move(-1)} />
      <IconButton icon={ChevronDown} label="Next match" onClick={() => move(1)} />
      <IconButton icon={X} label="Close search" onClick={onClose} />
    </div>
  );
}
