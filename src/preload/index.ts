import { ipcRenderer } from 'electron';

// The page gets one thing: a port to the host. A port cannot cross the context bridge, so it goes by message.
window.addEventListener('message', (event) => {
  if (event.source === window && event.data === 'belay:connect') ipcRenderer.send('belay:connect');
});

ipcRenderer.on('belay:port', (event) => window.postMessage('belay:port', window.location.origin, event.ports));
