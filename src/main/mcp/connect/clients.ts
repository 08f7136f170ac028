import type { ClientId } from '../../../shared/api/connect.ts';
import { leadingVariable, ofAllAgents } from '../../machines/paths/agent-files.ts';
import { MARKER_VARIABLE } from '../../machines/process/environment.ts';
import type { Format, Table } from '../../storage/config-formats/format.ts';
import { jsonFormat } from '../../storage/config-formats/json-format.ts';
import { tomlFormat } from '../../storage/config-formats/toml-format.ts';
import type { UserFolders } from './user-folders.ts';

/** An MCP client, and how it is told about a server. */
export interface Client {
  label: string;
  /** Matches the `clientInfo.name` that it sends. */
  mcpName: RegExp;
  /** Its command, as a sign that it is installed. */
  executable?: string;
  /** `files` are those that it reads, the preferred one first. `sign` exists once it has been used. */
  locate(folders: UserFolders): { files: [string, ...string[]]; sign: string };
  format: Format;
  section: string;
  /** The value of the entry's `type`, where it has one. */
  type?: string;
  /** Whether `command` holds the arguments too. */
  commandIsList?: boolean;
  envKey: string;
  /** Written where missing; a value that the user chose stays. */
  defaults?: Table;
  /** For a client that hides its environment from servers: the names to list in `env_vars`. */
  forwarded?(platform: NodeJS.Platform): string[];
  /** How to make it load the change. */
  reload: string;
}

/** Belay's tools wait 45 s unless the caller asks for longer, and a turn may last an hour. */
const LONG_WAIT_SEC = 3_600;

/** The marker tells the host which of its runs is calling, if one is. */
const BELAY_VARIABLES = [MARKER_VARIABLE, 'BELAY_MAX_RUNS'];
/** The runs that a bridge starts need these to find their sign-ins. */
const AGENT_HOMES = new Set([
  ...ofAllAgents('signIns')
    .flatMap((path) => leadingVariable(path) ?? [])
    .filter((name) => !name.startsWith('XDG_')),
  'XDG_CONFIG_HOME',
  'XDG_DATA_HOME',
]);
/** A host that a bridge starts needs these to open a window. */
const LINUX_DESKTOP = [
  'DISPLAY',
  'WAYLAND_DISPLAY',
  'XAUTHORITY',
  'XDG_RUNTIME_DIR',
  'XDG_CURRENT_DESKTOP',
  'XDG_SESSION_TYPE',
  'DBUS_SESSION_BUS_ADDRESS',
];

const USUAL = { format: jsonFormat, section: 'mcpServers', envKey: 'env' };

/** The first folder that has the file, else the first that exists, else the usual one. */
function fileIn(folders: UserFolders, name: string, usual: string, newer: string[] = []): ReturnType<Client['locate']> {
  const candidates = [...newer, usual];
  const folder =
    candidates.find((each) => folders.exists(folders.join(each, name))) ?? candidates.find(folders.exists) ?? usual;
  return { files: [folders.join(folder, name)], sign: folder };
}

