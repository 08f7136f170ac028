import { pathStyle } from '../../machines/paths/folders.ts';
import type { Provider } from '../provider.ts';
import { STREAM_JSON } from './connection.ts';
import { configFolder, readJson, stateFile } from './files.ts';
import { prepareLaunch } from './launch.ts';
import { Fields } from './settings-files.ts';

const OWN_FILES = [
  ...['settings.json', '.credentials.json', 'CLAUDE.md', 'plugins/installed_plugins.json'],
  ...['agents', 'commands', 'skills', 'rules'],
];
const MANAGED_FOLDERS: Partial<Record<NodeJS.Platform, string>> = {
  darwin: '/Library/Application Support/ClaudeCode',
  win32: 'C:\\Program Files\\ClaudeCode',
};
const MANAGED_FILES = ['managed-settings.json', 'managed-settings.d', 'managed-mcp.json'];

/** The CLI starts no hook or MCP server and reads no project until it is claimed. Its level is among its arguments. */
export const spare: Provider['spare'] = {
  async fingerprint({ cli, cwd, options, isNew }) {
    const { access, plan, model, effort, agent, addDirs } = options;
    // It takes a conversation and an agent only when it starts, and the agent may be the project's.
    if (!isNew || agent) return null;
    const { files, platform } = cli.machine;
    const { join } = pathStyle(cli.home);
    const paths = [
      ...OWN_FILES.map((name) => join(configFolder(cli), name)),
      ...MANAGED_FILES.map((name) => join(MANAGED_FOLDERS[platform] ?? '/etc/claude-code', name)),
    ];
    const [stamps, state] = await Promise.all([
      Promise.all(paths.map((path) => files.stampOf(path))),
      readJson(files, stateFile(cli)),
    ]);
    // Each start rewrites this file, so its stamp says nothing. It names the account of a sign-in in the keychain too.
    const { oauthAccount, primaryApiKey, mcpServers } = Fields.parse(state);
    return { cwd, access, plan, model, effort, addDirs, stamps, oauthAccount, primaryApiKey, mcpServers };
  },
  async prepare(context) {
    const { args, env } = await prepareLaunch(context);
    return { args: [...STREAM_JSON, ...args], env };
  },
};
