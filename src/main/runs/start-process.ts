import { projectFolder } from '../../shared/changes.ts';
import type { Settings } from '../../shared/settings.ts';
import { targetNamed } from '../../shared/target.ts';
import type { Machine } from '../machines/machine.ts';
import { realFolderOn } from '../machines/machine.ts';
import { isInside } from '../machines/paths/folders.ts';
import { underHome } from '../machines/paths/home.ts';
import type { WorktreePlacement } from '../projects/worktrees/placement.ts';
import { readInstructionsOn } from '../providers/instructions.ts';
import { findRole } from '../providers/roles.ts';
import type { ProviderService } from '../providers/service.ts';
import type { SettingsFile } from '../storage/settings/settings-file.ts';
import type { LiveRunParts } from './live-run.ts';
import { RunProcess } from './run-process.ts';
import type { RunVariables } from './variables.ts';

export interface ProcessStarterParts {
  dataFolder: string;
  providers: ProviderService;
  settings: SettingsFile;
  variables: RunVariables;
  worktrees: WorktreePlacement;
}

/** Gathers what a run's process needs, at the moment it starts. */
export function processStarter(parts: ProcessStarterParts): LiveRunParts['startProcess'] {
  return (run, provider, link, identity) =>
    new RunProcess({
      ...link,
      provider,
      runId: run.id,
      access: () => run.options.access,
      async prepare() {
        const { options, cwd } = run;
        const installed = await parts.providers.ready(provider, run.target, parts.variables.of(run.id));
        const { machine } = installed;
        await parts.worktrees.prepare(run);
        if ((await realFolderOn(machine, cwd, "The run's folder")) !== cwd)
          throw new Error(`${cwd} now leads elsewhere. Start a new run.`);
        const role = findRole(parts.dataFolder, options.agent);
        const texts = [
          role?.instructions,
          options.instructionsFile && (await readInstructionsOn(machine, options.instructionsFile)),
        ];
        return {
          installed: { ...installed, env: { ...installed.env, ...identity } },
          options: role ? { ...options, agent: undefined } : options,
          projectFolder: projectFolder(run),
          hosts: [],
          instructions: texts.filter(Boolean).join('\n\n') || null,
          trusted: await isTrusted(projectFolder(run), parts.settings.requireValid(), machine),
        };
      },
    });
}

async function isTrusted(cwd: string, settings: Settings, { target, home, files }: Machine): Promise<boolean> {
  const listed = (target ? targetNamed(settings.targets, target) : settings)?.trustedFolders ?? [];
  const folders = await Promise.all(listed.map((folder) => files.realPath(underHome(folder, home))));
  return folders.some((folder) => folder !== null && isInside(cwd, folder));
}
