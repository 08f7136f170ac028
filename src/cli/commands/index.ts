import type { Command } from 'commander';
import { addApprovalCommands } from './approvals.ts';
import { addChangeCommands } from './changes.ts';
import { addConnectCommands } from './connect.ts';
import { addDeviceCommands } from './devices.ts';
import { addDoctorCommand } from './doctor.ts';
import { addHistoryCommands } from './history.ts';
import { addHostCommands } from './host.ts';
import { addRuleCommands } from './rules.ts';
import { addRunCommands } from './runs.ts';
import { addWatchCommands } from './watch.ts';

export function addAllCommands(program: Command): void {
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
}
