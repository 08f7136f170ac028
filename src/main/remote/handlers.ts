import type { Caller } from '../callers/caller.ts';
import type { HandlersOf } from '../callers/handlers.ts';
import { logFailure } from '../storage/logger.ts';
import type { RemoteParts } from './parts.ts';
import type { RemoteService } from './service.ts';

export interface Remote {
  handlers: HandlersOf<'remote' | 'pairing' | 'device'>;
  /** Opens the port if Settings says so, now and whenever they change. */
  start(): Promise<void>;
  close(): Promise<void>;
}

/** The rest of this folder, with its libraries, loads only once `remote` is set or a person asks about it. */
export function openRemote(parts: RemoteParts): Remote {
  let loaded: RemoteService | undefined;
  let isClosed = false;

  async function service(): Promise<RemoteService> {
    const { RemoteService } = await import('./service.ts');
    if (isClosed) throw new Error('Belay is stopping.');
    loaded ??= new RemoteService(parts);
    return loaded;
  }

  async function followSettings(): Promise<void> {
    if (isClosed || !(loaded || parts.settings.values.remote)) return;
    await service().then((remote) => remote.followSettings(), logFailure('Remote access could not start.'));
  }

  const idOf = ({ id }: Caller): string => id.replace('device ', '');

  return {
    start() {
      parts.topics.on('settings', () => void followSettings());
      return followSettings();
    },
    async close() {
      isClosed = true;
      await loaded?.close();
    },
    handlers: {
      'remote.status': async () => (await service()).status(),
      'remote.revoke': async ({ id }) => (await service()).devices.revoke(id),
      'remote.limit': async ({ id, cardsOnly }) => (await service()).devices.change(id, { cardsOnly }),
      'remote.hasTailscale': async () => (await service()).hasTailscale(),
      'remote.useTailscale': async () => (await service()).useTailscale(),
      'remote.turnOff': async () => (await service()).turnOff(),
      'remote.atDesk': () => loaded?.waker.noteAtDesk(),

      async 'pairing.offer'() {
        const remote = await service();
        remote.pairing.offer(await remote.requireOrigin());
        return remote.pairing.state;
      },
      'pairing.get': () => loaded?.pairing.state ?? { state: 'none' },
      'pairing.confirm': async ({ digits, cardsOnly }) => (await service()).pairing.confirm(digits, cardsOnly),
      'pairing.cancel': () => loaded?.pairing.cancel(),

      'device.get': async (_, caller) => (await service()).viewFor(idOf(caller)),
      async 'device.subscribe'({ subscription }, caller) {
        const { devices } = await service();
        devices.activityOf(idOf(caller)).pushProblem = null;
        devices.change(idOf(caller), { subscription });
      },
      'device.unpair': async (_, caller) => (await service()).devices.revoke(idOf(caller)),
    },
  };
}
