import { openWindow } from '../../client/launch.ts';
import { type HostStatus, Topic } from '../../shared/api/host.ts';
import { VERSION } from '../../shared/version.ts';
import { type HandlersOf, LONG_POLL_MS } from '../callers/handlers.ts';
import { homeOf } from '../machines/paths/home.ts';
import type { Presence } from './presence.ts';
import type { Services } from './services.ts';

export function hostHandlers(
  { dataFolder, env, topics, settings, queue, store, journal, runs, supervisor }: Services,
  mode: HostStatus['mode'],
  presence: Presence,
  stop: () => void,
): HandlersOf<'host' | 'settings'> {
  return {
    'host.status': () => ({
      version: VERSION,
      pid: process.pid,
      mode,
      dataFolder,
      homeFolder: homeOf(env),
      slots: queue.load,
      clients: presence.clients,
      tokensToday: store.tokensSince(new Date().setHours(0, 0, 0, 0)),
      problem: journal.problem,
      reveal: presence.reveal,
    }),
    async 'host.watch'(seen, { signal }) {
      const differs = (topic: Topic): boolean => topic in seen && seen[topic] !== topics.revisions[topic];
      await topics.until('any', () => Topic.options.some(differs), LONG_POLL_MS, signal);
      return { ...topics.revisions };
    },
    async 'host.reveal'({ runId }) {
      if (runId !== undefined) runs.get({ id: runId });
      if (mode === 'windowless' && !presence.hasWindow) {
        await openWindow(dataFolder, env, () => presence.hasWindow, supervisor.privateDescriptors);
      }
      presence.requestWindow(runId ?? null);
    },
    // After the reply has gone out.
    'host.quit': () => void setImmediate(stop),
    'settings.get': () => settings.state,
    'settings.update': (patch) => settings.update(patch),
  };
}
