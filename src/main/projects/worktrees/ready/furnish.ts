import type { SetupNote, Worktree } from '../../../../shared/changes.ts';
import { messageOf } from '../../../../shared/failure.ts';
import { openFiles } from '../../git/checkout.ts';
import type { GitSession } from '../../git/session.ts';
import { checkoutOf, projectOf } from '../lifecycle.ts';
import { describeCopies } from './copies.ts';
import { Copier } from './copy.ts';
import { reuseDependencies } from './dependencies.ts';
import { checkOutFiltered } from './filtered.ts';
import type { Furnishing } from './furnishing.ts';
import { copyHookFolder } from './hook-folder.ts';
import { copyIncluded, INCLUDE_FILE } from './included.ts';
import { checkOutSubmodules, readIndex } from './submodules.ts';

/** Gives a new worktree what its commit lacks. It runs nothing of the project's, and a step that fails is noted. */
export async function furnish(
  session: GitSession,
  made: Worktree,
): Promise<Pick<Worktree, 'setup' | 'copies' | 'submodules'>> {
  const { machine } = session;
  const [project, worktree] = await Promise.all([
    projectOf(session, made).then((checkout) => openFiles(session, checkout)),
    openFiles(session, checkoutOf(made), { objects: 'repository' }),
  ]);
  const index = await readIndex(worktree.git);
  const notes: SetupNote[] = [];
  const note: Furnishing['note'] = (level, text) => void notes.push({ level, text });
  const failing = (what: string) => (error: unknown) => void note('warning', `${what} ${messageOf(error)}`);
  const scope = machine.openScope();
  try {
    const copier = new Copier(machine, scope, project.root, worktree.root);
    const furnishing = { project, worktree, tracked: index.files, copier, note };
    await checkOutFiltered(worktree, project, index.files, note).catch(
      failing('Files under LFS or git-crypt could not be checked out.'),
    );
    const submodules = await checkOutSubmodules(worktree, project, index.submodules, note);
    const reuse = await reuseDependencies(furnishing).catch(failing('Installed packages could not be reused.'));
    const hooks = (await copyHookFolder(furnishing).catch(failing('Your Git hooks were not copied.'))) ?? [];
    const included = (await copyIncluded(furnishing).catch(failing(`${INCLUDE_FILE} could not be followed.`))) ?? [];
    return {
      setup: { status: 'pending', notes, reusedLocks: reuse?.locks ?? [] },
      copies: await describeCopies(machine.files, made, [...hooks, ...included], reuse?.folders ?? []),
      submodules,
    };
  } finally {
    await scope.kill();
  }
}
