import { create } from 'zustand';

/** Work that ends sooner than this is not worth a word. */
const QUICK_MS = 500;

/** How many of the things that the person asked for are taking a while. */
export const useSlowWork = create(() => ({ count: 0 }));

export function showingProgress<Result>(work: Promise<Result>): Promise<Result> {
  const add = (change: number): void => useSlowWork.setState(({ count }) => ({ count: count + change }));
  let isSlow = false;
  const timer = setTimeout(() => {
    isSlow = true;
    add(1);
  }, QUICK_MS);
  return work.finally(() => (isSlow ? add(-1) : clearTimeout(timer)));
}
