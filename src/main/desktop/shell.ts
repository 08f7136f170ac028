import { app, dialog, Menu, Notification, nativeTheme, powerSaveBlocker } from 'electron';
import { TRIAL_FLAG } from '../../client/launch.ts';
import { SessionBus } from '../../client/session-bus.ts';
import { messageOf } from '../../shared/failure.ts';
import { plainBody } from '../../shared/text.ts';
import { followHost } from '../host/notices/overview.ts';
import { resourcePath } from '../installation.ts';
import { copyEnvironment } from '../machines/process/environment.ts';
import { closeLog, Log, logFailure, logStrayErrors } from '../storage/logger.ts';
import { installAppMenu } from './app-menu.ts';
import { DeskWatch } from './at-desk.ts';
import { linkToHost } from './host-link.ts';
import { setStartAtLogin } from './login-item.ts';
import { keepMenuEntry } from './menu-entry.ts';
import { Notifier } from './notifier.ts';
import { registerPageScheme, servePage } from './page.ts';
import { servePorts } from './ports.ts';
import { handleQuit } from './quit.ts';
import { stayAwake } from './stay-awake.ts';
import { AppTray } from './tray.ts';
import { MainWindow } from './window.ts';
import { registerWithWindows } from './windows-identity.ts';

interface ShellOptions {
  dataFolder: string;
  /** Where Chromium keeps its own files. */
  profileFolder: string;
  inTray: boolean;
}

const report = logFailure('The desktop shell could not reach its host.');

export async function runShell({ dataFolder, profileFolder, inTray }: ShellOptions): Promise<void> {
  // Electron takes these only before it is ready, so no `await` may come first.
  app.setPath('userData', profileFolder);
  registerPageScheme();
  // Or it would build a menu of its own first.
  Menu.setApplicationMenu(null);
  // Without a listener Electron would quit with its last window, and the agents with it.
  app.on('window-all-closed', () => {});

  if (process.argv.includes(TRIAL_FLAG)) return app.whenReady().then(() => app.exit(0));

  logStrayErrors();
  const link = await linkToHost(dataFolder, inTray);
  if (!link) return app.exit(0);
  if (!link.owned) new Log(dataFolder, 'window', copyEnvironment(process.env));
  let notifier: Notifier | undefined;
  void link.ended.then(() => Promise.all([notifier?.withdrawCards(), closeLog()])).then(() => app.exit(0));
  await app.whenReady();

  if (process.platform === 'win32') registerWithWindows();
  if (process.platform === 'linux')
    Promise.try(keepMenuEntry, dataFolder, process.env).catch(logFailure('The menu entry could not be written.'));
  app.dock?.setIcon(resourcePath('icons', 'app.png'));
  const window = new MainWindow(profileFolder);
  servePage();
  servePorts(link, window);
  installAppMenu((id) => window.run(id));
  app.on('activate', () => window.show());

  const reveal = (runId?: number): void => void link.call('host.reveal', { runId }).catch(report);
  const tray = new AppTray(reveal);
  handleQuit(link, window, (isWaiting) => tray.showQuitting(isWaiting));
  const bus = await SessionBus.open(process.env);
  if (bus) tray.followPanel(bus);
  notifier = new Notifier({ call: link.call, reveal, bus, hasTray: () => tray.isSeen, beckon: () => window.beckon() });
  app.on('window-all-closed', () => notifier?.remind());
  const desk = new DeskWatch(window, () => void link.call('remote.atDesk').catch(report));
  const stayAwakeFor = stayAwake(powerSaveBlocker);
  let { revealed } = link;
  let showNext = !inTray;
  let startAtLogin: boolean | undefined;

  void followHost(link.call, report, async (overview) => {
    const { values, problem } = overview.settings;
    nativeTheme.themeSource = values.theme;
    if (showNext || overview.status.reveal.serial > revealed) window.show();
    [showNext, revealed] = [false, overview.status.reveal.serial];
    tray.update(overview);
    stayAwakeFor(overview.runs);
    desk.update(values.remote !== undefined);
    await notifier?.update(overview, window.isInFront());
    // A broken file reads as the defaults, which is not the user turning this off.
    if (!problem && values.startAtLogin !== startAtLogin) {
      startAtLogin = values.startAtLogin;
      setStartAtLogin(dataFolder, startAtLogin, window);
    }
  });
}

export async function failToStart(error: unknown, inTray: boolean): Promise<void> {
  const [message, detail] = ['Belay could not start', messageOf(error)];
  console.error(`${message}. ${detail}`);
  await app.whenReady();
  // An IDE that started us is waiting for our exit, and would wait as long as a dialog stayed open.
  const body = plainBody(detail, process.platform);
  const bus = inTray && (await SessionBus.open(process.env));
  if (bus) await bus.notify(message, body);
  else if (inTray) new Notification({ title: message, body }).show();
  else await dialog.showMessageBox({ type: 'error', message, detail });
  app.exit(1);
}
