import { pathStyle } from '../../machines/paths/folders.ts';
import { underHome } from '../../machines/paths/home.ts';
import type { SparePlace } from '../provider.ts';
import { readPlainConfig } from './config-sources.ts';

const INCLUDED_FILE = /\{file:([^}]+)\}/g;

/**
 * OpenCode serves any folder, and reads its config when a run names it. Only the user's own is read once for all.
 * Plugins and custom tools would load at the start, or find themselves in the wrong folder, so with any there is no spare.
 */
export async function fingerprint({ cli, cwd, options, trusted }: SparePlace): Promise<object | null> {
  const sources = await readPlainConfig({ cli, cwd, trusted });
  if (!sources) return null;
  const { env, home, machine } = cli;
  const { dirname, join, resolve } = pathStyle(home);
  const included = sources.flatMap(({ path, text }) =>
    [...text.matchAll(INCLUDED_FILE)].map(([, name = '']) => resolve(dirname(path), underHome(name, home))),
  );
  const signIn = join(env.XDG_DATA_HOME || join(home, '.local', 'share'), 'opencode', 'auth.json');
  const stamps = await Promise.all([signIn, ...included].map((path) => machine.files.stampOf(path)));
  return { cwd, trusted, access: options.access, agent: options.agent, sources, stamps };
}
