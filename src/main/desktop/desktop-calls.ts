import { basename } from 'node:path';
import { type BrowserWindow, clipboard, dialog, shell } from 'electron';
import writeFileAtomic from 'write-file-atomic';
import { desktopApi } from '../../shared/api/desktop.ts';
import { type Output, type ParsedInput, parseInput } from '../../shared/api/index.ts';

type DesktopMethod = keyof typeof desktopApi;
type Handlers = { [M in DesktopMethod]: (input: ParsedInput<M>, window: BrowserWindow) => Promise<Output<M>> };

const handlers: Handlers = {
  async 'desktop.pickFolder'({ start }, window) {
    const { filePaths } = await dialog.showOpenDialog(window, {
      defaultPath: start,
      properties: ['openDirectory', 'createDirectory'],
    });
    return filePaths[0] ?? null;
  },
  'desktop.openLink': ({ url }) => shell.openExternal(new URL(url).href),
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
