import type { Readiness } from '../../../shared/project.ts';
import type { HandlersOf } from '../../callers/handlers.ts';
import { realFolderOn } from '../../machines/machine.ts';
import type { Machines } from '../../machines/machines.ts';
import { findCheckout, openRefs } from '../../projects/git/checkout.ts';
import { withGit } from '../../projects/git/session.ts';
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
  const parts = { settings, projects: projects.projects };
  return {
    async 'scripts.get'({ cwd, target }) {
      const machine = await machines.getAny(target);
      return readinessOf(await realFolderOn(machine, cwd, 'The folder'), { ...parts, machine });
    },
    'scripts.branches': async ({ cwd, target }) =>
      withGit(await machines.getAny(target), async (session) => {
        const checkout = await findCheckout(session, await realFolderOn(session.machine, cwd, 'The folder'));
        const list = ['for-each-ref', '--sort=-committerdate', '--count=200', '--format=%(refname:lstrip=2)'];
        const text =
          checkout && (await (await openRefs(session, checkout)).text([...list, 'refs/heads', 'refs/remotes']));
        return text ? text.split('\n').filter((name) => !name.endsWith('/HEAD')) : [];
      }),
    async 'scripts.accept'({ cwd, target, ...shown }) {
      const acceptOn = async (name: string | undefined): Promise<Readiness> => {
        const machine = await machines.get(name);
        return acceptProposal(await realFolderOn(machine, cwd, 'The folder'), shown, { ...parts, machine });
      };
      const [first, ...others] = target ? machines.membersOf(target) : [];
      const readiness = await acceptOn(first);
      // A pool's other members take it where they propose the same. Elsewhere a run says that it does not count.
      await Promise.allSettled(others.map(acceptOn));
      return readiness;
    },
    'scripts.setUpAgain': ({ id }) => runs.preparation.setUpAgain(id),
    'scripts.check': ({ id }) => runs.preparation.checkNow(id),
    'scripts.moveToWorktree': ({ id }) => runs.preparation.moveToWorktree(id),
  };
}
