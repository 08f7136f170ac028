import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';

export interface LoginFile {
  path: string;
  text: string;
}

/** Named after the launcher, so that one data folder never removes the entry of another. */
export function loginName(launcher: string): string {
  return `belay-${createHash('sha256').update(launcher).digest('hex').slice(0, 8)}`;
}

/** A value in a desktop entry. */
export function entryString(text: string): string {
  return text.replaceAll('\\', '\\\\').replaceAll('\n', '\\n');
}

/** A desktop entry is unescaped twice: once as a string, then as a command line. */
export function execArgument(text: string): string {
  const quoted = `"${text.replace(/["`$\\]/g, '\\$&')}"`;
  return entryString(quoted).replaceAll('%', '%%');
}

export function autostartEntry(launcher: string, configFolder: string): LoginFile {
  return {
    path: join(configFolder, 'autostart', `${loginName(launcher)}.desktop`),
    text: `[Desktop Entry]
Type=Application
Name=Belay
Comment=Starts Belay in the tray
Exec=${execArgument(launcher)} --tray
Terminal=false
`,
  };
}

/** Electron's login item on macOS takes no program or arguments, so it could not start the launcher. */
export function launchAgent(launcher: string, home: string): LoginFile {
  const name = loginName(launcher);
  const program = launcher.replace(/[&<>]/g, (character) => `&#${character.charCodeAt(0)};`);
  return {
    path: join(home, 'Library', 'LaunchAgents', `${name}.plist`),
    text: `<?xml version="1.0" encoding="UTF-8"?>
<plist version="1.0">
<dict>
  <key>Label</key><string>${name}</string>
  <key>ProgramArguments</key><array><string>${program}</string><string>--tray</string></array>
  <key>RunAtLoad</key><true/>
  <key>AbandonProcessGroup</key><true/>
</dict>
</plist>
`,
  };
}

/** An entry that is there stays as it is: the user may have edited or disabled it in the system's own settings. */
export function applyLoginFile({ path, text }: LoginFile, wanted: boolean): void {
  if (existsSync(path) === wanted) return;
  if (wanted) {
    mkdirSync(dirname(path), { recursive: true });
    writeFileAtomic.sync(path, text);
  } else {
    rmSync(path);
  }
}
