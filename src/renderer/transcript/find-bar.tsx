import { type ReactNode, useMemo, useState } from 'react';
import { type Item, textsOf } from '../../shared/transcript/outline.ts';
import { FindBox } from '../ui/find-box.tsx';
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

  return (
    <FindBox
      label="Find in transcript"
      text={text}
      place={place}
      count={rows.length}
      onChange={(typed) => {
        setText(typed);
        show(matching(items, typed)[0], typed);
      }}
      onMove={move}
      onClose={onClose}
    />
  );
}
