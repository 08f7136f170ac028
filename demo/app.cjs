// The demo's Electron entry: the built app as it ships, under a banner.
const { app } = require('electron');

/** Runs in the page. */
function showBanner() {
  const banner = document.createElement('aside');
  banner.ariaLabel = 'Demo';
  banner.innerHTML =
    '<b>Demo</b> · The agent CLIs are real, but their models are scripted and need no account. ' +
    'Close the window to end it.';
  banner.style.cssText =
    'height:28px;line-height:28px;padding:0 14px;text-align:center;background:#1d4ed8;color:#fff;' +
    'white-space:nowrap;overflow:hidden;text-overflow:ellipsis';
  const room = document.createElement('style');
  room.textContent = '#root > :first-child { height: calc(100vh - 28px) }';
  document.body.prepend(banner, room);
}

app.setName('Belay demo');
app.on('browser-window-created', (_event, { webContents }) => {
  webContents.on('dom-ready', () => webContents.executeJavaScript(`(${showBanner})()`));
});
// The app would stay in the tray, and would ask before stopping its agents.
app.on('window-all-closed', () => process.kill(process.pid, 'SIGTERM'));

require('../out/main/index.cjs');
