import type { ParsedInput } from '../../../shared/api/index.ts';
import type { RunEvent } from '../../../shared/event.ts';
import type { Run } from '../../../shared/run.ts';
import { nameTurns, type UndoResult, type UndoState } from '../../../shared/undo.ts';
import type { Machines } from '../../machines/machines.ts';
import type { Redactor } from '../../storage/masking/redact.ts';
import { LOOK_MS } from '../checkpoints/open-turn.ts';
import { NO_CHECKPOINT, withSite } from '../checkpoints/site.ts';
import { changesBetween } from '../git/blobs.ts';
import { storedFormsAmong } from '../git/filters.ts';
import { toText } from '../git/status.ts';
import type { ProjectServices } from '../index.ts';

import { type LockParts, whileLocked } from '../review/folder-lock.ts';
import { describeUndo } from './news.ts';
import { backToBase, narrowToHunk } from './revert.ts';
import { changedLargeFiles, editsOutOfReach, namedByEditTools, reverseTurn, type Turn } from './turn-changes.ts';
import type { UndoRecord } from './undo-store.ts';
import { type Job, Workbench } from './workbench.ts';

export interface UndoParts extends LockParts {
  machines: Machines;
  redactor: Redactor;
  projects: ProjectServices;
  runs: { get(ref: { id: number }): Run; edit(id: number, change: (run: Run) => void): Run };
  journal: { append(run: Run, event: RunEvent, at: number): void };
}

type Request = ParsedInput<'undo.preview'> & { dryRun?: boolean; version?: string; tellAgent?: boolean };
type Manner = { dryRun: boolean; version?: string };

/** Takes back what turns did to files, and puts it back again. Only a person does. */
export class UndoService {
  readonly #parts: UndoParts;
  readonly #writing = new Set<Promise<unknown>>();

  constructor(parts: UndoParts) {
    this.#parts = parts;
  }

