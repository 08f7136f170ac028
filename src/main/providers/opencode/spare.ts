import { readText } from '../../machines/machine.ts';
import { lineage, pathStyle } from '../../machines/paths/folders.ts';
import { underHome } from '../../machines/paths/home.ts';
import type { SparePlace } from '../provider.ts';
import { configFolder } from './cli.ts';
import { CONFIG_FILES } from './project-limits.ts';

const CODE_FOLDERS = ['plugin', 'plugins', 'tool', 'tools'];
const NAMES_PLUGINS = /"plugins?"\s*:(?!\s*\[\s*\])/;
const INCLUDED_FILE = /\{file:([^}]+)\}/g;

/**
 * OpenCode serves any folder, and reads its config when a run names it. Only the user's own is read once for all.
 * Plugins and custom tools would load at the start, or find themselves in the wrong folder, so with any there is no spare.
 */
export async function fingerprint({ cli, cwd, options, trusted }: SparePlace): Promise<object | null> {
  const { env, home, machine } = cli;
  const { files, neutralFolder, platform } = machine;
  const { dirname, isAbsolute, join, resolve } = pathStyle(home);
  const named = [env.OPENCODE_CONFIG, env.OPENCODE_CONFIG_DIR, env.OPENCODE_DB, env.OPENCODE_MODELS_PATH];
  if (named.some((path) => path && !isAbsolute(path))) return null;

  const managed = { darwin: '/Library/Application Support', win32: env.ProgramData ?? 'C:\\ProgramData' };
  const system = join(platform === 'darwin' || platform === 'win32' ? managed[platform] : '/etc', 'opencode');
  // Outside a repository, it looks for a project in every folder above.
  const around = trusted ? [...new Set([...lineage(cwd), ...lineage(neutralFolder)])] : [];
  const own = [configFolder(cli), ...[home, ...around].map((each) => join(each, '.opencode'))];
  if (env.OPENCODE_CONFIG_DIR) own.push(env.OPENCODE_CONFIG_DIR);
  const configs = [
    ...[...own, ...around, system].flatMap((folder) => CONFIG_FILES.map((name) => join(folder, name))),
    join(configFolder(cli), 'config.json'),
    ...(env.OPENCODE_CONFIG ? [env.OPENCODE_CONFIG] : []),
  ];
  const [texts, code] = await Promise.all([
    Promise.all(configs.map(async (path) => ({ path, text: (await readText(files, path)) ?? '' }))),
    Promise.all(own.flatMap((folder) => CODE_FOLDERS.map((name) => files.glob(join(folder, name), '*')))),
  ]);
  const inherited = { path: join(cwd, 'variable'), text: env.OPENCODE_CONFIG_CONTENT ?? '' };
  const sources = [...texts, inherited];
  if (code.flat().length > 0 || sources.some(({ text }) => NAMES_PLUGINS.test(text))) return null;

  const included = sources.flatMap(({ path, text }) =>
    [...text.matchAll(INCLUDED_FILE)].map(([, name = '']) => resolve(dirname(path), underHome(name, home))),
  );
  const signIn = join(env.XDG_DATA_HOME || join(home, '.local', 'share'), 'opencode', 'auth.json');
  const stamps = await Promise.all([signIn, ...included].map((path) => files.stampOf(path)));
  return { cwd, trusted, access: options.access, agent: options.agent, texts, stamps };
}
