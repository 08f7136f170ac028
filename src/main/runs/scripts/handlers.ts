import type { HandlersOf } from '../../callers/handlers.ts';
import { realFolderOn } from '../../machines/machine.ts';
import type { Machines } from '../../machines/machines.ts';
import type { ProjectServices } from '../../projects/index.ts';
import { acceptProposal, readinessOf } from '../../projects/scripts/readiness.ts';
import type { SettingsFile } from '../../storage/settings/settings-file.ts';
import type { RunService } from '../service.ts';

interface Parts {
  runs: RunService;
  machines: Machines;
  settings: SettingsFile;
  projects: ProjectServices;
}

export function scriptHandlers({ runs, machines, settings, projects }: Parts): HandlersOf<'scripts'> {
  const parts = { machine: machines.local, settings, projects: projects.projects };
  const real = (cwd: string): Promise<string> => realFolderOn(machines.local, cwd, 'The folder');
  return {
    'scripts.get': async ({ cwd }) => readinessOf(await real(cwd), parts),
    'scripts.accept': async ({ cwd, ...shown }) => acceptProposal(await real(cwd), shown, parts),
    'scripts.setUpAgain': ({ id }) => runs.preparation.setUpAgain(id),
    'scripts.moveToWorktree': ({ id }) => runs.preparation.moveToWorktree(id),
  };
}
