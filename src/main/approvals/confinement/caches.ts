import { readdir, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import type { Machine } from '../../machines/machine.ts';
import { pathStyle } from '../../machines/paths/folders.ts';
import type { Environment } from '../../machines/process/environment.ts';

// The user's own caches stay read-only, since programs outside the sandbox run what they hold.

const KEPT_MS = 14 * 24 * 60 * 60_000;
const LAST_USE = 'last-use';

/** Not `XDG_CACHE_HOME`, under which tools also look for what they have installed, such as Playwright's browsers. */
const CACHE_VARIABLES = {
  npm_config_cache: 'npm',
  npm_config_devdir: 'node-gyp',
  YARN_CACHE_FOLDER: 'yarn',
  BUN_INSTALL_CACHE_DIR: 'bun',
  PIP_CACHE_DIR: 'pip',
  UV_CACHE_DIR: 'uv',
  POETRY_CACHE_DIR: 'poetry',
  GOCACHE: 'go',
  GOLANGCI_LINT_CACHE: 'golangci-lint',
  CCACHE_DIR: 'ccache',
  COMPOSER_CACHE_DIR: 'composer',
  CLANG_MODULE_CACHE_PATH: 'clang',
  ZIG_GLOBAL_CACHE_DIR: 'zig',
};

export function cacheVariables(folder: string): Environment {
  const places = Object.entries(CACHE_VARIABLES).map(([name, tool]) => [name, pathStyle(folder).join(folder, tool)]);
  // npm's check for updates would ask for a host at every `npm test`.
  return { ...Object.fromEntries(places), npm_config_update_notifier: 'false' };
}

/** The real path of a folder that a project's confined commands share. */
export async function openCache({ files, privateFolder }: Machine, name: string): Promise<string> {
  const { join } = pathStyle(privateFolder);
  const holder = join(privateFolder, 'caches', name);
  const folder = join(holder, 'files');
  await files.remove(join(holder, LAST_USE));
  await Promise.all([files.makeFolder(folder), files.makeFolder(join(holder, LAST_USE))]);
  return (await files.realPath(folder)) ?? folder;
}

export async function removeUnusedCaches(dataFolder: string): Promise<void> {
  const parent = join(dataFolder, 'caches');
  for (const name of await readdir(parent).catch(() => [])) {
    const { mtimeMs } = await stat(join(parent, name));
    if (Date.now() - mtimeMs > KEPT_MS) await rm(join(parent, name), { recursive: true, force: true });
  }
}
