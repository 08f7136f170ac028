import { createReadStream, mkdirSync, type Stats } from 'node:fs';
import { cp, glob, lstat, lutimes, mkdir, readdir, readlink, rm, stat, symlink, writeFile } from 'node:fs/promises';
import { uptime } from 'node:os';
import { delimiter, dirname, isAbsolute, join } from 'node:path';
import { createInterface } from 'node:readline';
import { buffer } from 'node:stream/consumers';
import { localDisk } from './local-disk.ts';
import type { FileEntry, Files, Machine, MachineScope } from './machine.ts';
import { isInside } from './paths/folders.ts';
import { homeOf } from './paths/home.ts';
import { realPath } from './paths/real-paths.ts';
import type { Environment } from './process/cli.ts';
import { findExecutable } from './process/lookup.ts';
import type { ProcessScope } from './process/scope.ts';
import type { Supervisor } from './process/supervisor.ts';

export const localFiles: Files = {
  realPath: async (path) => realPath(path),
  async kindOf(path) {
    const entry = await stat(path).catch(() => null);
    return entry && kindOf(entry);
  },
  async read(path, maxBytes, from = 0) {
    const kind = await localFiles.kindOf(path);
    if (kind !== 'file') return kind && undefined;
    return buffer(createReadStream(path, { start: from, end: from + maxBytes - 1 })).catch(() => undefined);
  },
  async firstLineWith(path, text) {
    const input = createReadStream(path);
    try {
      for await (const line of createInterface({ input })) if (line.includes(text)) return line;
      return null;
    } catch {
      return null;
    } finally {
      input.destroy();
    }
  },
  async glob(folder, pattern) {
    const names = await Array.fromAsync(glob(pattern, { cwd: folder }));
    return names.map((name) => join(folder, name)).sort();
  },
  async stampOf(path) {
    const entry = await stat(path).catch(() => null);
    return `${entry?.ino} ${entry?.ctimeMs}`;
  },
  entriesAt: (paths) => Promise.all(paths.map((path) => lstat(path).then(toEntry, () => null))),
  async sizeOf(folder) {
    const entries = await readdir(folder, { withFileTypes: true }).catch(() => []);
    const stats = await Promise.all(entries.map(({ name }) => lstat(join(folder, name)).catch(() => null)));
    let bytes = stats.reduce((sum, each) => sum + (each ? each.blocks * 512 || each.size : 0), 0);
    // One folder at a time, so that other work on files need not wait behind all of node_modules.
    for (const entry of entries) if (entry.isDirectory()) bytes += await localFiles.sizeOf(join(folder, entry.name));
    return bytes;
  },
  makeFolder: async (path) => void (await mkdir(path, { recursive: true, mode: 0o700 })),
  remove: (path) => rm(path, { recursive: true, force: true, maxRetries: 3 }),
  copy: (from, to) => cp(from, to, { recursive: true }),
  readLink: (path) => readlink(path).catch(() => null),
  makeLink: (target, path) => symlink(target, path, isAbsolute(target) ? 'junction' : undefined),
  setModified: async (paths, at) => void (await Promise.all(paths.map((path) => lutimes(path, at / 1000, at / 1000)))),
};

function kindOf(stats: Stats): FileEntry['kind'] {
  return stats.isFile() ? 'file' : stats.isDirectory() ? 'folder' : 'other';
}

function toEntry(stats: Stats): FileEntry {
  const { size, mode, ino, mtimeMs, ctimeMs } = stats;
  return {
    kind: kindOf(stats),
    size,
    isReadOnly: (mode & 0o200) === 0,
    changedAt: ctimeMs,
    stamp: `${size} ${ino} ${mtimeMs} ${ctimeMs}`,
  };
}

export interface LocalParts {
  env: Environment;
  supervisor: Supervisor;
  dataFolder: string;
  scratchFolder: string;
}

/** Agents write in projects, so a folder there, such as `.venv/bin`, is searched only after all others. */
function withProjectsLast(env: Environment, projects: string[]): Environment {
  if (env.PATH === undefined) return env;
  const isInProject = (entry: string): boolean => {
    const real = realPath(entry) ?? entry;
    return !isAbsolute(entry) || projects.some((folder) => isInside(entry, folder) || isInside(real, folder));
  };
  const { first = [], last = [] } = Object.groupBy(env.PATH.split(delimiter), (it) =>
    isInProject(it) ? 'last' : 'first',
  );
  return { ...env, PATH: [...first, ...last].join(delimiter) };
}

export function localMachine(
  { env, supervisor, dataFolder, scratchFolder }: LocalParts,
  projectFolders: () => string[] = () => [],
): Machine {
  const neutralFolder = join(scratchFolder, 'probe');
  mkdirSync(neutralFolder, { recursive: true });
  let opened = 0;
  return {
    platform: process.platform,
    env,
    home: homeOf(env),
    privateFolder: dataFolder,
    keptFolder: dataFolder,
    neutralFolder,
    files: localFiles,
    disk: localDisk,
    findExecutable(command, variables) {
      const projects = projectFolders().filter((folder) => !isInside(homeOf(env), folder));
      return findExecutable(command, withProjectsLast(variables, projects));
    },
    async isRunning(pid, since) {
      try {
        return since > Date.now() - uptime() * 1000 && process.kill(pid, 0);
      } catch {
        return false;
      }
    },
    openScope: (runId, purpose = 'run') =>
      localScope(supervisor.openScope(runId), join(scratchFolder, runId ? `${purpose}-${runId}` : `scope-${++opened}`)),
  };
}

function localScope(scope: ProcessScope, folder: string): MachineScope {
  return {
    spawn: (launch) => scope.spawn(launch),
    exec: (launch) => scope.exec(launch),
    takeStock: () => scope.takeStock(),
    hasStrays: () => scope.hasStrays(),
    assignTo(runId) {
      scope.runId = runId;
    },
    async kill() {
      await scope.kill();
      await rm(folder, { recursive: true, force: true, maxRetries: 3 });
    },
    async writeScratchFile(name, content) {
      const path = join(folder, name);
      await mkdir(dirname(path), { recursive: true, mode: 0o700 });
      await writeFile(path, content, { mode: content.startsWith('#!') ? 0o700 : 0o600 });
      return path;
    },
    forTerminal: async (launch) => launch,
    lost: new Promise(() => {}),
  };
}
