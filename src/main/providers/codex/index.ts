import type { Provider } from '../provider.ts';
import { probeAccount } from './account.ts';
import { readAgents } from './agents.ts';
import { listSkills } from './input.ts';
import { hiddenFiles, userRules } from './own-rules.ts';
import { proveAlone } from './sandbox.ts';
import { openSession } from './session.ts';
import { spare } from './spare.ts';

export const codex: Provider = {
  id: 'codex',
  label: 'Codex',
  command: 'codex',
  minVersion: '0.160.0',
  installHint: 'Install or upgrade it with "npm install -g @openai/codex".',
  passEnv: ['CODEX_*', 'OPENAI_*', 'AZURE_OPENAI_*'],
  // Codex sets these for its own commands. Inherited from one, they would describe another conversation.
  dropEnv: [
    'CODEX_CI',
    'CODEX_INTERNAL_*',
    'CODEX_MCP_PARENT*',
    'CODEX_NETWORK_*',
    'CODEX_PERMISSION_PROFILE',
    'CODEX_SANDBOX*',
    'CODEX_SESSION_ID',
    'CODEX_THREAD_ID',
    'CODEX_TOOL_CALL_*',
  ],
  capabilities: {
    options: ['model', 'effort', 'plan', 'addDirs'],
    attachments: ['image'],
    features: ['steer', 'background', 'context', 'compact', 'commands', 'fork'],
    planning: 'proposes',
  },
  refuseAccess: () => null,
  sandbox: {
    prove: proveAlone,
    caveat:
      'Codex cannot hide credentials such as ~/.ssh at this level: a command that names them asks, but a script could read them.',
  },
  probe: probeAccount,
  listAgents: async (cli) => (await readAgents(cli)).map(({ name, description }) => ({ name, description })),
  hiddenFiles,
  userRules,
  listCommands: listSkills,
  open: openSession,
  spare,
  terminal: {
    // Without the flag Codex starts a daemon and an updater that outlive the pane and keep hold of the conversation.
    interactive: { args: ['--no-daemon'] },
    resume: (conversationId) => ({ args: ['resume', '--no-daemon', conversationId] }),
    signIn: { args: ['login'], hint: 'Finish signing in in your browser.' },
    signInElsewhere: { args: ['login', '--device-auth'], hint: 'Open the link and enter the code.' },
    signOut: { args: ['logout'] },
  },
};
