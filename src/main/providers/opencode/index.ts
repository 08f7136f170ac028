import { refuseWithoutSandbox } from '../acp/levels.ts';
import type { Provider } from '../provider.ts';
import { listAgents, probe } from './account.ts';
import { hiddenFiles } from './hidden-files.ts';
import { label, openSession, prepareSpare, shortcut } from './session.ts';
import { fingerprint } from './spare.ts';

/** The model services whose keys OpenCode is most often given in the environment. */
const MODEL_KEYS = [
  ...['ANTHROPIC', 'OPENAI', 'OPENROUTER', 'GEMINI', 'GOOGLE_GENERATIVE_AI'],
  ...['GROQ', 'MISTRAL', 'DEEPSEEK', 'XAI'],
].map((service) => `${service}_API_KEY`);

export const opencode: Provider = {
  id: 'opencode',
  label,
  command: 'opencode',
  minVersion: '1.18.33',
  installHint: 'Install it with "npm install -g opencode-ai", or upgrade it with "opencode upgrade".',
  passEnv: ['OPENCODE_*', ...MODEL_KEYS],
  // What OpenCode sets for its own children, and a switch that would publish each conversation.
  dropEnv: ['OPENCODE_PID', 'OPENCODE_CLIENT', 'OPENCODE_AUTO_SHARE'],
  capabilities: {
    options: ['model', 'effort', 'plan', 'addDirs'],
    attachments: ['image', 'pdf'],
    features: ['context', 'compact', 'commands'],
  },
  refuseAccess: refuseWithoutSandbox,
  sandbox: { prove: (context) => context.sandbox('sh') },
  probe,
  hiddenFiles,
  listAgents,
  open: openSession,
  shortcut,
  spare: { fingerprint, prepare: prepareSpare },
  terminal: {
    interactive: { args: [] },
    signIn: { args: ['auth', 'login'] },
    signOut: { args: ['auth', 'logout'] },
    resume: (conversationId) => ({ args: ['--session', conversationId] }),
  },
};
