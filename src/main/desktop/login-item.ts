import { rmSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { app, shell } from 'electron';
import { messageOf } from '../../shared/failure.ts';
import { launcherPath } from '../machines/paths/home.ts';
import { applyLoginFile, autostartEntry, launchAgent, loginName } from './login-file.ts';
import type { MainWindow } from './window.ts';
import { appPlace } from './windows-identity.ts';
import { loginShortcut } from './windows-shortcuts.ts';

export function setStartAtLogin(dataFolder: string, wanted: boolean, window: MainWindow): void {
  const launcher = launcherPath(dataFolder);
  try {
    if (process.platform === 'win32') {
      const name = loginName(launcher);
      const { path, details } = loginShortcut(appPlace(), name, dataFolder);
      if (!wanted) rmSync(path, { force: true });
      else if (!shell.writeShortcutLink(path, 'create', details)) throw new Error(`${path} could not be written.`);
      // An earlier Belay used the registry.
      app.setLoginItemSettings({ name, openAtLogin: false });
    } else if (process.platform === 'darwin') {
      applyLoginFile(launchAgent(launcher, homedir()), wanted);
    } else {
      applyLoginFile(autostartEntry(launcher, process.env.XDG_CONFIG_HOME || join(homedir(), '.config')), wanted);
    }
  } catch (error) {
    void window.ask({
      type: 'warning',
      message: `Belay could not turn ${wanted ? 'on' : 'off'} starting at login`,
      detail: messageOf(error),
    });
  }
}
