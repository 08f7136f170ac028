import { homedir } from 'node:os';
import { join } from 'node:path';
import { app, dialog } from 'electron';
import { messageOf } from '../../shared/failure.ts';
import { launcherPath } from '../machines/paths/home.ts';
import { applyLoginFile, autostartEntry, launchAgent, loginName } from './login-file.ts';

export function setStartAtLogin(dataFolder: string, wanted: boolean): void {
  const launcher = launcherPath(dataFolder);
  try {
    if (process.platform === 'win32') {
      const item = { path: `"${launcher}"`, args: ['--tray'] };
      const name = loginName(launcher);
      const exists = app.getLoginItemSettings(item).launchItems.some((entry) => entry.name === name);
      if (exists !== wanted) app.setLoginItemSettings({ ...item, name, openAtLogin: wanted });
    } else if (process.platform === 'darwin') {
      applyLoginFile(launchAgent(launcher, homedir()), wanted);
    } else {
      applyLoginFile(autostartEntry(launcher, process.env.XDG_CONFIG_HOME || join(homedir(), '.config')), wanted);
    }
  } catch (error) {
    void dialog.showMessageBox({
      type: 'warning',
      message: `Belay could not turn ${wanted ? 'on' : 'off'} starting at login`,
      detail: messageOf(error),
    });
  }
}
