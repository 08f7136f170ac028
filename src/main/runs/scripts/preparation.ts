import type { Run } from '../../../shared/run.ts';
import { isResting } from '../../../shared/run-status.ts';
import type { Environment } from '../../machines/process/environment.ts';
import { portVariables } from '../../projects/worktrees/ready/ports.ts';
import type { LiveRun } from '../live-run.ts';
import type { RunParts } from '../parts.ts';
import { folderFor } from './context.ts';
import type { RunScripts } from './run-scripts.ts';

/** What a person can do about the place in which a run is to work. */
export class Preparation {
  readonly #parts: RunParts;

  constructor(parts: RunParts) {
    this.#parts = parts;
  }

  setUpAgain(id: number): Promise<Run> {
    return this.#atRest(id, (scripts, path) => scripts.setUpAgain(path));
  }

  checkNow(id: number): Promise<Run> {
    return this.#atRest(id, (scripts, path) => scripts.checkNow(path));
  }

  /** Only in a worktree: a run at rest holds no lock on a folder of the user's. */
  async #atRest(id: number, work: (scripts: RunScripts, path: string) => Promise<void>): Promise<Run> {
    const { runs, worktrees, store } = this.#parts;
    await worktrees.checkPresent(runs.read({ id }));
    const run = runs.read({ id });
    runs.checkAccepting();
    worktrees.checkUsable(run);
    if (run.worktree?.state !== 'open') throw new Error(`Run ${id} has no open worktree.`);
    const busy = store.inWorktree(run.worktree.path).find(({ status }) => !isResting(status));
    if (busy) throw new Error(`Run ${busy.id} is working there. Try again when its turn has ended.`);
    const { scripts } = runs.revive(run);
    if (scripts.isBusy) throw new Error('Its set-up or check is running already.');
    await work(scripts, run.worktree.path);
    return runs.read({ id });
  }

  /** The project's `run` command, and where this run has its folder. */
  async runCommandOf(id: number): Promise<{ command: string; cwd: string; target?: string }> {
    const { runs, worktrees, projects, machines } = this.#parts;
    const run = runs.read({ id });
    await worktrees.checkPresent(run);
    const script = (await projects.scriptsOf(run, await machines.get(run.target))).run;
    if (!script) throw new Error('This project has no run command. Set one in Settings, under Projects.');
    return { command: script.command, cwd: folderFor(run, script.folder), target: run.target };
  }

  /** What a program in this folder gets if that lies in a worktree. */
  variablesIn(folder: string, target: string | undefined): Environment {
    return portVariables(this.#parts.store.worktrees.holding(folder, target));
  }

  async moveToWorktree(id: number): Promise<Run> {
    const { runs, worktrees, store } = this.#parts;
    const { cwd, options, worktree } = await worktrees.isolate(this.#waiting(id).run);
    // Its turn may have come meanwhile.
    const live = this.#waiting(id);
    if (worktree) store.placeIn(id, worktree);
    runs.edit(id, (run) => Object.assign(run, { cwd, options, worktree, changes: undefined }));
    live.requeue();
    return runs.read({ id });
  }

  #waiting(id: number): LiveRun {
    const live = this.#parts.runs.find(id);
    if (live?.run.status === 'queued' && live.run.progress.turns === 0 && !live.run.worktree) return live;
    throw new Error(`Run ${id} cannot move: only one that waits for its first turn in your own folder can.`);
  }
}
