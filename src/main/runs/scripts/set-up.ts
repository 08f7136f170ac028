import { posix } from 'node:path';
import type { Worktree } from '../../../shared/changes.ts';
import { messageOf } from '../../../shared/failure.ts';
import { oneLine } from '../../../shared/text.ts';
import type { Boundary } from '../../approvals/confinement/boundary.ts';
import { pathStyle } from '../../machines/paths/folders.ts';
import { readPackageScripts } from '../../projects/scripts/package-file.ts';
import { withoutInstall } from '../../projects/scripts/package-managers.ts';
import { folderFor, type ScriptOwner, type ScriptParts, scriptBasics } from './context.ts';
import { endOf, runScript, type Script } from './script.ts';

const MAX_SETUP_SEC = 30 * 60;
export const SETUP_FAILED = "The worktree's set-up failed";
const AGAIN = 'Retry it in the pane, or have the agent do it.';

/** Makes the run's worktree if need be, says what it was given, and runs the project's set-up there once. */
export async function readyWorktree(owner: ScriptOwner, parts: ScriptParts, signal: AbortSignal): Promise<void> {
  const { run, recorder } = owner;
  run.progress.action = 'making its worktree';
  // A worktree that cannot be made fails the turn, which tries again.
  const made = parts.worktrees.prepare(run).catch(() => {});
  await Promise.race([made, new Promise((resolve) => signal.addEventListener('abort', resolve))]);
  if (signal.aborted || !run.worktree?.setup) return;
  const { path, setup } = run.worktree;
  for (const note of setup.notes) recorder.record({ type: 'notice', ...note });
  if (setup.notes.length > 0) parts.worktrees.noteSetup(path, { notes: [] });
  // A reader runs nothing that writes.
  if (run.options.access.sandbox === 'read-only') return;
  await parts.worktrees.whileSettingUp(path, async (worktree) => {
    if (worktree.setup?.status === 'pending') await setUp(owner, parts, worktree, signal);
  });
}

/** Runs the set-up and records how it went. One that is stopped stays to be done. Never rejects. */
export async function setUp(
  owner: ScriptOwner,
  parts: ScriptParts,
  worktree: Worktree,
  signal: AbortSignal,
): Promise<void> {
  const problem = await attempt(owner, parts, worktree, signal).catch(messageOf);
  // What was copied may be half replaced by now, so another try runs the whole command.
  const status = signal.aborted ? 'pending' : problem === null ? 'done' : 'failed';
  parts.worktrees.noteSetup(worktree.path, { status, wasTried: true, reusedLocks: [] });
  if (status !== 'failed') return;
  owner.recorder.record({ type: 'notice', level: 'warning', text: `${SETUP_FAILED}: ${problem} ${AGAIN}` });
}

/** Resolves to what went wrong, or `null`. */
async function attempt(
  owner: ScriptOwner,
  parts: ScriptParts,
  worktree: Worktree,
  signal: AbortSignal,
): Promise<string | null> {
  const { run, recorder } = owner;
  const { projects, machines, redactor } = parts;
  const machine = await machines.get(run.target);
  const note = (level: 'info' | 'warning', text: string): void => recorder.record({ type: 'notice', level, text });
  const unaccepted = await projects.whyFileIsIgnored(run, machine);
  if (unaccepted) note('warning', unaccepted);
  const { setup } = await projects.scriptsOf(run, machine);
  if (!setup) return null;
  const cwd = folderFor(run, setup.folder);
  const { relative, sep } = pathStyle(cwd);
  const folder = relative(worktree.path, cwd).replaceAll(sep, '/') || '.';
  const locks = (worktree.setup?.reusedLocks ?? []).filter((lock) => posix.dirname(lock) === folder);
  const names = locks.map((lock) => posix.basename(lock));
  const command = withoutInstall(setup.command, names, await readPackageScripts(machine.files, cwd));
  if (command !== setup.command) note('info', 'The packages are there, so the set-up goes without its install.');
  if (command === '') return null;

  const basics = scriptBasics(owner, parts, machine, signal);
  const isFreed = await projects.setsUpUnconfined(setup.folder, machine);
  // The files are surely the user's only in an untouched worktree of their `HEAD`. Any others may be an agent's.
  const isUsers = worktree.isFromHead && !worktree.setup?.wasTried;
  run.progress.action = 'setting up';
  note('info', 'Belay runs the set-up.');
  const script: Script = {
    ...basics,
    command,
    cwd,
    folders: isFreed ? null : [worktree.path],
    adjust: forSetup,
    limitSec: MAX_SETUP_SEC,
    admit(noSandbox) {
      const mustAsk = (isFreed || noSandbox !== null) && !isUsers;
      const warning = `This set-up runs with no sandbox, on files that an agent may have written. ${noSandbox ?? ''}`;
      return basics.ask({
        ...{ kind: 'command', command, cwd, editable: false },
        ...(mustAsk ? { outsideSandbox: true, note: warning.trim() } : { outsideSandbox: false, confined: true }),
      });
    },
  };
  const result = await parts.worktrees
    .adoptingFilesOf(worktree, () => runScript(script))
    .finally(() => parts.tracker.noteSetUp(worktree));
  if (!result.ran) return result.why;
  if (result.exitCode === 0) return null;
  const ending = result.exitCode === null ? 'did not finish' : `ended with exit code ${result.exitCode}`;
  const lastWords = oneLine(endOf(redactor.text(result.output, 'printed'), 300), 300);
  return `“${command}” ${ending}${lastWords ? ` (${lastWords})` : ''}.`;
}

/** It reaches any host, and unlike an agent cannot write the repository that the worktree shares with the checkout. */
function forSetup(boundary: Boundary): Boundary {
  const { writable, git } = boundary;
  return { ...boundary, writable: writable.filter((path) => path !== git?.common), isNetworkOpen: true };
}
