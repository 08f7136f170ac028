import { create } from 'zustand';
import { showScreen } from '../stores/navigation.ts';
import type { Filters } from './filters.ts';

export interface Opened {
  id: number;
  /** The row of the list that led here: its own, or that of the conversation above a sub-agent. */
  listed: number;
  /** The event that a search found, and the words that matched. */
  seq?: number;
  words?: string[];
}

interface HistoryState {
  page: 'Conversations' | 'Usage';
  query: string;
  filters: Filters;
  opened?: Opened;
}

export const useHistory = create<HistoryState>(() => ({ page: 'Conversations', query: '', filters: {} }));

export function narrow(change: Filters): void {
  useHistory.setState(({ filters }) => ({ filters: { ...filters, ...change } }));
}

export function openConversation(opened: Opened | undefined): void {
  useHistory.setState({ opened, page: 'Conversations' });
  showScreen('history');
}

export function searchHistory(query: string): void {
  useHistory.setState({ query, filters: {} });
  openConversation(undefined);
}
