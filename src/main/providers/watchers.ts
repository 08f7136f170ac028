import { claudeWatcher } from './claude/watch/index.ts';
import { codexWatcher } from './codex/watch/index.ts';
import type { Watcher } from './watcher.ts';

export const WATCHERS: Watcher[] = [claudeWatcher, codexWatcher];
