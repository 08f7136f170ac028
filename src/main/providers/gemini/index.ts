import { type Access, isSandboxed } from '../../../shared/access.ts';
import { FailureError } from '../../../shared/failure.ts';
import { whyNoSandbox } from '../../approvals/confinement/sandbox.ts';
import { pathStyle } from '../../machines/paths/folders.ts';
import type { Environment } from '../../machines/process/cli.ts';
import { OUTSIDE_MARKER } from '../acp/commands.ts';
import type { AcpDescriptor } from '../acp/descriptor.ts';
import { dependsOnAsking, isUnrestricted, refuseWithoutSandbox } from '../acp/levels.ts';
import { openAcpSession } from '../acp/session.ts';
import { withProjectInstructions } from '../project-instructions.ts';
import type { Provider, SessionContext } from '../provider.ts';
import { probe, RETIRED_SIGN_IN, readAccount, readUserSettings } from './account.ts';
import { hiddenFiles } from './hidden-files.ts';
import { mayHaveHooks } from './hooks.ts';
import { sayWhatIsMissing } from './missing.ts';
import { writePolicies } from './policy.ts';
import { policyFilesIn, readAllRestrictions, systemFolder } from './restrictions.ts';
import { resumeHooks } from './resuming.ts';
import { openCommands, shimVariables } from './shell.ts';
import { fingerprint } from './spare.ts';
import { followSubAgents } from './sub-agents.ts';
import { readTool, readUsage, rewrite } from './updates.ts';

const label = 'Gemini CLI';
const signInHint =
  'Run "gemini" in a terminal and type /auth, or set GEMINI_API_KEY. A key in ~/.gemini/.env counts only in a trusted folder.';
const SESSION_ID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i;

export const gemini: Provider = {
  id: 'gemini',
  label,
  command: 'gemini',
  minVersion: '0.61.0',
  installHint: 'Install or upgrade it with "npm install -g @google/gemini-cli".',
  passEnv: ['GEMINI_*', 'GOOGLE_*'],
  // What Gemini CLI and its IDE companion set for their own children.
  dropEnv: ['GEMINI_CLI', 'GEMINI_CLI_IDE_*', 'GEMINI_CLI_AUTH_OVERRIDE'],
  capabilities: {
    options: ['model', 'plan', 'addDirs'],
    attachments: ['image', 'pdf'],
    features: ['context', 'commands'],
  },
  refuseAccess: refuseWithoutSandbox,
  sandbox: { prove: (context) => context.sandbox('sh') },
  probe,
  hiddenFiles,
  async open(context) {
    const { descriptor, projectFiles } = await describe(context);
    return openAcpSession(await withProjectInstructions(context, projectFiles), descriptor);
  },
  // It takes `.env` and the folder of its MCP servers from where it starts, and starts nothing before a conversation.
  spare: { waitsInFolder: true, fingerprint, prepare: async (context) => (await describe(context)).descriptor },
  terminal: {
    interactive: { args: [] },
    signIn: { args: [], hint: 'Type /auth, sign in, then type /quit.' },
    signOut: { args: [], hint: 'Type /auth signout, then /quit.' },
    resume: (conversationId) => ({ args: ['--resume', conversationId] }),
  },
};

