import { ArrowDown } from 'lucide-react';
import { type ReactNode, useEffect, useEffectEvent, useLayoutEffect, useRef, useState } from 'react';
import { Virtuoso, type VirtuosoHandle } from 'react-virtuoso';
import type { Item } from '../../shared/transcript/outline.ts';
import { Button } from '../ui/button.tsx';
import { useKept } from '../ui/kept.ts';
import type { Found } from './find-bar.tsx';
import { Row } from './row.tsx';
import { paintMatches, revealMatch, wordsPattern } from './words.ts';

const END = { index: 'LAST', align: 'end' } as const;
/** Within this of the end counts as being there. */
const END_PIXELS = 32;
const PADDING = { Header: () => <div className="h-1" />, Footer: () => <div className="h-3" /> };

interface FoundRowProps {
  found: Found;
  /** Whether the list has just scrolled here, so that the match must be brought into sight. */
  arrived: boolean;
  open: boolean;
  children: ReactNode;
}

function FoundRow({ found, arrived, open, children }: FoundRowProps): ReactNode {
  const element = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const pattern = wordsPattern(found.words);
    if (!element.current || !pattern) return undefined;
    const { first, clear } = paintMatches(element.current, pattern);
    if (first && arrived) revealMatch(first);
    return clear;
  }, [found, arrived, open]);
  return (
    <div ref={element} aria-current="true" className="-mx-2 rounded-lg px-2 inset-ring inset-ring-ask-line">
      {children}
    </div>
  );
}

/** The first row in view, by its first event, and how many pixels of it are scrolled away. */
interface Bookmark {
  seq: number;
  offset: number;
}

/** By subject, for a reader who has scrolled away from the end. */
const bookmarks = new Map<string, Bookmark | undefined>();

function bookmarkOf(frame: HTMLElement, items: Item[]): Bookmark | undefined {
  const { top } = frame.getBoundingClientRect();
  const rows = [...frame.querySelectorAll<HTMLElement>('[data-index]')];
  const row = rows.find((each) => each.getBoundingClientRect().bottom > top);
  // The list hides its rows until it has found its first place.
  if (!row?.checkVisibility({ visibilityProperty: true })) return undefined;
  const item = items[Number(row.dataset.index)];
  return item && { seq: item.seq, offset: top - row.getBoundingClientRect().top };
}

interface RowListProps {
  subject: string;
  items: Item[];
  cwd: string;
  live: boolean;
  /** The row to show and mark. Without one the list opens at its end, and follows it. */
  found: Found | undefined;
}

export function RowList({ subject, items, cwd, live, found }: RowListProps): ReactNode {
  const list = useRef<VirtuosoHandle>(null);
  // By a row's first event. Kept here, since a row is unmounted when it scrolls out of sight.
  const [toggled, setToggled] = useKept<Record<number, boolean>>(`${subject} folds`, {});
  const bookmark = found ? undefined : bookmarks.get(subject);
  const marked = items.findIndex(({ seq }) => seq === bookmark?.seq);
  const [atEnd, setAtEnd] = useState(true);
  const [arrived, setArrived] = useState(false);
  const following = useRef(found === undefined && marked < 0);
  // The list reports its end late, perhaps after the reader has left it.
  const wentUp = useRef(false);
  const first = items[0]?.index ?? 0;
  const [start] = useState(() => {
    if (found) return { index: found.index - first, align: 'center' } as const;
    return marked < 0 ? END : ({ index: marked, align: 'start', offset: bookmark?.offset } as const);
  });
  const forgetFold = useEffectEvent((index: number) => {
    const { [items[index - first]?.seq ?? 0]: _, ...others } = toggled;
    setToggled(others);
  });

  useEffect(() => {
    if (!found) return undefined;
    following.current = false;
    forgetFold(found.index);
    list.current?.scrollToIndex({ index: found.index - first, align: 'center' });
    // The list corrects its place for a few frames, as it measures the rows.
    const timers = [setTimeout(setArrived, 250, true), setTimeout(setArrived, 500, false)];
    return () => {
      timers.forEach(clearTimeout);
      setArrived(false);
    };
  }, [found, first]);

  const frame = useRef<HTMLDivElement>(null);
  const leave = useEffectEvent(() => {
    const place = (frame.current && bookmarkOf(frame.current, items)) ?? bookmarks.get(subject);
    bookmarks.set(subject, following.current ? undefined : place);
  });
  // A layout effect ends while the rows can still be measured.
  useLayoutEffect(() => () => leave(), []);

  // Follows the end as rows grow or wrap anew, and as a card takes room. The list's own `scrollToIndex` would try again
  // after the reader has scrolled away.
  useEffect(() => {
    const scroller = frame.current?.querySelector('[data-virtuoso-scroller]');
    const observer = new ResizeObserver(() => following.current && scroller?.scrollTo({ top: scroller.scrollHeight }));
    for (const box of [scroller, scroller?.querySelector('[data-testid=virtuoso-item-list]')]) {
      if (box) observer.observe(box, { box: 'border-box' });
    }
    return () => observer.disconnect();
  }, []);

  function drawRow(position: number, item: Item): ReactNode {
    const isFound = item.index === found?.index;
    const open = toggled[item.seq] ?? isFound;
    function onToggle(): void {
      following.current = false;
      setToggled({ ...toggled, [item.seq]: !open });
    }
    const row = <Row item={item} cwd={cwd} live={live} open={open} onToggle={onToggle} />;
    return (
      <div
        className={`mx-auto min-h-px max-w-210 px-3 ${item.rewound ? 'line-through decoration-muted/60 grayscale' : ''}`}
      >
        <div className={item.actor && 'ml-3 border-l border-edge pl-2.5'}>
          {item.actor && item.actor !== items[position - 1]?.actor && (
            <p className="px-1.5 pt-1 text-xs font-medium text-muted">{item.actor}</p>
          )}
          {isFound ? (
            <FoundRow found={found} arrived={arrived} open={open}>
              {row}
            </FoundRow>
          ) : (
            row
          )}
        </div>
      </div>
    );
  }

  function toEnd(): void {
    following.current = true;
    list.current?.scrollToIndex(END);
  }

  return (
    <div ref={frame} className="relative min-h-0 flex-1">
      <Virtuoso
        ref={list}
        role="log"
        aria-label="Transcript"
        aria-live="off"
        data={items}
        components={PADDING}
        computeItemKey={(_, item) => item.index}
        itemContent={drawRow}
        initialTopMostItemIndex={start}
        increaseViewportBy={400}
        atBottomThreshold={END_PIXELS}
        atBottomStateChange={(reached) => {
          setAtEnd(reached);
          if (reached && !found && !wentUp.current) following.current = true;
        }}
        onWheel={({ deltaY }) => {
          wentUp.current = deltaY < 0;
          if (wentUp.current) following.current = false;
        }}
        onPointerDown={() => {
          wentUp.current = false;
          following.current = false;
        }}
        onPointerUp={() => {
          following.current = atEnd && !found;
        }}
        onKeyDown={({ key }) => {
          wentUp.current = /^(ArrowUp|PageUp|Home|Tab)$/.test(key);
          if (wentUp.current) following.current = false;
        }}
      />
      {!atEnd && (
        <Button className="absolute right-4 bottom-2 text-xs shadow-md" onClick={toEnd}>
          <ArrowDown size={12} /> Latest
        </Button>
      )}
    </div>
  );
}
