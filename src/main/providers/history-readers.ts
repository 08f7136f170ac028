/// <reference types="vite/types/importMeta.d.ts" />
import type { HistoryReader } from './records/reader.ts';

const modules = import.meta.glob<Record<string, HistoryReader>>('./*/history/index.ts', { eager: true });

/**
 * What each provider's `history/index.ts` exports, found when Belay is built. They are apart from the registry, so that
 * History's worker loads no adapter and the host no reader.
 */
export const HISTORY_READERS: HistoryReader[] = Object.values(modules).flatMap((exports) => Object.values(exports));
