import { once } from 'node:events';
import { relay } from '../scripts/setup/relay.mjs';
import { reservePort } from '../src/main/machines/reserve-port.ts';
import type { Call } from '../src/shared/api/index.ts';
import { serve } from '../test/support/belay.ts';
import type { World } from '../test/support/world.ts';

/** A windowless host whose port is reached through `socket`. Returns the window's way to call it. */
export async function serveForPhone(world: World, url: string, socket: string): Promise<Call> {
  const { call } = await serve(world);
  const port = await reservePort();
  await call('settings.update', { remote: { port, url } });
  world.onDispose((await relay({ path: socket }, { host: '127.0.0.1', port })).close);
  return call;
}

/** Stands in for the person at the computer, for one browser. Resolves once the demo is stopped. */
export async function offerPairings(call: Call, signal: AbortSignal): Promise<void> {
  const stopped = signal.aborted ? Promise.resolve() : once(signal, 'abort');
  for (let seen: object = { remote: -1 }; !signal.aborted; ) {
    let pairing = await call('pairing.get');
    if (pairing.state === 'asking') {
      await call('pairing.confirm', { digits: pairing.digits, cardsOnly: false });
      console.log(
        `Paired “${pairing.name}”. Belay itself would ask you to confirm ${pairing.digits}. Ctrl-C ends the demo.`,
      );
      break;
    }
    if (pairing.state === 'none') {
      pairing = await call('pairing.offer');
      if (pairing.state === 'offered') console.log(`Open this in a browser, at a phone's width:\n  ${pairing.link}`);
    }
    const news = await Promise.race([call('host.watch', seen), stopped]);
    if (news && 'remote' in news) seen = { remote: news.remote };
  }
  await stopped;
}
