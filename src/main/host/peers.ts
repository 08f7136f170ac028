import { setMaxListeners } from 'node:events';
import { serveCalls } from '../../shared/api/channel.ts';
import type { HostStatus } from '../../shared/api/host.ts';
import type { Call } from '../../shared/api/index.ts';
import { CallShare } from '../callers/call-share.ts';
import type { Caller } from '../callers/caller.ts';
import type { Peer, PeerHandler } from '../callers/peer.ts';
import { mayAttachAsWindow } from '../callers/rights.ts';
import type { ProcessOrigin } from '../machines/process/supervisor.ts';
import type { CallAs } from './dispatcher.ts';
import type { Presence } from './presence.ts';
import type { Services } from './services.ts';

export interface PeerParts {
  services: Services;
  mode: HostStatus['mode'];
  presence: Presence;
  callAs: CallAs;
}

/** Gives a socket client its identity, and the protocol that it asked for. */
export function servePeer(peer: Peer, { services, mode, presence, callAs }: PeerParts): PeerHandler {
  const { hello, signal } = peer;
  setMaxListeners(0, signal);
  let origin: Promise<ProcessOrigin> | undefined;
  const identity: Caller['peer'] = {
    cwd: hello.cwd,
    interactive: hello.interactive,
    origin() {
      origin ??= services.supervisor.originOf(hello.pid, hello.marker);
      return origin;
    },
  };
  const share = new CallShare();
  const callerNamed = (name: string): Caller => ({ kind: 'mcp', name, peer: identity, signal });

  if (hello.kind === 'mcp') {
    // Loaded for the first client, so that the window does not wait for the SDK.
    const serving = import('../mcp/server.ts').then(({ serveMcp }) =>
      serveMcp(peer, {
        share,
        introduced: (name) => presence.add(callerNamed(name)),
        callAs: (name, ofCall) => share.paced(callAs({ ...callerNamed(name), signal: ofCall })),
      }),
    );
    return {
      message: (value) => void serving.then((handler) => handler.message(value)).catch(peer.end),
      unreadable: (problem) => void serving.then((handler) => handler.unreadable(problem)).catch(peer.end),
    };
  }

  const call = (async (): Promise<Call> => {
    if (hello.kind === 'paperclip') {
      // It calls the host directly, with the rights of an MCP client.
      const paperclip = callerNamed('Paperclip');
      presence.add(paperclip);
      return callAs(paperclip);
    }
    const isWindow = hello.kind === 'window' && (await mayAttachAsWindow({ peer: identity }, mode));
    const caller: Caller = {
      kind: isWindow ? 'window' : 'terminal',
      name: isWindow ? 'you' : 'terminal',
      peer: identity,
      signal,
    };
    if (isWindow) presence.add(caller);
    return callAs(caller);
  })();
  const paced = share.paced(async (method, ...input) => (await call)(method, ...input));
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