  async list(id: number): Promise<UndoState> {
    await this.#parts.projects.tracker.catchUp(this.#parts.runs.get({ id }));
    const turns = (await this.#turns(id)).filter(changedFiles);
    return {
      turns: turns.map(({ turn }) => ({ turn, undone: this.#undosOf(id, turn).length > 0 })),
      inEffect: this.#inEffect(id).map(({ id, kind, turns, paths }) => ({ id, kind, turns, paths })),
    };
  }

  async undo(request: Request): Promise<UndoResult> {
    const { id, leaveOut, dryRun = false, version, tellAgent = true } = request;
    const run = this.#parts.runs.get({ id });
    await this.#parts.projects.tracker.catchUp(run);
    if (request.onward && (await this.#choose(run, request)).length === 0) {
      const cannotRestore = this.#unrecordedFrom(run, await this.#turns(id), request.turn);
      return { turns: [], files: [], conflicts: [], cannotRestore, version: '', applied: !dryRun };
    }
    return this.#work(run, { dryRun, version }, async ({ files }) => {
      const turns = await this.#choose(this.#parts.runs.get({ id }), request);
      const cannotRestore = request.onward ? this.#unrecordedFrom(run, await this.#turns(id), request.turn) : [];
      const [steps, unnamed]: [Job['steps'], Set<string>] = [[], new Set()];
      for (const turn of turns.toReversed()) {
        const reversal = await reverseTurn(files, turn);
        const done = new Set(this.#undosOf(id, turn.turn).flatMap(({ paths }) => paths));
        const step = reversal.changes.filter(({ name }) => !done.has(toText(name)));
        const events = this.#parts.projects.undoStore.toolEvents(id, turn.before.takenAt);
        const named = namedByEditTools(events, run.cwd, files.root);
        for (const { name } of step) if (!named.has(toText(name))) unnamed.add(toText(name));
        steps.push(step);
        cannotRestore.push(...reversal.cannotRestore, ...(await editsOutOfReach(files, turn, named)));
      }
      const numbers = turns.map(({ turn }) => turn);
      return { kind: 'undo', turns: numbers, steps, leaveOut, unnamed, cannotRestore, told: !tellAgent };
    });
  }

  async redo({ id, turn, ...manner }: ParsedInput<'undo.redo'>): Promise<UndoResult> {
    let undone: UndoRecord | undefined;
    const redone = (): void => undone && this.#parts.projects.undoStore.markRedone(undone.id);
    const plan = async ({ files }: Workbench): Promise<Job> => {
      undone = this.#inEffect(id).findLast(({ turns }) => turn === undefined || turns.includes(turn));
      if (!undone)
        throw new Error(`Nothing of ${turn === undefined ? '' : `${nameTurns([turn])} of `}run ${id} is undone.`);
      const { tree, turns, told } = undone;
      if (!tree) throw new Error(`What was undone of ${nameTurns(turns)} is no longer kept. ${NO_CHECKPOINT}`);
      const step = await changesBetween(files.git, `${tree}:after`, `${tree}:before`);
      return { kind: 'redo', turns, steps: [step], told: !told };
    };
    return this.#work(this.#parts.runs.get({ id }), manner, plan, redone);
  }

  async revert({ id, turn, tree, path, hunk }: ParsedInput<'undo.revert'>): Promise<UndoResult> {
    const { runs, projects } = this.#parts;
    return this.#work(runs.get({ id }), { dryRun: false }, async ({ files, disk }) => {
      const set = projects.changeStore.sets(runs.get({ id })).find((each) => each.turn === turn);
      const file = set?.files.find((each) => each.path === path);
      if (set?.tree !== tree) throw new Error('The files have changed since they were shown. Look again.');
      if (!file) throw new Error(`${path} is not among the changes of run ${id}.`);
      const base = turn === 0 && (set.from?.split('+')[0] ?? runs.get({ id }).worktree?.base);
      const { changes, cannotRestore } = base
        ? { changes: await backToBase(files, disk, base, file), cannotRestore: [] }
        : await reverseTurn(files, await this.#turn(id, turn));
      const whole = changes.filter(({ name }) => [path, file.from].includes(toText(name)));
      if (whole.length === 0) throw new Error([`${path} cannot be reverted.`, ...cannotRestore].join(' '));
      if ((await storedFormsAmong(files, whole)).length > 0) {
        throw new Error(`A Git filter, such as LFS, stores ${path}. Undo the turn that changed it instead.`);
      }
      return {
        kind: 'revert',
        turns: [turn],
        steps: [hunk ? await narrowToHunk(files.git, whole, path, hunk) : whole],
        partial: hunk !== undefined,
      };
    });
  }

  /** So that a quit cuts off no undo halfway. */
  async settled(): Promise<void> {
    await Promise.allSettled(this.#writing);
  }

  /** Plans a job and, unless it is a dry run, carries it out under the folder's lock. */
  async #work(
    run: Run,
    manner: Manner,
    plan: (bench: Workbench) => Promise<Job>,
    done?: () => void,
  ): Promise<UndoResult> {
    const { redactor, runs, journal } = this.#parts;
    const { checkpoints, tracker, undoStore, ledger } = this.#parts.projects;
    return withSite(this.#parts, run, async (site) => {
      const perform = async (): Promise<UndoResult> => {
        if (run.worktree && !manner.dryRun) await tracker.refresh(run);
        return checkpoints.withVerbatimFiles(site, LOOK_MS, async (files) => {
          const bench = new Workbench(run, files, String(site.project.id), { checkpoints, undoStore, redactor });
          const result = await bench.perform(await plan(bench), manner);
          if (result.applied) done?.();
          const text = bench.record && describeUndo(bench.record);
          if (text) {
            runs.edit(run.id, (each) => {
              journal.append(each, { type: 'notice', level: 'info', text }, Date.now());
              if (!each.changes) return;
              each.changes.undone = ledger.undoneFiles(each);
              if (each.changes.undone === each.changes.files) each.changes.seen = true;
            });
          }
          return result;
        });
      };
      if (manner.dryRun) return perform();
      const folder = run.worktree || run.options.addDirs.length > 0 ? site.checkout.root : run.cwd;
      const writing = whileLocked(
        this.#parts,
        { cwd: folder, target: run.target },
        'changes are being undone',
        perform,
      );
      this.#writing.add(writing);
      const result = await writing.finally(() => this.#writing.delete(writing));
      if (run.worktree) await tracker.refresh(runs.get({ id: run.id }));
      return result;
    });
  }

  async #choose(run: Run, { turn, onward }: Request): Promise<Turn[]> {
    const { id } = run;
    const all = await this.#turns(id);
    const isWhollyUndone = (each: Turn): boolean => this.#undosOf(id, each.turn).some(({ partial }) => !partial);
    if (onward) return all.filter((each) => each.turn >= (turn ?? 1) && changedFiles(each) && !isWhollyUndone(each));
    if (turn === undefined) {
      const last = all.findLast((each) => changedFiles(each) && this.#undosOf(id, each.turn).length === 0);
      // If a later turn has no checkpoint, "undo the last turn" must not silently take back an earlier one.
      const [unrecorded] = this.#unrecordedFrom(run, all, last?.turn ?? 1);
      if (unrecorded)
        throw new Error(`${unrecorded}${last ? ' Name an earlier turn to undo that.' : ` ${NO_CHECKPOINT}`}`);
      if (!last) throw new Error(`Run ${id} has no file changes left to undo.`);
      return [last];
    }
    if (turn > run.progress.turns) throw new Error(`Run ${id} has no turn ${turn}. Its last is ${run.progress.turns}.`);
    const chosen = await this.#turn(id, turn);
    if (isWhollyUndone(chosen)) throw new Error(`Turn ${turn} of run ${id} is already undone.`);
    return [chosen];
  }

  #unrecordedFrom({ progress, options }: Run, recorded: Turn[], first = 1): string[] {
    if (options.access.sandbox === 'read-only' && recorded.length === 0) return [];
    const numbers = Array.from({ length: progress.turns }, (_, at) => at + 1);
    return numbers
      .filter((number) => number >= first && !recorded.some(({ turn }) => turn === number))
      .reverse()
      .map((number) => `Turn ${number} has not ended or has no checkpoint, so its changes cannot be undone.`);
  }

  async #turn(id: number, number: number): Promise<Turn> {
    const found = (await this.#turns(id)).find(({ turn }) => turn === number);
    if (!found) throw new Error(`Turn ${number} of run ${id} has not ended or has no checkpoint. ${NO_CHECKPOINT}`);
    return found;
  }

  /** Those with both checkpoints, oldest first. */
  async #turns(id: number): Promise<Turn[]> {
    const all = await this.#parts.projects.checkpoints.restorable(id);
    return [...Map.groupBy(all, ({ turn }) => turn)].flatMap(([turn, [before, after]]) =>
      before && after ? { turn, before, after } : [],
    );
  }

  #inEffect(id: number): UndoRecord[] {
    return this.#parts.projects.undoStore.ofRun(id).filter(({ inEffect }) => inEffect);
  }

  #undosOf(id: number, turn: number): UndoRecord[] {
    return this.#inEffect(id).filter(({ kind, turns }) => kind === 'undo' && turns.includes(turn));
  }
}

function changedFiles(turn: Turn): boolean {
  return turn.before.tree !== turn.after.tree || changedLargeFiles(turn).length > 0;
}
