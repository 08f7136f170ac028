import type { Watcher } from '../../watcher.ts';
import { openSessions } from '../conversation.ts';
import { hookEntry } from './hook-entry.ts';
import { SessionsWatch } from './sessions-watch.ts';

export const claudeWatcher: Watcher = {
  provider: 'claude',
  how: 'Belay adds one hook to its settings, which does nothing while Belay is not running.',
  hook: hookEntry,
  openIds: async (cli) => (await openSessions(cli)).map(({ sessionId }) => sessionId),
  start: (context) => new SessionsWatch(context),
};
