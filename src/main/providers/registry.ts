import { claude } from './claude/index.ts';
import { codex } from './codex/index.ts';
import type { Provider } from './provider.ts';

export const BUILT_IN_PROVIDERS: Provider[] = [codex, claude];
