import type { DatabaseSync } from 'node:sqlite';
import type { Rule } from '../../shared/rule.ts';
import type { Machines } from '../machines/machines.ts';
import { ProjectStore } from '../storage/project-store.ts';
import type { SettingsFile } from '../storage/settings/settings-file.ts';
import { ChangeStore } from './checkpoints/change-store.ts';
import { CheckpointStore } from './checkpoints/checkpoint-store.ts';
import { Checkpoints } from './checkpoints/checkpoints.ts';
import { ChangeTracker } from './checkpoints/tracker.ts';
import { Projects } from './projects.ts';
import { ReviewStore } from './review/review-store.ts';
import { UndoStore } from './undo/undo-store.ts';
import { Ledger, type LedgerParts } from './worktrees/ledger.ts';
import { WorktreePlacement } from './worktrees/placement.ts';

/** Projects, with their worktrees, checkpoints and changes. */
export interface ProjectServices {
  projects: Projects;
  checkpoints: Checkpoints;
  changeStore: ChangeStore;
  undoStore: UndoStore;
  reviewStore: ReviewStore;
  ledger: Ledger;
  tracker: ChangeTracker;
  placement: WorktreePlacement;
  /** No git call that writes in a project is cut off halfway. */
  close(): Promise<void>;
}

interface Parts extends Omit<LedgerParts, 'changeStore' | 'undoStore'> {
  database: DatabaseSync;
  machines: Machines;
  settings: SettingsFile;
  rules(): Rule[];
}

export function openProjects(parts: Parts): ProjectServices {
  const { database, store, machines } = parts;
  const projectStore = new ProjectStore(database);
  machines.projectFolders = () => projectStore.all().flatMap(({ folder, target }) => (target ? [] : folder));
  const projects = new Projects({ ...parts, store: projectStore, worktrees: store.worktrees });
  const checkpoints = new Checkpoints(machines, new CheckpointStore(database));
  const changeStore = new ChangeStore(database);
  const undoStore = new UndoStore(database);
  const ledger = new Ledger({ ...parts, changeStore, undoStore });
  const placement = new WorktreePlacement({ machines, store, ledger });
  const tracker = new ChangeTracker({ machines, projects, checkpoints, placement, ledger });
  async function close(): Promise<void> {
    await placement.settled();
    await tracker.allSettled();
    await checkpoints.close();
  }
  return {
    projects,
    checkpoints,
    changeStore,
    undoStore,
    reviewStore: new ReviewStore(database),
    ledger,
    placement,
    tracker,
    close,
  };
}
