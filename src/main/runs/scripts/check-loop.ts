import { isSandboxed } from '../../../shared/access.ts';
import { nameFiles } from '../../../shared/changes.ts';
import { type Check, DEFAULT_ATTEMPTS, describeCheck, failurePrompt } from '../../../shared/check.ts';
import { type Failure, FailureError, toFailure } from '../../../shared/failure.ts';
import { type Message, textMessage } from '../../../shared/message.ts';
import type { Run } from '../../../shared/run.ts';
import type { Machine } from '../../machines/machine.ts';
import { withGit } from '../../projects/git/session.ts';
import type { Projects } from '../../projects/projects.ts';
import { scriptsCalledBy, testsAmong } from '../../projects/scripts/changed-tests.ts';
import { type FilesVersion, readVersion } from '../../projects/scripts/file-versions.ts';
import { readPackageScripts } from '../../projects/scripts/package-file.ts';
import type { Outcome } from '../run-state.ts';
import { outcomeOfFailure } from '../tally.ts';
import { folderFor, type ScriptOwner, type ScriptParts, scriptBasics } from './context.ts';
import { endOf, runScript, type ScriptResult } from './script.ts';

const MAX_CHECK_SEC = 30 * 60;
const REPLY_CHARS = 4000;
const FEEDBACK_CHARS = 12_000;
const MAX_NAMED_TESTS = 20;
const MAX_STORED_FILES = 100;
const NO_CHECK = 'This project has no check. Set one for it under "projects" in Settings, or give a command.';

interface CheckCommand {
  command: string;
  cwd: string;
  /** Whether a person has made it the project's check. */
  isProjects: boolean;
}

/** Refuses a request for the project's check where there is none, and none waits to be accepted. */
export async function requireCheck(run: Omit<Run, 'id'>, machine: Machine, projects: Projects): Promise<void> {
  if (run.options.check !== true || (await projects.scriptsOf(run, machine)).check) return;
  if (await projects.whyFileIsIgnored(run, machine)) return;
  if (machine.target) {
    const remedy = `Set one under targets.${machine.target}.projects in settings.json, or give a command.`;
    throw new Error(`This project has no check on ${machine.target}. ${remedy}`);
  }
  throw new Error(NO_CHECK);
}

/** Checks a run's files after its agent has answered, and says whether the agent must try again. */
export class CheckLoop {
  readonly #owner: ScriptOwner;
  readonly #parts: ScriptParts;
  /** The files before the message that is being worked on. It outlasts a pause, as `#attempts` does. */
  #before: string | null | undefined;
  #attempts = 0;
  #wasOwed = false;
  readonly #ownFiles: Set<string>;

  constructor(owner: ScriptOwner, parts: ScriptParts) {
    this.#owner = owner;
    this.#parts = parts;
    this.#ownFiles = new Set(owner.run.check?.ownFiles);
  }

  /** Call it before the agent can write. */
  async begin(): Promise<void> {
    if (this.#before !== undefined) return;
    const { check } = this.#owner.run;
    this.#wasOwed = check?.isOwed === true;
    // It stays set if this turn is cut short.
    if (check) check.isOwed = true;
    this.#before = await this.#versionNow();
  }

  /** The work on a message is over. */
  reset(): void {
    this.#before = undefined;
    this.#attempts = 0;
  }

  /** A message for the agent, a failure that ends the turn, or `null` if the agent's own outcome stands. */
  async afterAnswer(signal: AbortSignal): Promise<Message | Outcome | null> {
    const { run, recorder } = this.#owner;
    if (this.#attempts === 0 && (await this.#isUnchanged())) {
      if (run.check) delete run.check.isOwed;
      if (run.check?.status === 'failed')
        this.#note('warning', `The agent changed no file. ${describeCheck(run.check)}`);
      else if (!run.check) this.#note('info', 'No file has changed, so the check was not run.');
      return null;
    }
    recorder.tally.keepAnswer();
    const { check, output, loss } = await this.#check(signal);
    run.check = check;
    this.#parts.journal.touch(run);
    const isLast = this.#attempts >= (run.options.maxAttempts ?? DEFAULT_ATTEMPTS);
    if (check.status === 'failed' && !isLast) {
      this.#note('info', `${describeCheck(check)} Its output goes back to the agent.`);
      return textMessage(failurePrompt(check, endOf(output, FEEDBACK_CHARS)));
    }
    // A failure is told once, as the turn's ending.
    if (check.status !== 'failed') this.#tell(check);
    this.#warnOfChangedTests(check);
    if (loss) return outcomeOfFailure(loss);
    if (check.status !== 'failed') return null;
    return outcomeOfFailure({ kind: 'check', message: `${describeCheck(check)} Send a message to go on.` });
  }

  /** Checks the files as they are, between turns. */
  async once(signal: AbortSignal): Promise<void> {
    const { run } = this.#owner;
    const { check } = await this.#check(signal);
    this.reset();
    run.check = check;
    this.#tell(check);
    this.#warnOfChangedTests(check);
  }

  #tell(check: Check): void {
    this.#note(check.status === 'skipped' || check.status === 'stale' ? 'warning' : 'info', describeCheck(check));
  }

