import type { ElectronApplication } from '@playwright/test';

/** What the app has handed to the system, outside its page. */
export interface NativeState {
  trayIcon?: string;
  trayMenu: string[];
  notifications: { title: string; body: string; closed: boolean }[];
  questions: string[];
}

interface Spy {
  state: NativeState;
  menu?: Electron.Menu;
  shown: Electron.Notification[];
  answer?: (button: string) => void;
}

declare global {
  var nativeSpy: Spy;
}

/** A virtual display has no tray or notification server to look at, so Electron's side of them is recorded. */
export async function watchNative(electron: ElectronApplication) {
  await electron.evaluate(({ Tray, Notification, dialog }) => {
    const spy: Spy = { state: { trayMenu: [], notifications: [], questions: [] }, shown: [] };
    globalThis.nativeSpy = spy;
    const { setImage, setContextMenu } = Tray.prototype;
    Tray.prototype.setImage = function (image) {
      setImage.call(this, image);
      spy.state.trayIcon = String(image).split('/').at(-1);
    };
    Tray.prototype.setContextMenu = function (menu) {
      setContextMenu.call(this, menu);
      spy.menu = menu ?? undefined;
      spy.state.trayMenu = menu?.items.map((item) => item.label).filter(Boolean) ?? [];
    };
    Notification.prototype.show = function () {
      spy.shown.push(this);
      spy.state.notifications.push({ title: this.title, body: this.body, closed: false });
    };
    Notification.prototype.close = function () {
      Object.assign(spy.state.notifications[spy.shown.indexOf(this)] ?? {}, { closed: true });
    };
    dialog.showMessageBox = (...args: unknown[]) => {
      const { message, buttons = [] } = args.at(-1) as Electron.MessageBoxOptions;
      spy.state.questions.push(message);
      return new Promise((resolve) => {
        spy.answer = (button) => resolve({ response: buttons.indexOf(button), checkboxChecked: false });
      });
    };
  });
  const state = () => electron.evaluate(() => nativeSpy.state);
  return {
    read:
      <Key extends keyof NativeState>(key: Key) =>
      async () =>
        (await state())[key],
    // Deferred, so that the reply is out before a click can end the app.
    clickTray: (label: string) =>
      electron.evaluate((_, wanted) => {
        const item = nativeSpy.menu?.items.find((candidate) => candidate.label.startsWith(wanted));
        if (!item) throw new Error(`The tray has no "${wanted}"`);
        setImmediate(() => item.click());
      }, label),
    clickLastNotification: () => electron.evaluate(() => void nativeSpy.shown.at(-1)?.emit('click')),
    answer: (button: string) =>
      electron.evaluate((_, label) => void setImmediate(() => nativeSpy.answer?.(label)), button),
    windowCount: () => electron.evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows().length),
    closeWindow: () => electron.evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows()[0]?.close()),
  };
}
