import type { AcpAgent } from '../../../shared/settings.ts';
import type { Fork } from '../opencode/fork.ts';
import type { Provider } from '../provider.ts';

/** What has been learnt of an ACP agent by running it. */
export interface KnownAgent {
  /** What it calls itself in `initialize`. */
  agentName: string;
  /** Its executables and npm packages, by which it is recognised before it starts. */
  programs: string[];
  /** How it is made to ask before each change: by session options, or by the config that OpenCode gets. */
  asking: { select: [category: 'mode' | 'permissions', value: string][] } | { fork: Fork };
  /** Folders under the home where it keeps notes and plans, which it writes unasked. */
  noteFolders?: string[];
  /** Its token counts are totals since the process started, not those of one prompt. */
  cumulativeUsage?: boolean;
  /** It sends retries and errors as the model's words, behind `Info:` and `Error:`, and ends the turn normally. */
  noticesAsText?: boolean;
}

/** A known agent that is a provider by itself wherever it is installed. Its program is the first of `programs`. */
export interface CatalogueEntry
  extends KnownAgent,
    Pick<Provider, 'id' | 'label' | 'minVersion' | 'passEnv' | 'dropEnv' | 'terminal'> {
  npmPackage: string;
  /** What starts it as an ACP server. */
  args: string[];
  /** Added for a read-only run. They leave it no tool that changes anything, whatever its own rules allow. */
  readOnlyArgs: string[];
  signInHint: string;
  /** What it loads from any project, and can start programs by. An untrusted project that has one is refused. */
  projectConfig: string[];
}

export const CATALOGUE: readonly CatalogueEntry[] = [
  {
    id: 'qwen',
    label: 'Qwen Code',
    agentName: 'qwen-code',
    programs: ['qwen', '@qwen-code/qwen-code'],
    npmPackage: '@qwen-code/qwen-code',
    minVersion: '0.24.4',
    args: ['--acp'],
    readOnlyArgs: [
      ...['--core-tools', 'read_file,grep_search,glob,list_directory'],
      // That list does not bind these, nor the tools that `tool_call` reaches.
      ...['--exclude-tools', 'run_shell_command,write_file,edit,agent,list_agents,skill,tool_search,tool_call'],
      ...['--exclude-tools', 'enter_plan_mode,exit_plan_mode,get_goal,update_goal'],
      ...['--exclude-tools', 'enter_worktree,exit_worktree,record_artifact,report_findings,send_message,task_stop'],
      ...['--allowed-mcp-server-names', 'none'],
    ],
    asking: { select: [['mode', 'default']] },
    passEnv: ['QWEN_*', 'OPENAI_*', 'DASHSCOPE_API_KEY', 'BAILIAN_*'],
    projectConfig: ['.qwen/settings.json', '.qwen/.env', '.mcp.json'],
    noteFolders: ['.qwen/plans', '.qwen/projects', '.qwen/tmp'],
    signInHint: 'Run "qwen" in a terminal and type /auth.',
    terminal: { interactive: { args: [] }, signIn: { args: [], hint: 'Type /auth, sign in, then type /quit.' } },
  },
  {
    id: 'copilot',
    label: 'GitHub Copilot CLI',
    agentName: 'Copilot',
    programs: ['copilot', '@github/copilot'],
    npmPackage: '@github/copilot',
    minVersion: '1.0.89',
    args: ['--acp'],
    readOnlyArgs: ['--available-tools', 'view', 'grep', 'glob', 'rg'],
    asking: {
      select: [
        ['mode', 'https://agentclientprotocol.com/protocol/session-modes#agent'],
        ['permissions', 'off'],
      ],
    },
    // It also takes GH_TOKEN and GITHUB_TOKEN, which are mostly set for other programs.
    passEnv: ['COPILOT_*', 'GH_HOST'],
    // The first also trusts the folder, and each lets calls pass without a person.
    dropEnv: ['COPILOT_ALLOW_ALL', 'COPILOT_ASSISTED_APPROVAL'],
    projectConfig: [
      ...[
        '.mcp.json',
        '.vscode/mcp.json',
        '.github/mcp.json',
        '.github/lsp.json',
        '.github/hooks',
        '.github/extensions',
      ],
      ...['.github/copilot', '.claude'].flatMap((folder) => [
        `${folder}/settings.json`,
        `${folder}/settings.local.json`,
      ]),
    ],
    noteFolders: ['.copilot/session-state'],
    cumulativeUsage: true,
    noticesAsText: true,
    signInHint: 'Run "copilot login" in a terminal.',
    terminal: { interactive: { args: [] }, signIn: { args: ['login'] } },
  },
  {
    id: 'kilo',
    label: 'Kilo',
    agentName: 'Kilo',
    programs: ['kilo', 'kilocode', '@kilocode/cli'],
    npmPackage: '@kilocode/cli',
    minVersion: '7.7.2',
    // ACP is served through its HTTP API, which the user's config may otherwise open to the network.
    args: ['acp', '--hostname', '127.0.0.1', '--no-mdns'],
    // The config that makes it ask also makes it read-only.
    readOnlyArgs: [],
    asking: { fork: { variablePrefix: 'KILO', defaultAgent: 'code', hostedService: 'kilo' } },
    passEnv: ['KILO_*'],
    dropEnv: ['KILO_PID', 'KILO_CLIENT', 'KILO_AUTO_SHARE'],
    projectConfig: ['.kilo', '.kilocode', 'kilo.json', 'kilo.jsonc', '.opencode', 'opencode.json', 'opencode.jsonc'],
    signInHint: 'Run "kilo auth login" in a terminal.',
    terminal: { interactive: { args: [] }, signIn: { args: ['auth', 'login'] }, signOut: { args: ['auth', 'logout'] } },
  },
];

const KNOWN_AGENTS: readonly KnownAgent[] = [
  ...CATALOGUE,
  {
    agentName: 'OpenCode',
    programs: ['opencode', 'opencode-ai'],
    asking: { fork: { variablePrefix: 'OPENCODE', defaultAgent: 'build' } },
  },
  {
    agentName: 'gemini-cli',
    programs: ['gemini', '@google/gemini-cli'],
    asking: { select: [['mode', 'default']] },
    noteFolders: ['.gemini/tmp'],
  },
];

/** Finds `kilo`, `C:\bin\kilo.cmd` and `npx -y @kilocode/cli@latest` alike. */
export function findByCommand({ command, args }: Pick<AcpAgent, 'command' | 'args'>): KnownAgent | undefined {
  const executable = command.replace(/^.*[\\/]/, '').replace(/\.(exe|cmd|bat|ps1)$/i, '');
  const packages = args.slice(0, 3).map((word) => word.replace(/(?<=.)@[^/]*$/, ''));
  const candidates = /^(npx|npm|bunx|bun|pnpx|pnpm|yarn)$/.test(executable) ? packages : [executable];
  return KNOWN_AGENTS.find(({ programs }) => programs.some((program) => candidates.includes(program)));
}

export function findByName(agentName: string | undefined): KnownAgent | undefined {
  return KNOWN_AGENTS.find((known) => known.agentName === agentName);
}