  #warnOfChangedTests(check: Check): void {
    if (check.changedTests.length > 0) {
      this.#note('warning', `The agent changed the tests or the check itself: ${nameFiles(check.changedTests)}.`);
    }
  }

  #note(level: 'info' | 'warning', text: string): void {
    this.#owner.recorder.record({ type: 'notice', level, text });
  }

  async #isUnchanged(): Promise<boolean> {
    const now = await this.#versionNow();
    const { check, changes } = this.#owner.run;
    if (now === null || now !== this.#before) return false;
    // An unchanged turn is not enough to skip the check: an earlier one may have been cut short before its own.
    return check ? check.version === now || (check.version !== null && !this.#wasOwed) : !changes?.files;
  }

  #versionNow(): Promise<string | null> {
    const { run } = this.#owner;
    return this.#parts.tracker.versionOf(run);
  }

  /** `loss` is set if the run's target went out of reach, so that nothing is known of its files. */
  async #check(signal: AbortSignal): Promise<{ check: Check; output: string; loss?: Failure }> {
    const { run } = this.#owner;
    const { machines, redactor } = this.#parts;
    let command = typeof run.options.check === 'string' ? run.options.check : '';
    const checkOf = (fields: Pick<Check, 'status' | 'output'> & Partial<Check>): Check => ({
      ...{ command: redactor.text(command), exitCode: null, version: null, changedTests: [] },
      ...{ attempts: this.#attempts, turn: run.progress.turns },
      ...(this.#ownFiles.size > 0 && { ownFiles: [...this.#ownFiles].slice(0, MAX_STORED_FILES) }),
      ...fields,
    });
    try {
      const machine = await machines.get(run.target);
      const chosen = await this.#choose(machine);
      command = chosen.command;
      return await withGit(machine, async (session) => {
        const changedTests = await this.#changedTests(machine, chosen);
        const before = await readVersion(session, run);
        const result = await this.#run(machine, chosen, signal);
        if (!result.ran) throw new FailureError(result.isLost ? 'network' : 'other', result.why);
        const { exitCode, output } = result;
        this.#attempts++;
        const version = await this.#versionAfter(before, exitCode === 0);
        const status = exitCode !== 0 ? 'failed' : version.isCurrent ? 'passed' : 'stale';
        const shown = endOf(redactor.value(output, 'printed'), REPLY_CHARS);
        return { check: checkOf({ status, exitCode, output: shown, version: version.id, changedTests }), output };
      });
    } catch (error) {
      const { kind, message } = redactor.value(toFailure(error));
      const check = checkOf({ status: 'skipped', output: message });
      return { check, output: '', ...(kind === 'network' && { loss: { kind, message } }) };
    }
  }

  async #choose(machine: Machine): Promise<CheckCommand> {
    const { run } = this.#owner;
    const asked = run.options.check || true;
    const own = (await this.#parts.projects.scriptsOf(run, machine)).check;
    const isProjects = own !== undefined && (asked === true || asked === own.command);
    if (isProjects) return { command: own.command, cwd: folderFor(run, own.folder), isProjects };
    if (typeof asked !== 'string')
      throw new Error((await this.#parts.projects.whyFileIsIgnored(run, machine)) ?? NO_CHECK);
    return { command: asked, cwd: run.cwd, isProjects };
  }

  #run(machine: Machine, { command, cwd, isProjects }: CheckCommand, signal: AbortSignal): Promise<ScriptResult> {
    const { run } = this.#owner;
    const { access, addDirs, timeoutSec = this.#parts.settings.values.timeoutSec } = run.options;
    const basics = scriptBasics(this.#owner, this.#parts, machine, signal);
    const isUnbounded = access.sandbox === 'danger-full-access' && access.approvals === 'auto';
    run.progress.action = 'checking';
    this.#note('info', 'Belay runs the check.');
    return runScript({
      ...basics,
      command,
      cwd,
      folders: isUnbounded ? null : [run.cwd, ...addDirs],
      limitSec: Math.min(timeoutSec || MAX_CHECK_SEC, MAX_CHECK_SEC),
      admit: (noSandbox) =>
        basics.ask({
          ...{ kind: 'command', command, cwd, editable: false },
          outsideSandbox: noSandbox !== null,
          confined: noSandbox === null && (isProjects || isUnbounded || isSandboxed(access)),
          note: noSandbox
            ? `This check runs the agent's files with no sandbox. ${noSandbox}`
            : "Belay runs this as the run's check, in its sandbox. It is not the project's own check.",
        }),
    });
  }

  /** The version for which the result holds. A pass does not hold for files that changed while it ran. */
  async #versionAfter(before: FilesVersion, passed: boolean): Promise<{ id: string; isCurrent: boolean }> {
    const { id, differences } = await before.next();
    for (const { path, isNew } of differences) if (isNew) this.#ownFiles.add(path);
    const others = differences.map(({ path }) => path).filter((path) => !this.#ownFiles.has(path));
    if (!passed || others.length === 0) return { id, isCurrent: true };
    this.#note('warning', `Changed while the check ran: ${nameFiles(others)}.`);
    return { id: before.id, isCurrent: false };
  }

  async #changedTests({ files }: Machine, { command, cwd }: CheckCommand): Promise<string[]> {
    const changed = await this.#parts.tracker.changedFiles(this.#owner.run);
    const paths = changed.flatMap(({ path, from }) => (from ? [from, path] : path));
    const scripts = scriptsCalledBy(command, await readPackageScripts(files, cwd));
    const agents = paths.filter((path) => !this.#ownFiles.has(path));
    return testsAmong(agents, command, scripts).slice(0, MAX_NAMED_TESTS);
  }
}
