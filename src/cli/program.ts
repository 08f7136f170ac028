import { Command } from 'commander';
import { VERSION } from '../shared/version.ts';
import { addTurnCommands, TURN_COMMANDS } from './commands/turns.ts';

export async function main(): Promise<void> {
  // As when the output goes to `head`.
  process.stdout.on('error', () => process.exit());
  const program = new Command('belay')
    .description('A control center for coding agents. With no command, opens the window.')
    .version(VERSION)
    .showHelpAfterError('Run "belay --help" for the commands.');
  if (TURN_COMMANDS.includes(process.argv[2] ?? '')) addTurnCommands(program);
  else (await import('./commands/index.ts')).addAllCommands(program);
  // Left to guess, commander would take Electron as Node for an app, and the script's path for a command.
  await program.parseAsync(process.argv, { from: 'node' });
}
