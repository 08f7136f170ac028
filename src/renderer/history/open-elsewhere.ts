import { useEffect } from 'react';
import { create } from 'zustand';
import type { Conversation } from '../../shared/history.ts';
import type { ConversationKey } from '../../shared/watched.ts';
import { call } from '../host/connection.ts';

/** Nothing tells the host when another program opens or closes a conversation. */
const REFRESH_MS = 3000;

const useOpen = create<{ list: ConversationKey[] }>(() => ({ list: [] }));

function includes(list: ConversationKey[], { provider, conversationId, parentId }: Conversation): boolean {
  return parentId === null && list.some((each) => each.provider === provider && each.conversationId === conversationId);
}

async function refresh(): Promise<ConversationKey[]> {
  const list = await call('watch.openElsewhere');
  useOpen.setState({ list });
  return list;
}

export function useFollowOpenElsewhere(): void {
  useEffect(() => {
    // The status bar tells of a host that cannot be reached.
    const look = (): void => void (document.hidden || refresh().catch(() => {}));
    look();
    const timer = setInterval(look, REFRESH_MS);
    return () => clearInterval(timer);
  }, []);
}

export function useIsOpenElsewhere(conversation: Conversation): boolean {
  return useOpen(({ list }) => includes(list, conversation));
}

/** Looks anew. */
export async function isOpenElsewhere(conversation: Conversation): Promise<boolean> {
  return includes(await refresh(), conversation);
}
