import type { Command } from 'commander';
import { countFiles } from '../../shared/changes.ts';
import { messageOf } from '../../shared/failure.ts';
import { NEVER_UNDONE, nameTurns, type UndoFile, type UndoPlan } from '../../shared/undo.ts';
import { collect, type JsonOption, print, printJson, printTable, warn, wholeNumber } from '../print.ts';
import { refOf, withHost, withRun } from '../with-host.ts';

interface UndoFlags extends JsonOption {
  turn?: number;
  leaveOut?: string[];
  dryRun?: boolean;
}

export function addChangeCommands(program: Command): void {
  program
    .command('diff')
    .description("print a run's file changes")
    .argument('<run>', 'an id or a name')
    .argument('[path]', 'only this file or folder, from the top of the repository')
    .option('--turn <number>', 'only this turn', wholeNumber)
    .option('--json', 'print JSON')
    .action(async (given: string, path: string | undefined, { turn, json }: JsonOption & { turn?: number }) => {
      const patch = await withRun(given, (call, { id }) => call('diffs.text', { id, turn, path }));
      if (json) return printJson(patch);
      // Carriage returns are part of a patch, and only a terminal can be driven by controls.
      if (!process.stdout.isTTY) process.stdout.write(patch.text);
      else print(patch.text.trimEnd() || 'No file has changed.');
      for (const warning of patch.warnings) warn(warning);
    });

  program
    .command('undo')
    .description("take back a turn's file changes, keeping later edits; on a conflict it changes nothing and exits 1")
    .argument('<run>', 'an id or a name')
    .option('--turn <number>', 'default: the last that changed files and is not undone', wholeNumber)
    .option('--leave-out <path>', 'keep this file as it is, from the top of the repository; repeatable', collect)
    .option('--dry-run', 'only show what it would change')
    .option('--json', 'print JSON')
    .action((given: string, flags: UndoFlags) =>
      withRun(given, async (call, { id }) => {
        const { turn, leaveOut, dryRun } = flags;
        const plan = await call(dryRun ? 'undo.preview' : 'undo.apply', { id, turn, leaveOut });
        const changed = report(plan, flags, dryRun ? 'Would undo' : 'Undid', id);
        if (flags.json || plan.conflicts.length > 0) return;
        print(NEVER_UNDONE);
        if (changed && !dryRun) print(`"belay redo ${id}" puts the changes back.`);
      }),
    );

  program
    .command('redo')
    .description('put back the file changes that were last undone')
    .argument('<run>', 'an id or a name')
    .option('--turn <number>', 'those of this turn', wholeNumber)
    .option('--dry-run', 'only show what it would change')
    .option('--json', 'print JSON')
    .action((given: string, flags: UndoFlags) =>
      withRun(given, async (call, { id }) => {
        const { turn, dryRun } = flags;
        report(await call('undo.redo', { id, turn, dryRun }), flags, dryRun ? 'Would redo' : 'Redid', id);
      }),
    );

  program
    .command('rm')
    .description('delete runs, with their checkpoints and worktrees; refuses a live run, and work that has not landed')
    .argument('<runs...>', 'ids or names')
    .option('--json', 'print JSON, a line for each run')
    .action((given: string[], { json }: JsonOption) =>
      withHost(async (call) => {
        // All are looked up first: once a run has gone, its name may stand for an older one.
        const runs = await Promise.all(given.map((each) => call('runs.get', refOf(each))));
        for (const id of new Set(runs.map((run) => run.id))) {
          try {
            await call('landing.removeRun', { id });
            if (json) printJson({ id, removed: true }, 0);
            else print(`Removed run ${id}.`);
          } catch (error) {
            warn(messageOf(error));
            process.exitCode = 1;
          }
        }
      }),
    );
}

function remarkOn({ leftOut, unnamed }: UndoFile): string {
  return leftOut ? 'left out' : unnamed ? 'by a command, or by you during the turn' : '';
}

/** Returns how many files change. */
function report(plan: UndoPlan, { json }: JsonOption, deed: string, id: number): number {
  const { turns, files, conflicts, cannotRestore } = plan;
  const changed = files.filter(({ leftOut }) => !leftOut).length;
  if (conflicts.length > 0) process.exitCode = 1;
  if (json) printJson(plan);
  else if (conflicts.length > 0) {
    warn(`nothing was changed, because later changes are in the way in:\n  ${conflicts.join('\n  ')}`);
  } else {
    print(`${deed} ${nameTurns(turns)} of run ${id}: ${changed > 0 ? countFiles(changed) : 'no file to change'}.`);
    printTable(files.map((file) => [`  ${file.leftOut ? 'keep' : file.effect}`, file.path, remarkOn(file)]));
    for (const sentence of cannotRestore) warn(`not undone: ${sentence}`);
  }
  return changed;
}
