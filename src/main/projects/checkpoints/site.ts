import type { Run } from '../../../shared/run.ts';
import type { Machines } from '../../machines/machines.ts';
import { findCheckout } from '../git/checkout.ts';
import { withGit } from '../git/session.ts';
import type { ProjectServices } from '../index.ts';
import { checkoutOf } from '../worktrees/lifecycle.ts';
import { fateOn } from '../worktrees/placement.ts';
import type { Site } from './checkpoints.ts';

export const NO_CHECKPOINT = 'Checkpoints are taken for runs that write in a Git repository, and kept for 30 days.';

export interface SiteParts {
  machines: Machines;
  projects: ProjectServices;
}

/** Opens the place of a run's checkpoints. Throws, with the reason, if it has none or that is gone. */
export async function withSite<T>(
  { machines, projects }: SiteParts,
  run: Run,
  work: (site: Site) => Promise<T>,
): Promise<T> {
  const machine = await machines.get(run.target);
  const fate = run.worktree && (await fateOn(machine, run.worktree));
  if (fate) throw new Error(`Run ${run.id} has no open worktree: ${fate}.`);
  return withGit(
    machine,
    async (session) => {
      const checkout = run.worktree ? checkoutOf(run.worktree) : await findCheckout(session, run.cwd);
      if (!checkout) throw new Error(`${run.cwd} is in no Git repository. ${NO_CHECKPOINT}`);
      return work({ project: await projects.projects.of(run, machine), checkout, session });
    },
    projects.checkpoints.memory,
  );
}
