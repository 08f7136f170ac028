import { type RefObject, useEffect, useLayoutEffect, useRef, useState } from 'react';
import { useApprovals } from '../stores/approvals.ts';
import { usePanes } from '../stores/panes.ts';
import { useProblems } from '../stores/problems.ts';

/** Longer than a double click, and than it takes to see that the target has changed. */
export const SETTLE_MS = 600;

function placeOf(element: HTMLElement | null): string {
  const box = element?.getBoundingClientRect();
  return box ? `${Math.round(box.x)} ${Math.round(box.y)}` : '';
}

/** False for a moment after the element appears or moves, when a click on it was aimed at something else. */
export function useSteady(element: RefObject<HTMLElement | null>): boolean {
  const [movedTo, setMovedTo] = useState<string | null>('');
  const place = useRef('');

  // Subscribes to whatever can move a button, so that each such change renders this hook and measures again.
  useApprovals();
  usePanes(({ shown }) => shown);
  useProblems();

  useLayoutEffect(() => {
    const now = placeOf(element.current);
    if (now !== place.current) setMovedTo(now);
    place.current = now;
  });

  useEffect(() => {
    if (movedTo === null) return undefined;
    const timer = setTimeout(() => setMovedTo(null), SETTLE_MS);
    return () => clearTimeout(timer);
  }, [movedTo]);

  // A person who scrolls expects things to move.
  useEffect(() => {
    const onScroll = (): void => {
      place.current = placeOf(element.current);
    };
    document.addEventListener('scroll', onScroll, { capture: true });
    return () => document.removeEventListener('scroll', onScroll, { capture: true });
  }, [element]);

  return movedTo === null;
}
