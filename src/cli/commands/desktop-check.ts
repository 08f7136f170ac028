import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { findDisplay } from '../../client/display.ts';
import { tryWindow } from '../../client/launch.ts';
import { NOTIFICATION_PROBLEMS, SessionBus } from '../../client/session-bus.ts';
import { dataFolderOf } from '../../main/machines/paths/home.ts';
import { copyEnvironment } from '../../main/machines/process/environment.ts';
import type { HostStatus } from '../../shared/api/host.ts';

/** What keeps each from working, with the remedy; `null` if nothing does. A part that was not examined is left out. */
export type DesktopProblems = Partial<Record<'window' | 'notifications' | 'tray', string | null>>;

const NO_BUS = 'There is no D-Bus session. Start your desktop with dbus-run-session.';
const NO_TRAY =
  'None was found. Add one to your panel; GNOME needs the AppIndicator extension. Until then, a card\'s notification stays until it is answered, and "belay" opens the window.';

/** Where there is no list of libraries, as on NixOS, nothing is known to be missing. */
async function lacksLibnotify(): Promise<boolean> {
  const listed = await promisify(execFile)('/sbin/ldconfig', ['-p'], { maxBuffer: 1 << 26 }).catch(() => null);
  return listed !== null && !listed.stdout.includes('libnotify.so');
}

async function notificationProblem(bus: SessionBus): Promise<string | null> {
  const daemon = await bus.notificationDaemon();
  if (daemon !== 'answers') return NOTIFICATION_PROBLEMS[daemon];
  return (await lacksLibnotify()) ? NOTIFICATION_PROBLEMS.library : null;
}

/** Examines the desktop that this command runs in. */
export async function examineDesktop({ mode }: HostStatus): Promise<DesktopProblems> {
  const env = copyEnvironment(process.env);
  const display = findDisplay(env);
  const window = mode === 'desktop' ? null : await tryWindow(dataFolderOf(env), env);
  if (!display || process.platform !== 'linux') return { window };
  const bus = await SessionBus.open(display);
  if (!bus) return { window, notifications: NO_BUS };
  const [notifications, hasTray] = await Promise.all([notificationProblem(bus), bus.hasTray()]);
  bus.close();
  return { window, notifications, tray: hasTray ? null : NO_TRAY };
}
