import { Command } from 'commander';
import { VERSION } from '../shared/version.ts';
import { addApprovalCommands } from './commands/approvals.ts';
import { addChangeCommands } from './commands/changes.ts';
import { addConnectCommands } from './commands/connect.ts';
import { addDeviceCommands } from './commands/devices.ts';
import { addDoctorCommand } from './commands/doctor.ts';
import { addHistoryCommands } from './commands/history.ts';
import { addHostCommands } from './commands/host.ts';
import { addRuleCommands } from './commands/rules.ts';
import { addRunCommands } from './commands/runs.ts';
import { addWatchCommands } from './commands/watch.ts';

export async function main(): Promise<void> {
  // As when the output goes to `head`.
  process.stdout.on('error', () => process.exit());
  const program = new Command('belay')
    .description('A control center for coding agents. With no command, opens the window.')
    .version(VERSION)
    .showHelpAfterError('Run "belay --help" for the commands.');
  addHostCommands(program);
  addRunCommands(program);
  addChangeCommands(program);
  addApprovalCommands(program);
  addDeviceCommands(program);
  addRuleCommands(program);
  addHistoryCommands(program);
  addConnectCommands(program);
  addWatchCommands(program);
  addDoctorCommand(program);
  // Left to guess, commander would take Electron as Node for an app, and the script's path for a command.
  await program.parseAsync(process.argv, { from: 'node' });
}
