import { z } from 'zod';
import type { Access } from '../../../shared/access.ts';
import { readText } from '../../machines/machine.ts';
import { pathStyle } from '../../machines/paths/folders.ts';
import type { Cli } from '../../machines/process/cli.ts';
import { isTable } from '../../storage/config-formats/format.ts';
import { type Config, merge, nest, type Settings, tableAt } from './config.ts';
import { codexHome } from './files.ts';

type Keys = [string, ...string[]];

/** Each takes a tool away when it is `false`. */
const TOOL_FEATURES = `apps plugins shell_tool multi_agent multi_agent_v2 image_generation browser_use computer_use
  memories web_search_request web_search_cached`.split(/\s+/);

/** Settings whose values are ordered, the strictest first. */
const STRICTEST_FIRST: [Keys, unknown[]][] = [
  [['web_search'], ['disabled']],
  [['tools', 'view_image'], [false]],
  [['allow_login_shell'], [false]],
  [
    ['shell_environment_policy', 'inherit'],
    ['none', 'core'],
  ],
  [['shell_environment_policy', 'ignore_default_excludes'], [false]],
  ...TOOL_FEATURES.map((name): [Keys, unknown[]] => [['features', name], [false]]),
];

/** Overrides by which no tool acts unasked beyond the level, and an untrusted project's prohibitions still hold. */
export async function toolSettings(cli: Cli, access: Access, { loaded, untrusted }: Settings): Promise<Config> {
  const servers = Object.keys(tableAt(loaded, 'mcp_servers')).map((name): Keys => ['mcp_servers', name]);
  const apps = ['_default', ...Object.keys(tableAt(loaded, 'apps'))].map((name): Keys => ['apps', name]);
  const plugins = Object.keys(tableAt(loaded, 'plugins'));
  const ofPlugins = await Promise.all(
    plugins.map(async (id) => (await pluginServers(cli, id)).map((name): Keys => ['plugins', id, 'mcp_servers', name])),
  );
  // Belay's own server holds each run that it starts to the access of its parent.
  const holders = [...servers.filter(([, name]) => name !== 'belay'), ...apps, ...ofPlugins.flat()];
  // Under full access nobody is asked, and a tool that would ask fails.
  const asks = access.approvals === 'ask' || access.sandbox !== 'danger-full-access';
  const keepsStanding = access.approvals === 'auto' && access.sandbox !== 'read-only';
  // Codex refuses to start with settings for a server that is not defined.
  const limited: Keys[] = [
    ...servers,
    ...[...new Set(['_default', ...Object.keys(tableAt(untrusted, 'apps'))])].map((name): Keys => ['apps', name]),
    ...plugins.map((id): Keys => ['plugins', id]),
    ['shell_environment_policy'],
  ];
  return merge(
    ...(asks ? holders : []).map((keys) => within(keys, askingBeforeWrites(loaded, keys, keepsStanding))),
    ...limited.map((keys) => within(keys, prohibitions(tableAt(untrusted, ...keys), tableAt(loaded, ...keys)))),
    ...STRICTEST_FIRST.map(([keys, order]) => {
      const rank = (config: Config): number => order.indexOf(tableAt(config, ...keys.slice(0, -1))[keys.at(-1) ?? '']);
      const isStricter = rank(untrusted) >= 0 && (rank(loaded) < 0 || rank(untrusted) < rank(loaded));
      return isStricter ? nest(keys, order[rank(untrusted)]) : {};
    }),
  );
}

function within(keys: Keys, table: Config): Config {
  return Object.keys(table).length > 0 ? nest(keys, table) : {};
}

/** Codex's default mode, `auto`, passes a tool that writes if it calls itself harmless. `writes` asks for it. */
function askingBeforeWrites(loaded: Config, keys: Keys, keepsStanding: boolean): Config {
  const tightened = (table: Config): Config =>
    merge(
      ...Object.entries(table).map(([key, value]) => {
        if (isTable(value)) return within([key], tightened(value));
        if (key === 'approvals_reviewer') return { [key]: 'user' };
        const passes = value === 'auto' || (value === 'approve' && !keepsStanding);
        return key.endsWith('approval_mode') && passes ? { [key]: 'writes' } : {};
      }),
    );
  // A connector with no mode of its own takes that of `_default`.
  const inherits = keys[0] === 'apps' && keys[1] !== '_default';
  return tightened({ ...(!inherits && { default_tools_approval_mode: 'auto' }), ...tableAt(loaded, ...keys) });
}

/** What `project` turns off, at any depth, added to what `user` does. */
function prohibitions(project: Config, user: Config): Config {
  return merge(
    ...Object.entries(project).map(([key, value]) => {
      const before = user[key];
      const listed = Array.isArray(before) ? before : null;
      if (isTable(value)) {
        const holdsTools = !['env', 'set', 'http_headers', 'env_http_headers'].includes(key);
        return holdsTools ? within([key], prohibitions(value, tableAt(user, key))) : {};
      }
      if (Array.isArray(value)) {
        if (key === 'disabled_tools' || key === 'exclude') return { [key]: [...(listed ?? []), ...value] };
        if (key === 'enabled_tools') return { [key]: value.filter((name) => listed?.includes(name) ?? true) };
        return key === 'include_only' && !listed?.length ? { [key]: value } : {};
      }
      const forbids = key.endsWith('enabled') ? value === false : key.endsWith('approval_mode') && value === 'prompt';
      return forbids ? { [key]: value } : {};
    }),
  );
}

const Table = z.record(z.string(), z.unknown());

/** Read from its files, since Codex lists a plugin's servers only by starting every server. `id` is `name@market`. */
async function pluginServers(cli: Cli, id: string): Promise<string[]> {
  const { files } = cli.machine;
  const { join, dirname, resolve } = pathStyle(cli.home);
  const readJson = async (path: string): Promise<Config> => {
    const text = await readText(files, path);
    try {
      return Table.parse(JSON.parse(text ?? ''));
    } catch {
      // Codex starts no server from such a file either.
      return {};
    }
  };
  const versions = join(codexHome(cli), 'plugins', 'cache', ...id.split('@').reverse());
  const patterns = ['*/.codex-plugin/plugin.json', '*/.claude-plugin/plugin.json', '*/plugin.json'];
  const manifests = (await Promise.all(patterns.map((pattern) => files.glob(versions, pattern)))).flat();
  const names = manifests.map(async (path) => {
    const root = dirname(path).endsWith('-plugin') ? dirname(dirname(path)) : dirname(path);
    const { mcpServers } = await readJson(path);
    const places = typeof mcpServers === 'string' ? [mcpServers] : ['.mcp.json', 'mcp.json'];
    const lists = await Promise.all(places.map((place) => readJson(resolve(root, place))));
    return [...lists, { mcpServers }].flatMap((list) =>
      Object.entries(isTable(list.mcpServers) ? list.mcpServers : list).flatMap(([name, server]) =>
        isTable(server) ? name : [],
      ),
    );
  });
  return (await Promise.all(names)).flat();
}
