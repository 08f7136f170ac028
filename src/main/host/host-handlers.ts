import { findDisplay } from '../../client/display.ts';
import { openWindow, WINDOW_KEY_VARIABLE } from '../../client/launch.ts';
import { WINDOW_PROBLEM_VARIABLE } from '../../client/window-problem.ts';
import { type HostStatus, Topic } from '../../shared/api/host.ts';
import { VERSION } from '../../shared/version.ts';
import { NO_RUN } from '../../shared/watched.ts';
import type { Caller } from '../callers/caller.ts';
import { type HandlersOf, LONG_POLL_MS } from '../callers/handlers.ts';
import type { WindowKeys } from '../callers/window-keys.ts';
import { homeOf } from '../machines/paths/home.ts';
import { projectWarnings } from '../projects/project-settings.ts';
import { logger } from '../storage/logger.ts';
import type { Presence } from './presence.ts';
import type { Services } from './services.ts';

export function hostHandlers(
  {
    dataFolder,
    env,
    topics,
    settings,
    queue,
    store,
    journal,
    runs,
    providers,
    machines,
    supervisor,
    redactor,
  }: Services,
  mode: HostStatus['mode'],
  presence: Presence,
  windowKeys: WindowKeys,
  stop: () => void,
): HandlersOf<'host' | 'settings'> {
  let opening: Promise<void> | undefined;
  const given = mode === 'windowless' && env[WINDOW_PROBLEM_VARIABLE];
  let windowProblem = given ? redactor.text(given) : null;
  if (windowProblem) logger.warn(`Belay could not open its window. ${windowProblem}`);

  /** On the caller's display, where it has one: the host may have been started over SSH. */
  function startWindow({ variables }: Caller, inTray: boolean): Promise<void> {
    opening ??= windowKeys
      .issue((key) => {
        const windowEnv = { ...env, ...findDisplay(variables, process.platform, []), [WINDOW_KEY_VARIABLE]: key };
        return openWindow(dataFolder, windowEnv, inTray, () => presence.hasWindow, supervisor.privateDescriptors);
      })
      .then(() => {
        windowProblem = null;
      })
      .finally(() => {
        opening = undefined;
      });
    return opening;
  }

  async function warnings(): Promise<string[]> {
    return [...(await providers.deadPaths()), ...(await projectWarnings(settings.values, machines.local))];
  }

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
      windowProblem,
      reveal: presence.reveal,
    }),
    async 'host.watch'(seen, { signal }) {
      const differs = (topic: Topic): boolean => topic in seen && seen[topic] !== topics.revisions[topic];
      await topics.until('any', () => Topic.options.some(differs), LONG_POLL_MS, signal);
      return { ...topics.revisions };
    },
    async 'host.reveal'({ runId, inTray }, caller) {
      if (runId !== undefined && runId !== NO_RUN) runs.get({ id: runId });
      if (mode === 'windowless' && !presence.hasWindow) await startWindow(caller, inTray);
      if (!inTray) presence.requestWindow(runId ?? null);
    },
    // After the reply has gone out.
    'host.quit': () => void setImmediate(stop),
    'settings.get': async () => ({ ...settings.state, warnings: await warnings() }),
    'settings.update': async (patch) => ({ ...settings.update(patch), warnings: await warnings() }),
  };
}
