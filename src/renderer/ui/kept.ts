import { type RefCallback, useCallback, useState } from 'react';
import { create } from 'zustand';

const useValues = create<Record<string, unknown>>(() => ({}));
const scrollTops = new Map<string, number>();
/** How long the content of a box may take to arrive, before its old place is given up. */
const ARRIVAL_MS = 5000;

/** Like `useState`, but the value is still there when a view of the same key comes back, until the window closes. */
export function useKept<Value>(key: string, initial: Value): [Value, (value: Value) => void] {
  const [first] = useState(initial);
  const value = useValues((values) => (key in values ? (values[key] as Value) : first));
  return [value, useCallback((next: Value) => useValues.setState({ [key]: next }), [key])];
}

/** Scrolls a box back to where it was left, and notes where it goes. Returns the way to stop. */
export function keepScroll(box: HTMLElement, key: string): () => void {
  const wanted = scrollTops.get(key) ?? 0;
  const listening = new AbortController();
  const { signal } = listening;
  const growth = new MutationObserver(restore);
  const timer = setTimeout(settle, ARRIVAL_MS);
  let settled = false;
  function settle(): void {
    settled = true;
    growth.disconnect();
    clearTimeout(timer);
  }
  function restore(): void {
    box.scrollTop = wanted;
    if (Math.abs(box.scrollTop - wanted) < 1) settle();
  }
  growth.observe(box, { childList: true, subtree: true, attributeFilter: ['style'] });
  restore();
  for (const type of ['wheel', 'pointerdown', 'keydown']) box.addEventListener(type, settle, { signal, passive: true });
  box.addEventListener('scroll', () => settled && scrollTops.set(key, box.scrollTop), { signal });
  return () => {
    settle();
    listening.abort();
  };
}

/** The `ref` of a box that scrolls. */
export function useKeptScroll(key: string): RefCallback<HTMLElement> {
  return useCallback((box) => (box ? keepScroll(box, key) : undefined), [key]);
}
