import { posix } from 'node:path';
import { oneLine } from '../../../shared/text.ts';
import { whyNoSandbox } from '../../approvals/confinement/sandbox.ts';
import type { Cli, Environment } from '../../machines/process/cli.ts';
import { Commands } from '../acp/commands.ts';
import type { SessionContext } from '../provider.ts';
import { SCRATCH_SETTINGS } from './account.ts';

/**
 * Gemini CLI starts a bare `bash`, so the shim comes first on its `PATH` and takes itself off again.
 * Hooks and MCP servers find it there too, and are passed on. The model's text comes in a wrapper that notes the ids of
 * background processes. That is left out inside the sandbox, where the ids would name other processes than outside.
 */
const PRELUDE = `case $PATH in *"$folder/bin:"*) PATH=\${PATH%%"$folder/bin:"*}\${PATH#*"$folder/bin:"} ;; esac
case "$# $1 $2" in '2 -c shopt -u '*) ;; *) exec bash "$@" ;; esac
text=\${2#*'
(
  trap '\\''jobs -p > "$_bgpids_file"'\\'' EXIT
'}
text=\${text%'
)
__code=$?
exit $__code'}`;

/**
 * Older releases hide the user's Git identity from commands, and set `diff.external` to nothing, on which `git diff`
 * fails. That setting comes last among theirs. This leaves a command what newer releases give it.
 */
const MEND_GIT = `if [ "$GIT_CONFIG_GLOBAL" = /dev/null ] && [ "$(eval "echo \\$GIT_CONFIG_KEY_$((GIT_CONFIG_COUNT - 1))")" = diff.external ]; then
  unset GIT_CONFIG_GLOBAL
  GIT_CONFIG_COUNT=$((GIT_CONFIG_COUNT - 1))
fi`;

/** The CLI may take a leading `bash -c` or the like off a command. */
const STARTS_A_SHELL = /^\W*(\S*[\\/])?(sh|bash|zsh|cmd|powershell|pwsh)(\.exe)?['"]?\s+[-/]/i;

/** `null` where there can be no sandbox, so that a shim would have nothing to do. */
export async function openCommands(context: SessionContext, label: string): Promise<Commands | null> {
  if (whyNoSandbox(context.cli.machine) !== null) return null;
  const commands: Commands = await Commands.open(context, {
    label,
    shell: 'bash',
    prelude: `${PRELUDE}\n${MEND_GIT}`,
    printsExitCode: true,
    alwaysAsks: true,
    textOf: (command) => (STARTS_A_SHELL.test(command) ? null : command.trim().replace(/\\$/, '\\ ')),
    tryShim: (command) => runWithCannedModel(context.cli, shimVariables(context.cli, commands), command),
  });
  return commands;
}

export function shimVariables({ env }: Cli, { shimPath }: Commands): Environment {
  return { PATH: `${posix.dirname(shimPath)}:${env.PATH ?? '/usr/bin:/bin'}` };
}

/** In a scratch home and folder, so that no account, project or history is touched. */
async function runWithCannedModel(cli: Cli, variables: Environment, command: string): Promise<string> {
  const scratch = cli.machine.openScope();
  try {
    await scratch.writeScratchFile('.gemini/settings.json', JSON.stringify(SCRATCH_SETTINGS));
    const replies = [{ functionCall: { name: 'run_shell_command', args: { command } } }, { text: 'Done.' }].map(
      (part) => {
        const candidates = [{ content: { role: 'model', parts: [part] }, finishReason: 'STOP' }];
        return JSON.stringify({ method: 'generateContentStream', response: [{ candidates }] });
      },
    );
    const canned = await scratch.writeScratchFile('replies.ndjson', replies.join('\n'));
    const cwd = posix.dirname(canned);
    const env = {
      ...cli.env,
      ...variables,
      GEMINI_CLI_HOME: cwd,
      GEMINI_API_KEY: 'unused',
      GEMINI_CLI_TRUST_WORKSPACE: 'true',
      GEMINI_CLI_NO_RELAUNCH: 'true',
      GEMINI_SANDBOX: 'false',
    };
    // With a named model, the CLI asks none which model to use.
    const flags = ['--model', 'gemini-2.5-pro', '--allowed-tools', 'run_shell_command', '--fake-responses', canned];
    const { code, stderr } = await scratch.exec({ file: cli.path, args: [...flags, '--prompt', 'Go.'], env, cwd });
    return code === 0 ? '' : oneLine(stderr, 300);
  } finally {
    await scratch.kill();
  }
}
