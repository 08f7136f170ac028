import { basename, dirname } from 'node:path';
import { app, type BrowserWindow, clipboard, dialog, shell } from 'electron';
import writeFileAtomic from 'write-file-atomic';
import { desktopApi } from '../../shared/api/desktop.ts';
import { type Output, type ParsedInput, parseInput } from '../../shared/api/index.ts';
import { notificationFailure } from './notifier.ts';

type DesktopMethod = keyof typeof desktopApi;
type Handlers = { [M in DesktopMethod]: (input: ParsedInput<M>, window: BrowserWindow) => Promise<Output<M>> };

/** Left to itself, Electron opens every picker in Downloads. */
let lastPicked: string | undefined;

const handlers: Handlers = {
  async 'desktop.pickFolder'({ start }, window) {
    const { filePaths } = await dialog.showOpenDialog(window, {
      defaultPath: start ?? (lastPicked ? dirname(lastPicked) : app.getPath('home')),
      properties: ['openDirectory', 'createDirectory'],
    });
    lastPicked = filePaths[0] ?? lastPicked;
    return filePaths[0] ?? null;
  },
  'desktop.openLink': ({ url }) => shell.openExternal(new URL(url).href),
  'desktop.notificationFailure': async () => notificationFailure(),
  'desktop.hasScreenReader': async () => process.platform !== 'linux' && app.accessibilitySupportEnabled,
  'desktop.copy': async ({ text }) => clipboard.writeText(text),
  async 'desktop.saveFile'({ name, text }, window) {
    const { canceled, filePath } = await dialog.showSaveDialog(window, {
      defaultPath: basename(name),
      properties: ['createDirectory', 'showOverwriteConfirmation'],
    });
    if (canceled) return null;
    await writeFileAtomic(filePath, text);
    return filePath;
  },
};

export function isDesktopMethod(method: string): method is DesktopMethod {
  return Object.hasOwn(desktopApi, method);
}

export function answerDesktopCall<M extends DesktopMethod>(
  method: M,
  input: unknown,
  window: BrowserWindow | undefined,
): Promise<Output<M>> {
  if (!window) throw new Error('The window has closed.');
  return handlers[method](parseInput(method, input), window);
}
