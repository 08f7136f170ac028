import { projectFolder } from '../../shared/changes.ts';
import type { Settings } from '../../shared/settings.ts';
import { targetNamed } from '../../shared/target.ts';
import { isInside } from '../paths/folders.ts';
import { underHome } from '../paths/home.ts';
import type { Machine } from '../process/machine.ts';
import { realFolderOn } from '../process/machine.ts';
import { readInstructionsOn } from '../providers/instructions.ts';
import { findRole } from '../providers/roles.ts';
import type { ProviderService } from '../providers/service.ts';
import type { SettingsFile } from '../settings/settings-file.ts';
import type { WorktreePlacement } from '../worktrees/placement.ts';
import { Attachment } from './attachment.ts';
import type { LiveRunParts } from './live-run.ts';

export interface AttachParts {
  dataFolder: string;
  providers: ProviderService;
  settings: SettingsFile;
  worktrees: WorktreePlacement;
}

/** Gathers what a run's process needs, at the moment it starts. */
export function attacher(parts: AttachParts): LiveRunParts['attach'] {
  return (run, provider, link, identity) =>
    new Attachment({
      ...link,
      provider,
      runId: run.id,
      async prepare() {
        const { options, cwd } = run;
        const installed = await parts.providers.ready(provider, run.target);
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
