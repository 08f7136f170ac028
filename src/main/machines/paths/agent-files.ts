import type { Environment } from '../process/environment.ts';

/** Where an agent CLI keeps what no agent may change or read. */
interface AgentFiles {
  /** Its settings, by the lower-case names that they have in a project or in the home folder. */
  names: string[];
  /** Its settings elsewhere. Each path starts with a `$VARIABLE`, and counts only where that is set. */
  movedSettings?: string[];
  /** Each path starts with `~` or a `$VARIABLE`. */
  signIns?: string[];
  /** Its folder in each of the XDG folders. */
  xdgFolder?: string;
  /** Its folders in `/etc`, `/Library/Application Support`, `ProgramData` and `Program Files`. */
  systemFolders?: string[];
}

/**
 * By provider id. This is not in the providers' own folders, because every run is kept from all of these files,
 * whichever CLI it uses, and some of the CLIs have no folder: they are in the catalogue of ACP agents.
 */
export const AGENT_FILES: Readonly<Record<string, AgentFiles>> = {
  codex: {
    names: ['.codex'],
    movedSettings: ['$CODEX_HOME'],
    signIns: ['~/.codex/auth.json', '$CODEX_HOME/auth.json'],
    systemFolders: ['codex'],
  },
  claude: {
    names: ['.claude', '.claude.json', '.mcp.json'],
    movedSettings: ['$CLAUDE_CONFIG_DIR'],
    signIns: [
      ...['~/.claude.json', '~/.claude/.credentials.json'],
      ...['$CLAUDE_CONFIG_DIR/.claude.json', '$CLAUDE_CONFIG_DIR/.credentials.json'],
    ],
    systemFolders: ['claude-code', 'ClaudeCode'],
  },
  antigravity: { names: ['.antigravity', '.agents', '.agent'] },
  gemini: {
    names: ['.gemini'],
    movedSettings: [
      '$GEMINI_CLI_HOME/.gemini',
      '$GEMINI_CLI_SYSTEM_SETTINGS_PATH',
      '$GEMINI_CLI_SYSTEM_DEFAULTS_PATH',
      '$GEMINI_CLI_TRUSTED_FOLDERS_PATH',
    ],
    signIns: [
      ...['~/.gemini/oauth_creds.json', '~/.gemini/.env'],
      ...['$GEMINI_CLI_HOME/.gemini/oauth_creds.json', '$GEMINI_CLI_HOME/.gemini/.env'],
    ],
    systemFolders: ['gemini-cli', 'GeminiCli'],
  },
  opencode: {
    names: ['.opencode', 'opencode.json', 'opencode.jsonc'],
    movedSettings: ['$OPENCODE_CONFIG', '$OPENCODE_CONFIG_DIR'],
    signIns: ['~/.local/share/opencode/auth.json', '$XDG_DATA_HOME/opencode/auth.json'],
    xdgFolder: 'opencode',
    systemFolders: ['opencode'],
  },
  qwen: { names: ['.qwen'], movedSettings: ['$QWEN_HOME'], signIns: ['~/.qwen/oauth_creds.json', '~/.qwen/.env'] },
  copilot: {
    names: ['.copilot'],
    movedSettings: ['$COPILOT_HOME'],
    signIns: ['~/.copilot/config.json', '$COPILOT_HOME/config.json'],
  },
  kilo: {
    names: ['.kilo', '.kilocode', 'kilo.json', 'kilo.jsonc'],
    movedSettings: ['$KILO_CONFIG', '$KILO_CONFIG_DIR'],
    signIns: ['~/.local/share/kilo/auth.json', '$XDG_DATA_HOME/kilo/auth.json'],
    xdgFolder: 'kilo',
  },
};

/** One field's values, of all the CLIs together. */
export function ofAllAgents(field: keyof AgentFiles): string[] {
  return Object.values(AGENT_FILES).flatMap((files) => files[field] ?? []);
}

/** `CODEX_HOME`, for `$CODEX_HOME/auth.json`. */
export function leadingVariable(path: string): string | undefined {
  return /^\$(\w+)/.exec(path)?.[1];
}

/** Puts in the value of each path's leading `$VARIABLE`, and leaves out a path whose variable is not set. */
export function expandVariables(paths: string[], env: Partial<Environment>): string[] {
  return paths.flatMap((path) => {
    const variable = leadingVariable(path);
    if (!variable) return path;
    const value = env[variable];
    return value ? value + path.slice(`$${variable}`.length) : [];
  });
}
