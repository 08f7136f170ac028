import { ASK_FIRST, narrowest } from '../../shared/access.ts';
import type { HandlersOf } from '../callers/handlers.ts';
import type { Machines } from '../machines/machines.ts';
import type { ProjectServices } from '../projects/index.ts';
import type { RunService } from './service.ts';

interface Parts {
  runs: RunService;
  machines: Machines;
  projects: ProjectServices;
}

export function accessHandlers({ runs, machines, projects: { projects } }: Parts): HandlersOf<'access'> {
  return {
    'access.change': (request, caller) => runs.levels.change(request, caller),
    async 'access.ofFolder'({ cwd, target }) {
      const reach = { cwd, target, options: {} };
      const [folder = cwd] = projects.foldersOf(reach);
      const levels = projects.levelsOf(reach);
      return {
        // Typing a folder must not connect to a target.
        project: target ? cwd : await projects.topOf({ cwd: folder }, machines.local),
        level: levels.some(Boolean) ? narrowest(levels.map((level) => level ?? ASK_FIRST)) : null,
      };
    },
    'access.proof': ({ provider, target, refresh }, { variables }) =>
      runs.levels.proofs.of(provider, refresh, target, variables),
  };
}
