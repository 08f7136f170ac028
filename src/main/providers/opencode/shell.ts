import { oneLine } from '../../../shared/text.ts';
import type { Environment } from '../../machines/process/cli.ts';
import { Commands } from '../acp/commands.ts';
import { sayReadOnlyHasNoShell } from '../no-sandbox.ts';
import type { SessionContext } from '../provider.ts';
import { environment } from './cli.ts';
import { withholdsShell } from './config.ts';

/** The shell, if this run must go without it, of which it is then warned. */
export function withheldTools(context: SessionContext, label: string): string[] {
  if (!withholdsShell(context.options, context.cli.machine)) return [];
  const text = `${label} cannot run commands in this run: on Windows it would run some of them without asking.`;
  if (context.options.access.sandbox === 'read-only') sayReadOnlyHasNoShell(context, label);
  else context.emit({ type: 'notice', level: 'warning', text });
  return ['bash'];
}

/**
 * OpenCode asks only about commands that name a program, so without the shim `> file` would empty a file unasked.
 * The shim also keeps from commands the password with which they could answer their own requests. Windows has none.
 */
export async function openCommands(context: SessionContext, label: string, prefix: string): Promise<Commands | null> {
  const { cli } = context;
  if (cli.machine.platform === 'win32') return null;
  const preferred = cli.env.SHELL ?? '';
  const commands: Commands = await Commands.open(context, {
    label,
    shell: /^\/[\w./-]*\b(bash|zsh)$/.test(preferred) ? preferred : '/bin/sh',
    prelude: `unset ${prefix}_SERVER_PASSWORD ${prefix}_CONFIG_CONTENT\ntext=$2`,
    alwaysAsks: false,
    textOf: (command) => command,
    async tryShim(command) {
      const agent = { trial: { mode: 'primary', permission: { bash: 'allow' } } };
      const variables: Environment = {
        ...environment(false),
        // The trial would otherwise be kept as a conversation.
        OPENCODE_DB: ':memory:',
        OPENCODE_CONFIG_CONTENT: JSON.stringify({ shell: commands.shimPath, agent, model: 'none/none' }),
      };
      const env = Object.fromEntries(
        Object.entries(variables).map(([name, value]) => [name.replace('OPENCODE', prefix), value]),
      );
      const call = ['--tool', 'bash', '--params', JSON.stringify({ command, description: 'Trial' })];
      const { code, stderr } = await cli.exec(['debug', 'agent', 'trial', ...call], { env });
      return code === 0 ? '' : oneLine(stderr, 300);
    },
  });
  return commands;
}
