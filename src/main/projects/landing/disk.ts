import type { Worktree } from '../../../shared/changes.ts';
import type { WorktreeUsage } from '../../../shared/landing.ts';
import type { Machine } from '../../machines/machine.ts';
import type { Parts } from '../review/closing.ts';
import { archiveFolder, archivesFolder } from '../worktrees/archive-folder.ts';

/**
 * Largest first. Files that share their blocks with the checkout's are counted in full.
 * A target that cannot be reached is left out.
 */
export async function measureUsage({ machines, store }: Parts, worktrees: Worktree[]): Promise<WorktreeUsage[]> {
  const reached = new Map<string | undefined, Machine | null>();
  const usage: WorktreeUsage[] = [];
  for (const worktree of worktrees.filter(holdsFiles)) {
    const { path, state, target } = worktree;
    if (!reached.has(target)) reached.set(target, await machines.get(target).catch(() => null));
    const machine = reached.get(target);
    if (!machine) continue;
    const { files } = machine;
    const [run] = store.inWorktree(path);
    const bytes = (await files.sizeOf(path)) + (await files.sizeOf(archiveFolder(machine, worktree)));
    if (run) usage.push({ path, runId: run.id, title: run.title, isArchived: state !== 'open', bytes });
  }
  return usage.sort((a, b) => b.bytes - a.bytes);
}

/** Deletes one machine's archives whose time is up, and those whose runs have been deleted. */
export async function tidyArchives({ machines, store, projects }: Parts, machine = machines.local): Promise<void> {
  const folders = await machine.files.glob(archivesFolder(machine), '*');
  for (const { path, archive } of store.worktrees.all()) {
    if (archive && archive.until < Date.now()) projects.ledger.updateWorktree(path, { archive: undefined });
  }
  const wanted = store.worktrees
    .all()
    .filter(holdsFiles)
    .map((worktree) => archiveFolder(machine, worktree));
  for (const folder of folders) if (!wanted.includes(folder)) await machine.files.remove(folder);
}

function holdsFiles({ state, archive }: Worktree): boolean {
  return state === 'open' || archive !== undefined;
}
