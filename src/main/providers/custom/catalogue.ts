import type { AcpAgent } from '../../../shared/settings.ts';
import type { Fork } from '../opencode/fork.ts';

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

const KNOWN_AGENTS: readonly KnownAgent[] = [
  {
    agentName: 'qwen-code',
    programs: ['qwen', '@qwen-code/qwen-code'],
    asking: { select: [['mode', 'default']] },
    noteFolders: ['.qwen/plans', '.qwen/projects', '.qwen/tmp'],
  },
  {
    agentName: 'Copilot',
    programs: ['copilot', '@github/copilot'],
    asking: {
      select: [
        ['mode', 'https://agentclientprotocol.com/protocol/session-modes#agent'],
        ['permissions', 'off'],
      ],
    },
    noteFolders: ['.copilot/session-state'],
    cumulativeUsage: true,
    noticesAsText: true,
  },
  {
    agentName: 'Kilo',
    programs: ['kilo', 'kilocode', '@kilocode/cli'],
    asking: { fork: { variablePrefix: 'KILO', defaultAgent: 'code' } },
  },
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
