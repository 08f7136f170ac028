import { create } from 'zustand';

/** After this long without a key or a move of the pointer, what the window shows may not have been seen. */
const LOOKING_MS = 60_000;
const AWAY_MS = 5 * 60_000;
const SAVE_MS = 10_000;
const STORAGE_KEY = 'last-active';

export interface Absence {
  since: number;
  until: number;
}

/** The person's latest absence, until they dismiss the news of it. */
export const useAbsence = create<{ absence?: Absence }>(() => ({}));

let activeAt = 0;
let savedAt = 0;

export function isLooking(): boolean {
  return document.hasFocus() && Date.now() - activeAt < LOOKING_MS;
}

export function dismissAbsence(): void {
  useAbsence.setState({ absence: undefined });
}

function noteReturn(since: number, until: number): void {
  if (since === 0 || until - since < AWAY_MS) return;
  useAbsence.setState({ absence: { since, until } });
}

/** The time is stored, since the longest absences are those with the window closed. */
export function followPresence(onActive: () => void): void {
  const before = Number(localStorage.getItem(STORAGE_KEY));
  noteReturn(before, Date.now());
  function note(): void {
    const now = Date.now();
    noteReturn(activeAt || before, now);
    activeAt = now;
    if (now - savedAt > SAVE_MS) {
      savedAt = now;
      localStorage.setItem(STORAGE_KEY, String(now));
    }
    onActive();
  }
  for (const type of ['pointermove', 'pointerdown', 'keydown', 'wheel']) {
    addEventListener(type, note, { capture: true, passive: true });
  }
  addEventListener('focus', note);
}
