import type { Checkpoint } from '../checkpoints/checkpoint-store.ts';
import type { Checkpoints, Site } from '../checkpoints/checkpoints.ts';
import { LOOK_MS } from '../checkpoints/open-turn.ts';
import { changesBetween } from '../git/blobs.ts';
import { takeSnapshot } from '../git/snapshot.ts';
import { Disk } from './disk.ts';

/** Throws, with the reason, unless the data folder holds it whole. */
export async function checkpointAt(
  checkpoints: Checkpoints,
  runId: number,
  turn: number,
  moment: Checkpoint['moment'],
): Promise<Checkpoint> {
  const found = (await checkpoints.restorable(runId)).find((each) => each.turn === turn && each.moment === moment);
  if (!found) throw new Error(`Run ${runId} has no checkpoint from ${moment} turn ${turn}.`);
  return found;
}

/** Gives a new worktree of the checkpoint's project its files, as uncommitted changes. It overwrites what is there. */
export function copyCheckpoint(checkpoints: Checkpoints, checkpoint: Checkpoint, site: Site): Promise<void> {
  return checkpoints.withVerbatimFiles(site, LOOK_MS, async (files) => {
    const changes = await changesBetween(files.git, (await takeSnapshot(files)).tree, checkpoint.tree);
    await new Disk(files).write(changes, () => false);
  });
}
