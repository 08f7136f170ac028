import { ipcRenderer } from 'electron';

// The page gets a port to the host, and the menu's commands. A port cannot cross the context bridge, so it goes by message.
window.addEventListener('message', (event) => {
  if (event.source === window && event.data === 'belay:connect') ipcRenderer.send('belay:connect');
});

ipcRenderer.on('belay:port', (event) => window.postMessage('belay:port', window.location.origin, event.ports));
ipcRenderer.on('belay:command', (_event, command: string) => window.postMessage({ command }, window.location.origin));
