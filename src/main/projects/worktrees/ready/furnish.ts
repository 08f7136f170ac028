import type { SetupNote, Worktree } from '../../../../shared/changes.ts';
import { messageOf } from '../../../../shared/failure.ts';
import type { Files } from '../../../machines/machine.ts';
import { pathStyle } from '../../../machines/paths/folders.ts';
import { openFiles } from '../../git/checkout.ts';
import type { GitSession } from '../../git/session.ts';
import { checkoutOf, projectOf } from '../lifecycle.ts';
import { Copier } from './copy.ts';
import { reuseDependencies } from './dependencies.ts';
import { checkOutFiltered } from './filtered.ts';
import type { Furnishing } from './furnishing.ts';
import { copyIncluded, INCLUDE_FILE } from './included.ts';
import { checkOutSubmodules, readIndex } from './submodules.ts';

/** Keeps the worktree's record small. A copy beyond these is named like any other ignored file. */
const MAX_REMEMBERED = 200;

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
    const included = (await copyIncluded(furnishing).catch(failing(`${INCLUDE_FILE} could not be followed.`))) ?? [];
    const remembered = included.slice(0, MAX_REMEMBERED);
    const stamps = await stampsOf(machine.files, made, remembered);
    return {
      setup: { status: 'pending', notes, reusedLocks: reuse?.locks ?? [] },
      copies: Object.fromEntries([
        ...remembered.map((path, at) => [path, stamps[at]]),
        ...(reuse?.folders ?? []).map((folder) => [`${folder}/`, '']),
      ]),
      submodules,
    };
  } finally {
    await scope.kill();
  }
}

/** Leaves out of a worktree's ignored files those that Belay put there, and whose loss would cost nothing. */
export async function withoutCopies(files: Files, worktree: Worktree, ignored: string[]): Promise<string[]> {
  const { copies = {} } = worktree;
  const folders = Object.keys(copies).filter((path) => path.endsWith('/'));
  const others = ignored.filter((path) => !folders.some((folder) => path.startsWith(folder)));
  const stamps = await stampsOf(files, worktree, others);
  return others.filter((path, at) => !Object.hasOwn(copies, path) || copies[path] !== stamps[at]);
}

async function stampsOf(files: Files, { path: top }: Worktree, paths: string[]): Promise<string[]> {
  const entries = await files.entriesAt(paths.map((path) => pathStyle(top).join(top, path)));
  return entries.map((entry) => entry?.stamp ?? '');
}
