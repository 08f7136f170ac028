import { existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { cliPath } from './clis.ts';
import { windowsVariables, writeNpmLauncher } from './windows.ts';

export const REPO = join(import.meta.dirname, '..', '..');

// Codex treats the system temporary folder as writable and dislikes a home inside it.
const SCRATCH = existsSync('/var/tmp') ? '/var/tmp' : tmpdir();
const IS_WINDOWS = process.platform === 'win32';

/** `npm test` sets this, since compiling is much of a Node program's start. Benchmarks go without. */
const { NODE_COMPILE_CACHE } = process.env;

export type World = ReturnType<typeof makeWorld>;

/** A scratch machine: a home, a project, and an environment that holds nothing of the real one. */
export function makeWorld({ spares = false } = {}) {
  const root = realpathSync.native(mkdtempSync(join(SCRATCH, IS_WINDOWS ? 'belay tést-' : 'belay-test-')));
  const folder = (...parts: string[]) => {
    mkdirSync(join(root, ...parts), { recursive: true });
    return join(root, ...parts);
  };
  const [home, bin] = [folder('home'), folder('bin')];
  const dataFolder = join(home, '.belay');
  const cleanups: (() => unknown)[] = [];

  const env: Record<string, string> = {
    HOME: home,
    TMPDIR: folder('tmp'),
    PATH: [bin, '/usr/bin', '/bin'].join(delimiter),
    SHELL: '/bin/bash',
    LANG: 'C.UTF-8',
    TERM: 'xterm-256color',
    // Nearly every test ends before it could use a spare process.
    ...(!spares && { BELAY_SPARES: '0' }),
    ...(NODE_COMPILE_CACHE && { NODE_COMPILE_CACHE }),
  };
  if (IS_WINDOWS) {
    delete env.SHELL;
    Object.assign(env, windowsVariables(folder));
  }

  function write(path: string, content: string, mode?: number) {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, content, { mode });
    return path;
  }

  // A script, because Belay does not pass the cache's variable on to an agent.
  const cachedNode = `#!/bin/sh\nNODE_COMPILE_CACHE='${NODE_COMPILE_CACHE}' exec '${process.execPath}' "$@"\n`;
  if (NODE_COMPILE_CACHE && !IS_WINDOWS) write(join(bin, 'node'), cachedNode, 0o755);
  else if (!IS_WINDOWS) symlinkSync(process.execPath, join(bin, 'node'));

  return {
    root,
    home,
    bin,
    dataFolder,
    project: folder('home', 'project'),
    /** A folder that no run is given. */
    outside: folder('outside'),
    /** Fixtures add to this; start the host after them. */
    env,
    folder,
    write,
    writeSettings: (settings: object) => write(join(dataFolder, 'settings.json'), JSON.stringify(settings)),
    /** Puts one of the real CLIs on this world's PATH. */
    installCli(name: string) {
      if (IS_WINDOWS) writeNpmLauncher(join(REPO, 'test', 'clis'), name, bin);
      else symlinkSync(cliPath(name), join(bin, name));
    },
    onDispose: (cleanup: () => unknown) => void cleanups.push(cleanup),
    async dispose() {
      for (const cleanup of cleanups.splice(0).reverse()) await cleanup();
      // Windows cannot delete a database that this process still holds, so there the runner clears up.
      if (!IS_WINDOWS) rmSync(root, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}
