import { connectCalls } from '../../shared/api/channel.ts';
import type { Call } from '../../shared/api/index.ts';

/** Whether this is the phone's build, where a component must offer nothing that is the window's alone. */
export const IS_PHONE: boolean = import.meta.env.MODE === 'phone';

let connection: Promise<Call> | undefined;

function connect(): Promise<Call> {
  return new Promise((resolve) => {
    window.addEventListener('message', function accept(event) {
      const [port] = event.ports;
      if (event.source !== window || event.data !== 'belay:port' || !port) return;
      window.removeEventListener('message', accept);
      const calls = connectCalls({
        post: (message) => port.postMessage(message),
        listen: (receive) => port.addEventListener('message', ({ data }) => receive(data)),
      });
      port.addEventListener('close', () => {
        connection = undefined;
        calls.close(new Error('The connection to the host was closed.'));
      });
      port.start();
      resolve(calls.call);
    });
    window.postMessage('belay:connect', '*');
  });
}

/** For the phone, which has no port to the host. Must come before the first call. */
export function callThrough(link: Call): void {
  connection = Promise.resolve(link);
}

/** Calls the host. After the port has closed, the next call asks for a new one. */
export const call: Call = async (method, ...input) => {
  connection ??= connect();
  return (await connection)(method, ...input);
};
