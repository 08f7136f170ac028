import { globSync, readFileSync } from 'node:fs';
import { posix } from 'node:path';
import { expect, test } from 'vitest';

/** A folder imports only from those on earlier lines. `docs/architecture.md` says what each is for. */
const LAYERS: Record<string, string[]> = {
  main: [
    'deadline.ts installation.ts storage',
    'machines',
    'callers',
    'projects',
    'approvals',
    'providers',
    'mcp',
    'runs',
    'history remote terminals',
    'host',
    'desktop',
    'index.ts',
  ],
  renderer: [
    'host',
    'ui',
    'xterm',
    'stores',
    'access connect message-box panes targets',
    'rules terminals',
    'inbox providers scripts',
    'approvals changes transcript',
    'graph new-agent',
    'fork hand-off',
    'agents history',
    'palette settings',
    'phone shell',
    'main.tsx',
  ],
};

/** What each top-level folder may import besides itself. */
const REACH: Record<string, string[]> = {
  shared: [],
  preload: ['shared'],
  renderer: ['shared'],
  main: ['shared', 'client'],
  client: ['shared', 'main'],
  cli: ['shared', 'main', 'client'],
  paperclip: ['shared', 'main', 'client'],
};

function layerOf(top: string, folder: string): number {
  return LAYERS[top]?.findIndex((layer) => layer.split(' ').includes(folder)) ?? -1;
}

/** Why `file` may not import `specifier`, if it may not. */
function objection(file: string, specifier: string): string | undefined {
  const [, top = '', folder = ''] = file.split('/');
  if (specifier === 'electron' && top !== 'preload' && folder !== 'desktop')
    return 'only the desktop shell has Electron';
  if (specifier.startsWith('node:') && (top === 'renderer' || top === 'shared')) return 'the page has no Node';
  if (!specifier.startsWith('.') || !/\.tsx?$/.test(specifier)) return undefined;
  const [root, theirTop = '', theirFolder = ''] = posix.join(posix.dirname(file), specifier).split('/');
  if (root !== 'src') return 'it is outside src';
  if (theirTop !== top) {
    if (theirFolder === 'desktop') return 'only the app has the desktop shell';
    if (top === 'main' && theirTop === 'client' && layerOf('main', folder) < layerOf('main', 'host'))
      return 'the client side is above the services';
    if (top === 'client' && theirTop === 'main' && layerOf('main', theirFolder) > layerOf('main', 'machines'))
      return 'a client reaches the services only through the socket';
    return REACH[top]?.includes(theirTop) ? undefined : `${top} does not import ${theirTop}`;
  }
  if (!LAYERS[top] || folder === theirFolder) return undefined;
  const [ours, theirs] = [layerOf(top, folder), layerOf(top, theirFolder)];
  if (theirs < 0 || ours < 0) return 'a folder is missing from LAYERS';
  return theirs < ours ? undefined : `${theirFolder} is not below ${folder}`;
}

test('imports run one way', () => {
  const files = globSync('src/**/*.{ts,tsx}', { exclude: ['**/*.test.*'] }).map((file) => file.replaceAll('\\', '/'));
  const imports = files.flatMap((file) =>
    [...readFileSync(file, 'utf8').matchAll(/\b(?:from |import\(|import )'([^']+)'/g)].map(([, specifier = '']) => ({
      file,
      specifier,
      objection: objection(file, specifier),
    })),
  );
  expect(imports.length).toBeGreaterThan(files.length);
  expect(imports.filter((each) => each.objection)).toEqual([]);
});

test.each([
  ['src/main/storage/database.ts', '../runs/service.ts'],
  ['src/main/approvals/inbox.ts', '../runs/service.ts'],
  ['src/main/new-folder/index.ts', '../storage/database.ts'],
  ['src/main/host/host.ts', 'electron'],
  ['src/cli/program.ts', '../main/desktop/shell.ts'],
  ['src/renderer/stores/runs.ts', '../agents/run-list.tsx'],
  ['src/renderer/stores/runs.ts', '../../main/storage/run-store.ts'],
  ['src/client/launch.ts', '../main/runs/service.ts'],
  ['src/main/runs/service.ts', '../../client/launch.ts'],
  ['src/shared/run.ts', 'node:fs'],
  ['src/main/host/host.ts', '../../../test/support/world.ts'],
])('%s may not import %s', (file, specifier) => {
  expect(objection(file, specifier)).toBeDefined();
});

/** The files and packages that load with `file`. */
function loadedWith(file: string, loaded = new Set<string>()): Set<string> {
  if (loaded.has(file)) return loaded;
  loaded.add(file);
  const source = file.endsWith('.ts') ? readFileSync(file, 'utf8') : '';
  for (const [, specifier = ''] of source.matchAll(/^import (?!type )[^']*'([^']+)'/gm))
    loadedWith(specifier.startsWith('.') ? posix.join(posix.dirname(file), specifier) : specifier, loaded);
  return loaded;
}

test('the bridge, "belay send" and "belay wait" load no schema', () => {
  const entries = ['src/cli/belay.ts', 'src/cli/program.ts', 'src/cli/commands/index.ts'];
  expect(entries.map((entry) => loadedWith(entry).has('zod'))).toEqual([false, false, true]);
});
