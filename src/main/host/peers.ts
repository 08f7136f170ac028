import { setMaxListeners } from 'node:events';
import { serveCalls } from '../../shared/api/channel.ts';
import type { Call } from '../../shared/api/index.ts';
import { CallShare } from '../callers/call-share.ts';
import type { Caller } from '../callers/caller.ts';
import { identify } from '../callers/identify.ts';
import type { Peer, PeerHandler } from '../callers/peer.ts';
import type { WindowKeys } from '../callers/window-keys.ts';
import type { CallAs } from './dispatcher.ts';
import type { Presence } from './presence.ts';
import type { Services } from './services.ts';

export interface PeerParts {
  services: Services;
  windowKeys: WindowKeys;
  presence: Presence;
  callAs: CallAs;
}

/** Gives a socket client its identity, and the protocol that it asked for. */
export function servePeer(peer: Peer, { services, windowKeys, presence, callAs }: PeerParts): PeerHandler {
  const { hello, signal } = peer;
  const { supervisor, watched, variables } = services;
  setMaxListeners(0, signal);
  const identified = identify(peer, { supervisor, watched, windowKeys, variablesOf: (runId) => variables.of(runId) });
  const share = new CallShare();
  /** Calls wait for the identity; an MCP handshake does not. */
  const callOnceIdentified = (own: Partial<Pick<Caller, 'name' | 'signal'>> = {}): Call =>
    share.paced(async (method, ...input) => callAs({ ...(await identified), ...own })(method, ...input));

  if (hello.kind === 'mcp') {
    // Loaded for the first client, so that the window does not wait for the SDK.
    const serving = import('../mcp/server.ts').then(({ serveMcp }) =>
      serveMcp(peer, {
        share,
        introduced: (name) => void identified.then((caller) => presence.add({ ...caller, name })),
        callAs: (name, ofCall) => callOnceIdentified({ name, signal: ofCall }),
      }),
    );
    return {
      message: (value) => void serving.then((handler) => handler.message(value)).catch(peer.end),
      unreadable: (problem) => void serving.then((handler) => handler.unreadable(problem)).catch(peer.end),
    };
  }

  void identified.then((caller) => {
    if (caller.kind === 'window' || caller.kind === 'paperclip') presence.add(caller);
  });
  const paced = callOnceIdentified();
  let receive: (message: unknown) => unknown = () => {};
  serveCalls(
    {
      post: peer.send,
      listen(listener) {
        receive = listener;
      },
    },
    (method, ...input) => share.counted(() => paced(method, ...input)),
  );
  signal.addEventListener('abort', peer.end);
  return { message: (value) => void Promise.try(receive, value).catch(peer.end), unreadable: peer.end };
}
