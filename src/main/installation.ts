import { join } from 'node:path';

/** This file is two folders deep both as source and inside a bundle. */
export const APP_ROOT: string = join(import.meta.dirname, '..', '..');

/** The packaged app's archive, if the path is in one. Only Electron can look inside it. */
export function archiveOf(path: string): string | undefined {
  return /^.*[/\\]app\.asar(?=$|[/\\])/.exec(path)?.[0];
}

/** An entry of the main build, by its name in `electron.vite.config.ts`. */
export function builtScript(name: string): string {
  return join(APP_ROOT, 'out', 'main', `${name}.cjs`);
}

/** A file that another program must read, which in the packaged app lies beside the archive. */
export function unpackedPath(...parts: string[]): string {
  return join(archiveOf(APP_ROOT) ? `${APP_ROOT}.unpacked` : APP_ROOT, ...parts);
}

export function resourcePath(...parts: string[]): string {
  return join(APP_ROOT, 'resources', ...parts);
}

/** What makes `process.execPath` run a script: in the desktop app it is Electron. */
export const RUN_AS_NODE: Record<string, string> = process.versions.electron ? { ELECTRON_RUN_AS_NODE: '1' } : {};
