import { createBirpc } from 'birpc';
import { messageOf } from '../failure.ts';
import type { Call } from './index.ts';

/** Carries whole messages: a MessagePort, or lines of JSON on the socket. */
export interface Channel {
  post(message: unknown): void;
  listen(receive: (message: unknown) => void): void;
}

/** Errors travel as text, since JSON drops everything of an `Error`. */
type Reply = { value: unknown } | { error: string };
type UntypedCall = (method: string, input: unknown) => Promise<unknown>;

interface Remote {
  call(method: string, input: unknown): Promise<Reply>;
}

export function serveCalls(channel: Channel, call: Call): void {
  const remote: Remote = {
    call: (method, input) =>
      (call as UntypedCall)(method, input).then(
        (value) => ({ value }),
        (error: unknown) => ({ error: messageOf(error) }),
      ),
  };
  createBirpc<object, Remote>(remote, { post: channel.post, on: channel.listen });
}

/** `close` fails every call that is open, and all later ones. */
export function connectCalls(channel: Channel): { call: Call; close(reason: Error): void } {
  // No timeout: several methods wait by design.
  const rpc = createBirpc<Remote>({}, { post: channel.post, on: channel.listen, timeout: -1 });
  let closedBy: Error | undefined;
  const call: UntypedCall = async (method, input) => {
    if (closedBy) throw closedBy;
    const reply = await rpc.call(method, input);
    if ('error' in reply) throw new Error(reply.error);
    return reply.value;
  };
  return {
    call: call as Call,
    close(reason) {
      closedBy ??= reason;
      rpc.$close(reason);
    },
  };
}
