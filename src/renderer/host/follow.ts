import { create } from 'zustand';
import type { Revisions, Topic } from '../../shared/api/host.ts';
import { messageOf } from '../../shared/failure.ts';
import { call } from './connection.ts';

/** Merges a burst of changes into one fetch. */
export const BREATHER_MS = 40;
export const RETRY_MS = 1000;

/** Why a subject cannot be kept up to date, by its first topic. */
export const useFaults = create<Partial<Record<Topic, string>>>(() => ({}));

export function pause(ms: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, ms));
}

/** Calls `refresh` now and after every change, for good. `afresh` is set when changes may have been missed. */
export async function follow(topics: [Topic, ...Topic[]], refresh: (afresh: boolean) => Promise<void>): Promise<void> {
  const [subject] = topics;
  let seen: Revisions | undefined;
  for (;;) {
    try {
      const afresh = seen === undefined;
      seen = await call('host.watch', Object.fromEntries(topics.map((topic) => [topic, seen?.[topic] ?? -1])));
      await refresh(afresh);
      if (useFaults.getState()[subject]) useFaults.setState({ [subject]: undefined });
      await pause(BREATHER_MS);
    } catch (error) {
      seen = undefined;
      useFaults.setState({ [subject]: messageOf(error) });
      await pause(RETRY_MS);
    }
  }
}
