import { ipcMain, MessageChannelMain, type MessagePortMain } from 'electron';
import { serveCalls } from '../../shared/api/channel.ts';
import type { Call, MethodName } from '../../shared/api/index.ts';
import { answerDesktopCall, isDesktopMethod } from './desktop-calls.ts';
import type { HostLink } from './host-link.ts';
import { isOurPage } from './page.ts';
import type { MainWindow } from './window.ts';

/** Hands our own page, and no other frame, a port to the host each time it asks. */
export function servePorts(link: HostLink, window: MainWindow): void {
  ipcMain.on('belay:connect', ({ senderFrame }) => {
    if (!senderFrame || senderFrame !== window.current?.webContents.mainFrame || !isOurPage(senderFrame.url)) return;
    const { port1, port2 } = new MessageChannelMain();
    servePort(port1, link, window);
    senderFrame.postMessage('belay:port', null, [port2]);
  });
}

function servePort(port: MessagePortMain, link: HostLink, window: MainWindow): void {
  const connecting = link.connect();
  // A failure to connect reaches the page as the error of each call.
  const closeConnection = connecting.then(
    (connection) => () => connection.close(),
    () => () => {},
  );
  // A reload, a crash and a closed window all close the port, which ends the calls that the page left waiting.
  port.once('close', async () => (await closeConnection)());

  const call = async (method: MethodName, input: unknown): Promise<unknown> => {
    if (isDesktopMethod(method)) return answerDesktopCall(method, input, window.current);
    return ((await connecting).call as (method: MethodName, input: unknown) => Promise<unknown>)(method, input);
  };
  serveCalls(
    {
      post: (message) => port.postMessage(message),
      listen: (receive) => port.on('message', ({ data }) => receive(data)),
    },
    call as Call,
  );
  port.start();
}
