import { existsSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { APP_ROOT, archiveOf, RUN_AS_NODE } from '../../installation.ts';
import type { Environment } from './environment.ts';

/** The host needs `node:sqlite` as Node 24 has it. The rest of the command line runs on Node 20. */
export const CAN_HOST: boolean = Number.parseInt(process.versions.node, 10) >= 24;

const TO_INSTALL = `To install it, run: node "${join(APP_ROOT, 'scripts', 'install-runtimes.mjs')}"`;
export const NO_ELECTRON: string = `Electron is not installed, so there is no window. ${TO_INSTALL}`;

function packageFolder(name: string): string | null {
  // A package in some folder above the packaged app is not ours, and could not read the archive.
  if (archiveOf(APP_ROOT)) return null;
  const folders = createRequire(join(APP_ROOT, 'package.json')).resolve.paths(name) ?? [];
  const manifest = folders.map((folder) => join(folder, name, 'package.json')).find((path) => existsSync(path));
  return manifest ? dirname(manifest) : null;
}

/** Found by its files: requiring the `electron` package would start a download. */
export function findElectron(env: NodeJS.ProcessEnv): string | null {
  if (process.versions.electron) return process.execPath;
  const folder = packageFolder('electron');
  if (!folder) return null;
  const pointer = join(folder, 'path.txt');
  const name = existsSync(pointer) ? readFileSync(pointer, 'utf8').trim() : 'electron';
  const path = join(env.ELECTRON_OVERRIDE_DIST_PATH ?? join(folder, 'dist'), name);
  return existsSync(path) ? path : null;
}

/** A runtime that can run the host as a script. Plain Node comes first: it starts four times faster than Electron. */
export function findHostRuntime(env: NodeJS.ProcessEnv): { file: string; env: Environment } {
  if (CAN_HOST && !process.versions.electron) return { file: process.execPath, env: {} };
  const folder = packageFolder('node');
  const bundled = folder && join(folder, 'bin', process.platform === 'win32' ? 'node.exe' : 'node');
  if (bundled && existsSync(bundled)) return { file: bundled, env: {} };
  if (CAN_HOST) return { file: process.execPath, env: RUN_AS_NODE };
  const electron = findElectron(env);
  if (electron) return { file: electron, env: { ELECTRON_RUN_AS_NODE: '1' } };
  throw new Error(`Belay's host needs Node 24, and this is ${process.versions.node}. ${TO_INSTALL}`);
}