/** Starts nothing. `projectFiles` names the files that hold a project's instructions. */
async function describe(context: SessionContext): Promise<{ descriptor: AcpDescriptor; projectFiles: string[] }> {
  const { cli, options, conversationId } = context;
  // The CLI also takes "latest" and a position in its list, which would be some other conversation.
  if (conversationId !== null && !SESSION_ID.test(conversationId)) {
    throw new FailureError('conversation', `"${conversationId}" is no ${label} conversation id. Give its whole UUID.`);
  }
  const settings = await readUserSettings(cli);
  const method = settings.security?.auth?.selectedType;
  // Without its token this method prompts on stdout and never answers.
  if (method === 'oauth-personal' && (await readAccount(cli, settings)).signedIn === false) {
    throw new FailureError('signed-out', `${label} is not signed in. ${signInHint}`);
  }
  const { policies, forbidsFullAuto } = await readAllRestrictions(context, [OUTSIDE_MARKER]);
  const system = pathStyle(cli.home).join(systemFolder(cli.machine.platform), 'policies');
  const hasSystemPolicy = (await policyFilesIn(cli.machine.files, system)).length > 0;
  const commands = await openCommands(context, label);

  function checkAccess(access: Access): void {
    if (forbidsFullAuto && isUnrestricted(access)) {
      const cause = `${forbidsFullAuto} forbids ${label} to run with no approvals.`;
      throw new FailureError('unsupported', `${cause} Use approvals "ask", or change that file.`);
    }
    if (hasSystemPolicy && dependsOnAsking({ access, plan: context.isPlanning() })) {
      const cause = `${label} ignores Belay's policy because ${system} holds one, so it cannot be made to ask first.`;
      throw new FailureError('unsupported', `${cause} Use another provider, or ask your administrator.`);
    }
    const unconfined = !commands && isSandboxed(access) && whyNoSandbox(cli.machine);
    if (unconfined) throw new FailureError('unsupported', `${unconfined} Use approvals "ask".`);
  }

  checkAccess(options.access);
  await sayWhatIsMissing(context, label, settings);
  if (!commands?.areConfined && (settings.tools?.sandbox || /^(?!(false|0|)$)/.test(cli.env.GEMINI_SANDBOX ?? ''))) {
    const text = `${label}'s own sandbox is off for this run: it would hide Belay's policy from the CLI.`;
    context.emit({ type: 'notice', level: 'warning', text });
  }

  const env: Environment = {
    GEMINI_CLI_TRUST_WORKSPACE: String(context.trusted),
    GEMINI_CLI_NO_RELAUNCH: 'true',
    GEMINI_SANDBOX: 'false',
    NO_BROWSER: 'true',
    // On a pseudo-terminal, a command's output would be broken into lines of 80 characters.
    GEMINI_PTY_INFO: 'child_process',
    ...(commands && shimVariables(cli, commands)),
  };
  // With no method saved, the CLI starts a conversation on an API key but will not load one.
  if (conversationId !== null && !method && !cli.env.GOOGLE_GEMINI_BASE_URL) {
    env.GEMINI_CLI_AUTH_OVERRIDE = 'gemini-api-key';
  }
  const args = [
    ...['--acp', '--approval-mode', 'default'],
    ...pathFlags('--admin-policy', await writePolicies(context, policies, commands !== null)),
    ...pathFlags('--include-directories', options.addDirs),
    ...(options.model ? ['--model', options.model] : []),
  ];
  const mayWriteUnasked = hasSystemPolicy || cli.machine.target !== undefined || (await mayHaveHooks(context));
  const noteSubAgent = followSubAgents(context.emit);
  const projectFiles = [settings.context?.fileName ?? 'GEMINI.md'].flat();
  const descriptor: AcpDescriptor = {
    label,
    signInHint,
    args,
    env,
    classifyError: ({ message }) =>
      /no longer supported for Gemini Code Assist|IneligibleTier/i.test(message)
        ? { kind: 'signed-out', message: `${label} was refused by Google. ${RETIRED_SIGN_IN}` }
        : null,
    commands,
    checkAccess,
    writeTiming: () => (mayWriteUnasked ? 'any-time' : 'after-waiting'),
    instructionsInPrompt: true,
    forgetsCancelledPrompt: true,
    ...resumeHooks(context),
    async configure(session) {
      if (session.state.modes?.currentModeId !== 'default') await session.select('mode', 'default');
    },
    rewrite(update) {
      noteSubAgent(update);
      return rewrite(update, context.emit);
    },
    readTool: (call) => ({ ...readTool(call), shell: cli.machine.platform === 'win32' ? 'powershell' : 'bash' }),
    readUsage,
  };
  return { descriptor, projectFiles };
}

/** The CLI splits these values at commas, and ignores a path that it then cannot find. */
function pathFlags(flag: string, paths: string[]): string[] {
  const split = paths.find((path) => path.includes(','));
  if (split) throw new FailureError('unsupported', `${label} cannot take a path with a comma: ${split}. Rename it.`);
  return paths.flatMap((path) => [flag, path]);
}
