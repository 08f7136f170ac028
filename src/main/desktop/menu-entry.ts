import { existsSync, mkdirSync, readFileSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { archiveOf, builtScript, resourcePath } from '../installation.ts';
import { dataFolderOf, homeOf, launcherPath } from '../machines/paths/home.ts';
import { entryString, execArgument } from './login-file.ts';

/** `desktopName` in package.json, by which a Linux desktop matches Belay's window and notifications to its entry. */
export const DESKTOP_NAME = 'app.belay.Belay.desktop';

/** The installed `belay`, which goes when Belay is uninstalled. */
function installedCommand(): string {
  const archive = archiveOf(builtScript('belay'));
  return archive ? join(dirname(archive), 'bin', 'belay') : builtScript('belay');
}

/** Gives Belay a name and an icon on a Linux desktop, and a place in its menu, unless a package has done so. */
export function keepMenuEntry(dataFolder: string, env: NodeJS.ProcessEnv, command = installedCommand()): void {
  const home = homeOf(env);
  // A data folder for development or a trial must not take the entry over.
  if (dataFolder !== dataFolderOf({ HOME: home })) return;
  const entryIn = (folder: string): string => join(folder, 'applications', DESKTOP_NAME);
  const path = entryIn(env.XDG_DATA_HOME || join(home, '.local', 'share'));
  const icon = join(dataFolder, 'desktop', 'icon.png');
  const exec = `Exec=${execArgument(launcherPath(dataFolder))}\n`;
  // A desktop hides an entry whose `TryExec` has gone.
  const tryExec = `TryExec=${entryString(command)}\n`;
  const present = existsSync(path) ? readFileSync(path, 'utf8') : null;
  if (present !== null && !present.includes(exec)) return;

  const systemFolders = (env.XDG_DATA_DIRS || '/usr/local/share:/usr/share').split(':');
  if (systemFolders.map(entryIn).some((other) => other !== path && existsSync(other))) {
    // Ours would hide the package's.
    rmSync(path, { force: true });
    return;
  }
  // The rest of an entry that is there stays, since the user may have edited or hidden it.
  const text =
    present?.replace(/^TryExec=.*\n/m, () => tryExec) ??
    `[Desktop Entry]
Type=Application
Name=Belay
Comment=A desktop control center for coding agents
${exec}${tryExec}Icon=${entryString(icon)}
Terminal=false
Categories=Development;
StartupWMClass=Belay
`;
  for (const file of [path, icon]) mkdirSync(dirname(file), { recursive: true });
  // The desktop cannot look inside the packaged app's archive.
  if (!existsSync(icon)) writeFileAtomic.sync(icon, readFileSync(resourcePath('icons', 'app.png')));
  if (text !== present) writeFileAtomic.sync(path, text);
}
