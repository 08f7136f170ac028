/// <reference types="vite/types/importMeta.d.ts" />
import type { Watcher } from './watcher.ts';

const modules = import.meta.glob<Record<string, Watcher>>('./*/watch/index.ts', { eager: true });

/** What each provider's `watch/index.ts` exports, found when Belay is built. */
export const WATCHERS: Watcher[] = Object.values(modules).flatMap((exports) => Object.values(exports));
