import { createStore, del, entries, set } from 'idb-keyval';
import { create } from 'zustand';
import { messageOf } from '../../shared/failure.ts';
import { complain } from '../ui/toasts.tsx';

/** IndexedDB, since it writes at once and can hold files. `localStorage` loses its last seconds in a crash. */
const DISK = createStore('drafts', 'drafts');

/** By kind and key. */
const useDrafts = create<Record<string, unknown>>(() => ({}));
let isDiskFailing = false;

function watchDisk(work: Promise<unknown>): Promise<void> {
  return work.then(
    () => {
      isDiskFailing = false;
    },
    (error: unknown) => {
      if (!isDiskFailing) complain(`Drafts will last only while this window is open. ${messageOf(error)}`);
      isDiskFailing = true;
    },
  );
}

/** Must be done before anything shows a draft. */
export function loadDrafts(): Promise<void> {
  return watchDisk(entries<string, unknown>(DISK).then((saved) => useDrafts.setState(Object.fromEntries(saved))));
}

function save(name: string, draft: unknown): void {
  useDrafts.setState({ [name]: draft });
  void watchDisk(set(name, draft, DISK));
}

function remove(name: string): void {
  if (!(name in useDrafts.getState())) return;
  useDrafts.setState(({ [name]: _removed, ...others }) => others, true);
  void watchDisk(del(name, DISK));
}

/** Whose draft it is. `detail` tells apart several of one kind for one owner. */
export function draftKey(owner: 'run' | 'conversation', id: number, detail = ''): string {
  return `${owner}:${id} ${detail}`;
}

/** For when the owner has been deleted. */
export function dropDraftsOf(owner: 'run' | 'conversation', id: number): void {
  for (const name of Object.keys(useDrafts.getState())) if (name.startsWith(draftKey(owner, id))) remove(name);
}

export interface DraftKind<Draft> {
  use(key: string): Draft;
  get(key: string): Draft;
  edit(key: string, change: Partial<Draft>): void;
  clear(key: string): void;
}

/**
 * What a person has written and not sent. It outlasts the screen, the window and a restart. A draft may hold whatever
 * can be cloned, files too, and a field that an older one lacks reads as in `blank`.
 */
export function defineDrafts<Draft extends object>(kind: string, blank: Draft): DraftKind<Draft> {
  const nameOf = (key: string): string => `${key} ${kind}`;
  const filled = (saved: unknown): Draft => (saved ? { ...blank, ...saved } : blank);
  const get = (key: string): Draft => filled(useDrafts.getState()[nameOf(key)]);
  return {
    use: (key) => filled(useDrafts((drafts) => drafts[nameOf(key)])),
    get,
    edit(key, change) {
      const draft = { ...get(key), ...change };
      if (JSON.stringify(draft) === JSON.stringify(blank)) remove(nameOf(key));
      else save(nameOf(key), draft);
    },
    clear: (key) => remove(nameOf(key)),
  };
}
