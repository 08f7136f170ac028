import { Command } from 'commander';
import { VERSION } from '../shared/version.ts';
import { addTurnCommands } from './commands/turns.ts';

/** Loading all the commands takes longer than a turn's overhead, so those that scripts call most come by themselves. */
async function loadCommands(name: string | undefined): Promise<(program: Command) => void> {
  if (name === 'send' || name === 'wait') return addTurnCommands;
  if (name === 'run') return (await import('./commands/runs.ts')).addRunCommands;
  return (await import('./commands/index.ts')).addAllCommands;
}

export async function main(): Promise<void> {
  // As when the output goes to `head`.
  process.stdout.on('error', () => process.exit());
  const program = new Command('belay')
    .description('A control center for coding agents. With no command, opens the window.')
    .version(VERSION)
    .showHelpAfterError('Run "belay --help" for the commands.');
  const addCommands = await loadCommands(process.argv[2]);
  addCommands(program);
  // Left to guess, commander would take Electron as Node for an app, and the script's path for a command.
  await program.parseAsync(process.argv, { from: 'node' });
}
