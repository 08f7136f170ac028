import { setMaxListeners } from 'node:events';
import { chmodSync, mkdirSync, realpathSync, statSync } from 'node:fs';
import type { HostStatus } from '../../shared/api/host.ts';
import type { Call } from '../../shared/api/index.ts';
import { VERSION } from '../../shared/version.ts';
import { approvalHandlers } from '../approvals/handlers.ts';
import { ruleHandlers } from '../approvals/rules/handlers.ts';
import { windowCaller } from '../callers/identify.ts';
import { WindowKeys } from '../callers/window-keys.ts';
import { historyHandlers } from '../history/handlers.ts';
import { copyEnvironment } from '../machines/process/environment.ts';
import { connectHandlers } from '../mcp/connect/handlers.ts';
import { writeLauncher } from '../mcp/connect/launcher.ts';
import { landingHandlers } from '../projects/landing/handlers.ts';
import { Landing } from '../projects/landing/service.ts';
import { reviewHandlers } from '../projects/review/handlers.ts';
import { providerHandlers } from '../providers/handlers.ts';
import type { Provider } from '../providers/provider.ts';
import { BUILT_IN_PROVIDERS } from '../providers/registry.ts';
import { targetHandlers } from '../providers/target-handlers.ts';
import { openRemote } from '../remote/handlers.ts';
import { accessHandlers } from '../runs/access-handlers.ts';
import { runHandlers } from '../runs/handlers.ts';
import { leaseHandlers } from '../runs/lease-handlers.ts';
import { scriptHandlers } from '../runs/scripts/handlers.ts';
import { explainStorageError, runsDatabase, sqliteCode } from '../storage/database.ts';
import { logFailure, logger } from '../storage/logger.ts';
import { openInEditor } from '../terminals/editor.ts';
import { terminalHandlers } from '../terminals/handlers.ts';
import { watchHandlers } from '../terminals/watched/handlers.ts';
import { type CallAs, dispatcher } from './dispatcher.ts';
import { hostHandlers } from './host-handlers.ts';
import { lockDataFolder } from './lock.ts';
import { serveNotifyCommand } from './notices/notify-command.ts';
import { servePeer } from './peers.ts';
import { Presence } from './presence.ts';
import { openServices } from './services.ts';
import { type Listener, listen } from './socket-server.ts';

export interface HostOptions {
  dataFolder: string;
  env: NodeJS.ProcessEnv;
  mode: HostStatus['mode'];
  providers?: Provider[];
}

export interface Host {
  /** For a window in this process. */
  connect(caller: { kind: 'window' }): { call: Call; close(): void };
  stop(): Promise<void>;
  stopped: Promise<void>;
}

/** Throws `HostRunningError` if another host owns the data folder. */
export async function startHost({ mode, providers = BUILT_IN_PROVIDERS, ...options }: HostOptions): Promise<Host> {
  const cleanUps: (() => unknown)[] = [];
  const stopped = Promise.withResolvers<void>();
  let stopping: Promise<void> | undefined;
  function stop(): Promise<void> {
    stopping ??= (async () => {
      for (const step of cleanUps.toReversed()) await Promise.try(step).catch(logFailure('A step of stopping failed.'));
      stopped.resolve();
    })();
    return stopping;
  }

  try {
    const dataFolder = preparePrivateFolder(options.dataFolder);
    cleanUps.push(lockDataFolder(dataFolder));
    // Clients see the socket close only when everything else has ended.
    let listener: Listener | undefined;
    cleanUps.push(() => listener?.close());
    const services = await openServices(dataFolder, copyEnvironment(options.env), providers, (step) =>
      cleanUps.push(step),
    );
    const landing = new Landing(services);
    cleanUps.push(() => landing.close());
    const presence = new Presence(services.topics);
    const windowKeys = new WindowKeys();
    const remote = openRemote({ ...services, callAs: (caller) => callAs(caller) });
    const callAs: CallAs = dispatcher(services, mode, {
      ...remote.handlers,
      ...hostHandlers(services, mode, presence, windowKeys, stop),
      ...runHandlers(services.runs, services.store, services.topics, (run) => services.history.titleOf(run)),
      ...accessHandlers(services),
      ...reviewHandlers(services),
      ...landingHandlers({ ...services, landing }),
      ...scriptHandlers(services),
      ...approvalHandlers(services.inbox, services.log, services.redactor),
      ...ruleHandlers(services),
      ...connectHandlers({ dataFolder, env: services.env, connectedClients: () => presence.clients }),
      ...terminalHandlers(services.terminals, services.topics),
      'editor.open': (place) =>
        openInEditor(place, services.settings.values.editor, services.machines.local, services.supervisor),
      ...watchHandlers(services),
      ...historyHandlers(services),
      ...targetHandlers(services.machines, services.providers),
      ...leaseHandlers(services),
      ...providerHandlers(services.providers, dataFolder),
    });
    writeLauncher(dataFolder);
    cleanUps.push(remote.close);
    await remote.start();
    listener = await listen(dataFolder, (peer) => servePeer(peer, { services, windowKeys, presence, callAs }));
    cleanUps.push(listener.stopAccepting, () => logger.info('Belay is stopping.'));
    logger.info({ version: VERSION, mode, pid: process.pid }, 'Belay has started.');

    function connect(): ReturnType<Host['connect']> {
      const open = new AbortController();
      setMaxListeners(0, open.signal);
      return { call: callAs(windowCaller(open.signal)), close: () => open.abort() };
    }
    const notifying = connect();
    const report = (problem: string): void => logger.warn(`notifyCommand failed: ${problem}`);
    cleanUps.push(
      notifying.close,
      serveNotifyCommand({ ...services, call: notifying.call, machine: services.machines.local, report }),
    );
    return { connect, stop, stopped: stopped.promise };
  } catch (error) {
    await stop();
    const fromDisk = error instanceof Error && 'code' in error;
    const path = sqliteCode(error) ? runsDatabase(options.dataFolder) : options.dataFolder;
    throw fromDisk ? new Error(explainStorageError(error, path)) : error;
  }
}

function preparePrivateFolder(path: string): string {
  mkdirSync(path, { recursive: true, mode: 0o700 });
  const { mode } = statSync(path);
  if (mode & 0o077) chmodSync(path, mode & 0o700);
  return realpathSync.native(path);
}
