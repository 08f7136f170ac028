import { textOf } from '../../../shared/message.ts';
import type { Session, SessionContext } from '../provider.ts';
import { requireSignIn } from './account.ts';
import { type Hook, installHook } from './hook.ts';
import { chooseModel } from './models.ts';
import type { Route } from './route.ts';
import { startStream } from './stream-process.ts';

const ASKS_FOR_COMMANDS =
  'Belay cannot tell here whether the sandbox of Antigravity works, so edits run unasked but commands need approval.';

function workspaceArgs({ cwd, options }: SessionContext): string[] {
  const args = [cwd, ...options.addDirs].map((folder) => `--add-dir=${folder}`);
  if (options.project !== undefined) args.push(`--project=${options.project}`);
  return args;
}

function launchArgs(context: SessionContext, hook: Hook | undefined): string[] {
  const { options, conversationId } = context;
  const { sandbox, approvals } = options.access;
  // Belay keeps the time. Before 1.2.6 the default was five minutes, waiting for a person included.
  const args = ['--input-format=stream-json', '--output-format=stream-json', '--print-timeout=720h'];
  args.push(...workspaceArgs(context), ...chooseModel(options).args);
  args.push(...(hook?.args ?? ['--dangerously-skip-permissions']));
  if (sandbox === 'workspace-write' && approvals === 'auto') args.push('--sandbox');
  if (!options.slashCommands) args.push('--disable-slash-commands');
  if (options.agent) args.push(`--agent=${options.agent}`);
  if (conversationId !== null) args.push(`--conversation=${conversationId}`);
  else if (options.newProject) args.push('--new-project');
  return args;
}

/**
 * One `agy` process that takes a turn for each line on its stdin, and ends when that closes.
 * Its plan mode is not used: with nobody at its terminal it approves its own plan.
 */
export async function openStreamSession(context: SessionContext, route: Route): Promise<Session> {
  const { access } = context.options;
  await requireSignIn(context.cli);
  const hook =
    route.transport === 'hook' ? await installHook(context, workspaceArgs(context), route.because) : undefined;
  const agy = await startStream(context, launchArgs(context, hook), hook).catch((error: unknown) => {
    hook?.close();
    throw error;
  });
  if (access.sandbox === 'workspace-write' && access.approvals === 'auto') {
    context.emit({ type: 'notice', level: 'info', text: ASKS_FOR_COMMANDS });
  }
  let { instructions } = context;

  return {
    async runTurn(message) {
      const prompt = textOf(message);
      // No flag adds to the system prompt. The instructions go last, so that a slash command still leads.
      const failure = await agy.prompt(
        instructions ? `${prompt}\n\n<instructions>\n${instructions}\n</instructions>` : prompt,
      );
      if (!failure) instructions = null;
      return failure ? { ok: false, failure } : { ok: true };
    },
    async interrupt() {
      agy.interrupt();
    },
    close: hook?.close,
  };
}
