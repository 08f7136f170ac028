import { oneLine } from '../../../shared/text.ts';
import type { Environment } from '../../machines/process/cli.ts';
import { Commands } from '../acp/commands.ts';
import type { SessionContext } from '../provider.ts';
import { environment } from './cli.ts';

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
