import { readText } from '../../machines/machine.ts';
import { lineage, pathStyle } from '../../machines/paths/folders.ts';
import type { SparePlace } from '../provider.ts';
import { configFolder } from './cli.ts';
import { CONFIG_FILES } from './project-limits.ts';

const CODE_FOLDERS = ['plugin', 'plugins', 'tool', 'tools'];
const NAMES_PLUGINS = /"plugins?"\s*:(?!\s*\[\s*\])/;

type Place = Pick<SparePlace, 'cli' | 'cwd' | 'trusted'>;

/** All the config that a process would read. `null` if it may load a plugin or a custom tool. */
export async function readPlainConfig({ cli, cwd, trusted }: Place): Promise<{ path: string; text: string }[] | null> {
  const { env, home, machine } = cli;
  const { files, neutralFolder, platform } = machine;
  const { isAbsolute, join } = pathStyle(home);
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
  return code.flat().length > 0 || sources.some(({ text }) => NAMES_PLUGINS.test(text)) ? null : sources;
}
