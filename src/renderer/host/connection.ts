import { connectCalls } from '../../shared/api/channel.ts';
import type { Call } from '../../shared/api/index.ts';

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

/** Calls the host. After the port has closed, the next call asks for a new one. */
export const call: Call = async (method, ...input) => {
  connection ??= connect();
  return (await connection)(method, ...input);
};
