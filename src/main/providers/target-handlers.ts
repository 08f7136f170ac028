import { posix } from 'node:path';
import { messageOf } from '../../shared/failure.ts';
import type { TargetReport } from '../../shared/provider.ts';
import type { HandlersOf } from '../callers/handlers.ts';
import { realFolderOn } from '../machines/machine.ts';
import type { Machines } from '../machines/machines.ts';
import type { ProviderService } from './service.ts';

const MAX_FOLDERS = 500;

export function targetHandlers(machines: Machines, providers: ProviderService): HandlersOf<'targets'> {
  async function test(name: string): Promise<TargetReport> {
    await machines.refresh(name);
    providers.forget(name);
    try {
      const { home } = await machines.get(name);
      const all = providers.all();
      const statuses = await Promise.all(all.map(({ id }) => providers.status(id, false, name)));
      const shown = statuses.filter(({ installed }, index) => installed || !all[index]?.isOptional);
      return { name, problem: null, home, providers: shown, warnings: await providers.deadPaths(name) };
    } catch (error) {
      return { name, problem: messageOf(error) };
    }
  }

  return {
    'targets.test': ({ name }) => Promise.all(machines.membersOf(name).map(test)),
    'targets.realFolder': async ({ name, folder }) => realFolderOn(await machines.get(name), folder, 'The folder'),
    async 'targets.folders'({ name, folder }) {
      const machine = await machines.get(name);
      const paths = await machine.files.glob(await realFolderOn(machine, folder, 'The folder'), '*/');
      return paths.slice(0, MAX_FOLDERS).map((path) => posix.basename(path));
    },
  };
}
