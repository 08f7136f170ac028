import type { Answer, ApprovalRequest } from '../../../shared/approval.ts';
import { projectFolder } from '../../../shared/changes.ts';
import type { Run } from '../../../shared/run.ts';
import type { Machine } from '../../machines/machine.ts';
import type { Machines } from '../../machines/machines.ts';
import { childEnvironment } from '../../machines/process/environment.ts';
import { withCallerVariables } from '../../machines/process/host-environment.ts';
import type { ChangeTracker } from '../../projects/checkpoints/tracker.ts';
import type { Projects } from '../../projects/projects.ts';
import { copyOf } from '../../projects/worktrees/folder.ts';
import type { WorktreePlacement } from '../../projects/worktrees/placement.ts';
import { portVariables } from '../../projects/worktrees/ready/ports.ts';
import type { Redactor } from '../../storage/masking/redact.ts';
import type { SettingsFile } from '../../storage/settings/settings-file.ts';
import type { Journal } from '../journal.ts';
import type { Recorder } from '../recorder.ts';
import type { RunVariables } from '../variables.ts';
import type { Script } from './script.ts';

export interface ScriptParts {
  machines: Machines;
  projects: Projects;
  worktrees: WorktreePlacement;
  tracker: ChangeTracker;
  settings: SettingsFile;
  variables: RunVariables;
  redactor: Redactor;
  journal: Journal;
}

/** The run, as its set-up and its check reach it. */
export interface ScriptOwner {
  run: Run;
  recorder: Recorder;
  ask(request: ApprovalRequest, withdrawn: AbortSignal): Promise<Answer>;
}

/** What all of a run's scripts have in common. */
export function scriptBasics(
  { run, recorder, ask }: ScriptOwner,
  { variables, settings }: ScriptParts,
  machine: Machine,
  signal: AbortSignal,
): Pick<Script, 'machine' | 'runId' | 'env' | 'projectFolder' | 'signal' | 'ask' | 'record'> {
  const base = run.target ? machine.env : withCallerVariables(machine.env, variables.of(run.id), machine.platform);
  return {
    machine,
    runId: run.id,
    env: { ...childEnvironment(base, settings.values.passEnv), ...portVariables(run.worktree) },
    projectFolder: projectFolder(run),
    signal,
    ask: (request) => ask(request, signal),
    record: (event) => recorder.record(event),
  };
}

/** Where a run has this folder of the user's checkout. */
export function folderFor({ worktree }: Run, folder: string): string {
  return (worktree && copyOf(folder, worktree)) ?? folder;
}
