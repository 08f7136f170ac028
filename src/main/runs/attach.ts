import { existsSync, realpathSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import type { Settings } from '../../shared/settings.ts';
import { isInside, realFolder } from '../folders.ts';
import { expandHome } from '../host/paths.ts';
import type { Environment } from '../process/cli.ts';
import type { Supervisor } from '../process/supervisor.ts';
import type { ProviderService } from '../providers/service.ts';
import type { SettingsFile } from '../settings/settings-file.ts';
import { Attachment } from './attachment.ts';
import { readInstructions } from './instructions.ts';
import type { LiveRunParts } from './live-run.ts';
import { findRole } from './roles.ts';

export interface AttachParts {
  dataFolder: string;
  scratchFolder: string;
  providers: ProviderService;
  settings: SettingsFile;
  supervisor: Supervisor;
}

/** Gathers what a run's process needs, at the moment it starts. */
export function attacher(parts: AttachParts): LiveRunParts['attach'] {
  return (run, provider, link, identity) =>
    new Attachment({
      ...link,
      provider,
      scope: parts.supervisor.openScope(run.id),
      scratchFolder: join(parts.scratchFolder, `run-${run.id}`),
      async prepare() {
        const { options, cwd } = run;
        if (realFolder(cwd, "The run's folder") !== cwd)
          throw new Error(`${cwd} now leads elsewhere. Start a new run.`);
        const installed = await parts.providers.ready(provider);
        const role = findRole(parts.dataFolder, options.agent);
        const texts = [role?.instructions, options.instructionsFile && readInstructions(options.instructionsFile)];
        return {
          installed: { ...installed, env: { ...installed.env, ...identity } },
          options: role ? { ...options, agent: undefined } : options,
          instructions: texts.filter(Boolean).join('\n\n') || null,
          trusted: isTrusted(cwd, parts.settings.requireValid(), installed.env),
        };
      },
    });
}

function isTrusted(cwd: string, { trustedFolders }: Settings, env: Environment): boolean {
  return trustedFolders
    .map((folder) => expandHome(folder, env))
    .some((folder) => isAbsolute(folder) && existsSync(folder) && isInside(cwd, realpathSync.native(folder)));
}
