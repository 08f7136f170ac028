import type { MessageBus } from 'dbus-native';

const PATIENCE_MS = 3000;
const NOTIFICATIONS = {
  destination: 'org.freedesktop.Notifications',
  path: '/org/freedesktop/Notifications',
  interface: 'org.freedesktop.Notifications',
};
const TRAY = 'org.kde.StatusNotifierWatcher';
/** So that asking after a tray does not start one. */
const NO_AUTO_START = 2;

export type DaemonState = 'answers' | 'absent' | 'silent';

export const NOTIFICATION_PROBLEMS = {
  absent: 'No notification daemon is running. Start one, such as dunst or mako.',
  silent: 'The notification daemon does not answer. Restart it, or log in again.',
  library: 'libnotify is not installed. Install it: on Debian and Ubuntu it is libnotify4.',
};

/** What a Linux desktop offers over D-Bus. Nothing here blocks or throws, whatever state the desktop is in. */
export class SessionBus {
  readonly #bus: MessageBus;

  static async open(env: NodeJS.ProcessEnv, platform: NodeJS.Platform = process.platform): Promise<SessionBus | null> {
    const busAddress = env.DBUS_SESSION_BUS_ADDRESS;
    // Chromium writes `disabled:` where there was none.
    if (platform !== 'linux' || !busAddress || !/^unix:(?:path|abstract)=/.test(busAddress)) return null;
    // It is large, and a launch elsewhere need not wait for it.
    const { sessionBus } = await import('dbus-native');
    return new SessionBus(sessionBus({ busAddress, timeout: PATIENCE_MS }));
  }

  private constructor(bus: MessageBus) {
    this.#bus = bus;
    // A bus that has gone fails each call, which is how callers hear of it.
    this.#bus.connection.on('error', () => {});
  }

  async notificationDaemon(): Promise<DaemonState> {
    try {
      await this.#bus.invoke({ ...NOTIFICATIONS, member: 'GetServerInformation' });
      return 'answers';
    } catch (error) {
      return error instanceof (await import('dbus-native')).TimeoutError ? 'silent' : 'absent';
    }
  }

  /** For a process with no Electron. `markup` is the body, escaped. It stays until it is dismissed. */
  async notify(title: string, markup: string): Promise<void> {
    const body = ['Belay', 0, 'dialog-warning', title, markup, [], [], 0];
    await this.#bus.invoke({ ...NOTIFICATIONS, member: 'Notify', signature: 'susssasa{sv}i', body }).catch(() => {});
  }

  /** X11's older kind of tray is not on the bus, and so counts as none. */
  async hasTray(): Promise<boolean> {
    const property = { interface: 'org.freedesktop.DBus.Properties', member: 'Get', signature: 'ss' };
    const where = { destination: TRAY, path: '/StatusNotifierWatcher', flags: NO_AUTO_START };
    const body = [TRAY, 'IsStatusNotifierHostRegistered'];
    return (await this.#bus.invoke<unknown>({ ...where, ...property, body }).catch(() => false)) === true;
  }

  /** Calls `look` whenever a tray may have come or gone. */
  watchTray(look: () => void): void {
    const rules = [`member='NameOwnerChanged',arg0='${TRAY}'`, `interface='${TRAY}'`];
    for (const rule of rules) this.#bus.addMatch(`type='signal',${rule}`).catch(() => {});
    this.#bus.connection.on('message', ({ member = '' }) => {
      if (/^(?:NameOwnerChanged|StatusNotifierHost)/.test(member)) look();
    });
  }

  close(): void {
    this.#bus.connection.stream.destroy();
  }
}