export const CLIENTS: Record<ClientId, Client> = {
  'claude-code': {
    ...USUAL,
    label: 'Claude Code',
    mcpName: /^claude-code/i,
    executable: 'claude',
    locate({ env, home, join, exists }) {
      const folder = env.CLAUDE_CONFIG_DIR || join(home, '.claude');
      // Early installations have this file, which then replaces the usual one.
      const early = join(folder, '.config.json');
      return { files: [exists(early) ? early : join(env.CLAUDE_CONFIG_DIR || home, '.claude.json')], sign: folder };
    },
    type: 'stdio',
    defaults: { alwaysLoad: true },
    reload: 'Start a new Claude Code session',
  },
  'claude-desktop': {
    ...USUAL,
    label: 'Claude Desktop',
    mcpName: /^claude-ai/i,
    locate(folders) {
      const { env, home, join, appConfig, platform } = folders;
      // The MSIX package has a private copy of %APPDATA%.
      const local = env.LOCALAPPDATA || join(home, 'AppData', 'Local');
      const packaged = join(local, 'Packages', 'Claude_pzs8sxrjxfjjc', 'LocalCache', 'Roaming', 'Claude');
      const newer = platform === 'win32' ? [packaged] : [];
      return fileIn(folders, 'claude_desktop_config.json', join(appConfig, 'Claude'), newer);
    },
    reload: 'Quit Claude Desktop and open it again',
  },
  codex: {
    label: 'Codex',
    mcpName: /^codex/i,
    executable: 'codex',
    locate: (folders) => fileIn(folders, 'config.toml', folders.env.CODEX_HOME || folders.join(folders.home, '.codex')),
    format: tomlFormat,
    section: 'mcp_servers',
    envKey: 'env',
    // Without `required`, Codex starts its first turn after about a second, with or without the server.
    defaults: { required: true, startup_timeout_sec: 60, tool_timeout_sec: LONG_WAIT_SEC },
    forwarded: (platform) => [...(platform === 'linux' ? LINUX_DESKTOP : []), ...AGENT_HOMES, ...BELAY_VARIABLES],
    reload: 'Start a new Codex session',
  },
  cursor: {
    ...USUAL,
    label: 'Cursor',
    mcpName: /^cursor/i,
    executable: 'cursor',
    locate: (folders) => fileIn(folders, 'mcp.json', folders.join(folders.home, '.cursor')),
    type: 'stdio',
    reload: 'Restart Cursor',
  },
  windsurf: {
    ...USUAL,
    label: 'Windsurf',
    mcpName: /^(windsurf|devin)/i,
    executable: 'windsurf',
    locate(folders) {
      const { home, join, platform, appConfig, xdgConfig } = folders;
      // Newer builds are called Devin Desktop.
      const devin = join(platform === 'win32' ? appConfig : xdgConfig, 'devin');
      return fileIn(folders, 'mcp_config.json', join(home, '.codeium', 'windsurf'), [devin]);
    },
    reload: 'Restart Windsurf',
  },
  vscode: {
    ...USUAL,
    label: 'VS Code',
    mcpName: /^visual.studio.code/i,
    executable: 'code',
    locate: (folders) => fileIn(folders, 'mcp.json', folders.join(folders.appConfig, 'Code', 'User')),
    section: 'servers',
    type: 'stdio',
    reload: 'Reload the VS Code window',
  },
  zed: {
    ...USUAL,
    label: 'Zed',
    mcpName: /^zed\b/i,
    executable: 'zed',
    locate(folders) {
      const { home, join, platform, appConfig } = folders;
      const base = platform === 'darwin' ? join(home, '.config') : appConfig;
      return fileIn(folders, 'settings.json', join(base, platform === 'win32' ? 'Zed' : 'zed'));
    },
    section: 'context_servers',
    // Seconds, and the most that Zed accepts.
    defaults: { timeout: 600 },
    reload: 'Start a new thread in Zed',
  },
  opencode: {
    label: 'OpenCode',
    mcpName: /^opencode/i,
    executable: 'opencode',
    locate({ xdgConfig, join, exists }) {
      const folder = join(xdgConfig, 'opencode');
      // It merges all of them.
      const [first = join(folder, 'opencode.json'), ...others] = ['opencode.jsonc', 'opencode.json', 'config.json']
        .map((name) => join(folder, name))
        .filter(exists);
      return { files: [first, ...others], sign: folder };
    },
    format: jsonFormat,
    section: 'mcp',
    type: 'local',
    commandIsList: true,
    envKey: 'environment',
    // Belay's progress messages restart this clock, so it need not cover a whole wait.
    defaults: { enabled: true, timeout: 120_000 },
    reload: 'Restart OpenCode',
  },
  gemini: {
    ...USUAL,
    label: 'Gemini CLI',
    mcpName: /^gemini-cli/i,
    executable: 'gemini',
    locate({ env, home, join }) {
      // The folder is no sign: Antigravity uses it too.
      const file = join(env.GEMINI_CLI_HOME || home, '.gemini', 'settings.json');
      return { files: [file], sign: file };
    },
    defaults: { timeout: LONG_WAIT_SEC * 1000 },
    reload: 'Start a new Gemini CLI session in a folder that it trusts',
  },
  antigravity: {
    ...USUAL,
    label: 'Antigravity',
    mcpName: /^antigravity/i,
    executable: 'agy',
    locate: (folders) => fileIn(folders, 'mcp_config.json', folders.join(folders.home, '.gemini', 'config')),
    defaults: { timeoutSeconds: LONG_WAIT_SEC },
    reload: 'Restart Antigravity',
  },
};
