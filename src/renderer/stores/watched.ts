import { create } from 'zustand';
import type { WatchedConversation } from '../../shared/watched.ts';
import { call } from '../host/connection.ts';
import { follow } from '../host/follow.ts';

export const useWatched = create<{ list: WatchedConversation[] }>(() => ({ list: [] }));

export function watchedPaneKey(id: number): string {
  return `watched:${id}`;
}

export function followWatched(): void {
  void follow(['terminals'], async () => useWatched.setState({ list: await call('watch.conversations') }));
}
