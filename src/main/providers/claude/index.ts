import type { Provider } from '../provider.ts';
import { listAgents, listCommands, probe } from './account.ts';
import { hiddenFiles, userRules } from './own-rules.ts';
import { refuseAccess } from './sandbox.ts';
import { proveAlone } from './sandbox-proof.ts';
import { openSession } from './session.ts';
import { spare } from './spare.ts';

/** What Claude Code sets for its own children, and switches that take away its tools or its history. */
const INHERITED = [
  ...['ENTRYPOINT', 'SESSION_ID', 'CHILD_SESSION', 'CHILD_NOTES_DIR', 'SESSION_ATTENDED', 'LAUNCHED_BY_SESSION_IDS'],
  ...['MESSAGING_SOCKET', 'MESSAGING_TOKEN', 'EXECPATH', 'STARTER_READS_FOLDER_SETTINGS', 'PERSONS_COREDUMP_FILTER'],
  ...['SIMPLE', 'SKIP_PROMPT_HISTORY'],
].map((name) => `CLAUDE_CODE_${name}`);

export const claude: Provider = {
  id: 'claude',
  label: 'Claude Code',
  command: 'claude',
  minVersion: '2.1.287',
  installHint: 'Install it with "npm install -g @anthropic-ai/claude-code", or upgrade it with "claude update".',
  notice:
    'Belay starts your own Claude Code with your own sign-in. On a subscription, Anthropic may count such runs against a separate monthly credit.',
  passEnv: [
    ...['ANTHROPIC_*', 'CLAUDE_*', 'API_TIMEOUT_MS', 'MAX_THINKING_TOKENS'],
    ...['MCP_TIMEOUT', 'MCP_TOOL_TIMEOUT', 'MAX_MCP_OUTPUT_TOKENS', 'BASH_DEFAULT_TIMEOUT_MS', 'BASH_MAX_TIMEOUT_MS'],
    ...['DISABLE_TELEMETRY', 'DISABLE_ERROR_REPORTING', 'DISABLE_AUTOUPDATER', 'DISABLE_PROMPT_CACHING'],
    ...['AWS_REGION', 'AWS_PROFILE', 'AWS_BEARER_TOKEN_BEDROCK', 'CLOUD_ML_REGION', 'VERTEX_REGION_*'],
  ],
  dropEnv: ['CLAUDECODE', 'AI_AGENT', 'CLAUDE_PID', 'CLAUDE_EFFORT', 'CLAUDE_PROJECT_DIR', ...INHERITED],
  capabilities: {
    options: ['model', 'effort', 'plan', 'addDirs', 'slashCommands'],
    attachments: ['image', 'pdf'],
    features: ['steer', 'background', 'context', 'compact', 'commands', 'fork'],
    planning: 'asks',
  },
  refuseAccess,
  sandbox: { prove: proveAlone },
  probe,
  listAgents,
  listCommands,
  hiddenFiles,
  userRules,
  open: openSession,
  spare,
  terminal: {
    interactive: { args: [] },
    signIn: { args: ['auth', 'login'] },
    signOut: { args: ['auth', 'logout'] },
    resume: (conversationId) => ({ args: ['--resume', conversationId] }),
  },
};
