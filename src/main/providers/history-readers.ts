import { antigravityHistory } from './antigravity/history/index.ts';
import { claudeHistory } from './claude/history/index.ts';
import { codexHistory } from './codex/history/index.ts';
import { geminiHistory } from './gemini/history/index.ts';
import { opencodeHistory } from './opencode/history/index.ts';
import type { HistoryReader } from './records/reader.ts';

/** Apart from the registry, so that History's worker loads no adapter and the host no reader. */
export const HISTORY_READERS: HistoryReader[] = [
  codexHistory,
  claudeHistory,
  antigravityHistory,
  geminiHistory,
  opencodeHistory,
];
