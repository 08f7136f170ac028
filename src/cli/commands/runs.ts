import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { type Command, Option } from 'commander';
import { ApprovalMode, describeAccess, Sandbox } from '../../shared/access.ts';
import type { Call, Input } from '../../shared/api/index.ts';
import { StatusFilter } from '../../shared/api/runs.ts';
import { projectFolder } from '../../shared/changes.ts';
import { describeCheck } from '../../shared/check.ts';
import { parseOrExplain } from '../../shared/explain-input.ts';
import { DEFAULT_REVIEW_PROMPT } from '../../shared/findings.ts';
import { RequestedOptions, type Run, RunRequest } from '../../shared/run.ts';
import { describePlace } from '../../shared/target.ts';
import { shortFolder } from '../../shared/transcript/format.ts';
import { readWholeLines } from '../../shared/transcript/output.ts';
import { describeCost, totalTokens } from '../../shared/usage.ts';
import { caveatsOf, printAsItGoes, waitFor } from '../follow.ts';
import { flagsOf } from '../option-flags.ts';
import { collect, type JsonOption, print, printJson, printTable, warn, wholeNumber } from '../print.ts';
import { ATTACH, inputOnStdin, promptFrom } from '../prompt.ts';
import { refOf, withHost, withRun } from '../with-host.ts';
import { addTurnCommands } from './turns.ts';

interface RunFlags extends JsonOption, Record<string, unknown> {
  cwd?: string;
  target?: string;
  addDir?: string[];
  attach?: string[];
  instructions?: string;
  conversation?: string;
  timeout?: number;
  worktree?: boolean;
  checkCommand?: string;
  review?: string;
  detach?: boolean;
}

export function addRunCommands(program: Command): void {
  const runCommand = program
    .command('run')
    .description('run an agent and print its answer; exits 0 only if the run succeeded')
    .argument('[prompt...]', 'the task; read from stdin if left out')
    .requiredOption('-p, --provider <id>', 'such as codex or claude; "belay doctor" lists them')
    .option('-C, --cwd <folder>', 'the folder to work in; default: this one')
    .option('--target <name>', 'run on this target or pool of Settings; all paths are then paths there')
    .option('--agent <name>', 'a role or custom agent')
    .addOption(
      new Option('--sandbox <level>', "default: the project's, or workspace-write").choices([
        ...Sandbox.options,
        'none',
      ]),
    )
    .addOption(new Option('--approvals <mode>', "default: the project's, or ask").choices(ApprovalMode.options))
    .option('--worktree', 'work in a Git worktree of its own')
    .option('--base <ref>', 'with --worktree: the branch or commit to start from')
    .option('--uncommitted', 'with --worktree: bring your uncommitted work along')
    .option('--check', "run the project's check on the result, and give a failure back to the agent")
    .option('--check-command <command>', 'the same, with this command')
    .option('--review <run>', "review this run's changes, read-only; then a prompt is optional")
    .option('--name <name>', 'a name to find the run by')
    .option('--owner <label>', 'a label to filter by')
    .option('--add-dir <folder>', 'another folder that the agent may use; repeatable', collect)
    .option('--attach <file>', ATTACH, collect)
    .option('--instructions <file>', 'a file of standing instructions')
    .option('--conversation <id>', 'continue this conversation')
    .option('--timeout <seconds>', 'seconds of work; 0 for no limit', wholeNumber)
    .option('--max-tokens <count>', 'pause for a person after this many tokens', wholeNumber)
    .option('-d, --detach', 'print the id and return at once')
    .option('--json', 'print the run as JSON')
    .action(run);
  // These have their own flags above.
  const otherOptions = RequestedOptions.omit({ addDirs: true, instructionsFile: true, timeoutSec: true, check: true });
  for (const flag of flagsOf(otherOptions)) runCommand.addOption(flag);

  addTurnCommands(program);

  program
    .command('ls')
    .description('list runs, newest first')
    .addOption(new Option('--status <status>', 'only these').choices(StatusFilter.options))
    .option('--owner <label>', 'only those of this owner')
    .option('-n, --limit <count>', 'how many', wholeNumber, 30)
    .option('--json', 'print JSON')
    .action(async ({ json, ...filter }: JsonOption & Input<'runs.list'>) => {
      const list = await withHost((call) => call('runs.list', filter));
      if (json) return printJson(list);
      if (list.runs.length === 0) return print('No runs.');
      const rows = list.runs.map((each) => [
        String(each.id),
        each.status + (each.check ? `, check ${each.check.status}` : ''),
        each.name,
        shortFolder(describePlace({ ...each, cwd: projectFolder(each) }), homedir()) +
          (each.worktree?.state === 'open' ? ' (worktree)' : ''),
        each.title,
      ]);
      printTable([['ID', 'STATUS', 'NAME', 'FOLDER', 'TASK'], ...rows]);
      if (list.total > rows.length) warn(`these are the newest ${rows.length} of ${list.total}. --limit shows more.`);
    });

  program
    .command('show')
    .description("print a run's state and output")
    .argument('<run>', 'an id or a name')
    .option('-f, --follow', 'go on printing until it is idle or has ended')
    .option('--json', 'print the run as JSON; with --follow, each event as a line of JSON')
    .action((given: string, { json = false, follow }: JsonOption & { follow?: boolean }) =>
      withHost(async (call) => {
        const found = await call('runs.get', refOf(given));
        if (follow) {
          for (const caveat of caveatsOf(await printAsItGoes(call, found.id, json))) warn(caveat);
          return;
        }
        if (json) return printJson(found);
        print(`#${found.id} ${found.name}: ${found.status}`);
        const facts = [
          describePlace(found),
          describeAccess(found.options.access),
          `${totalTokens(found.usage)} tokens`,
        ];
        print(`${[...facts, describeCost(found.usage)].filter(Boolean).join(', ')}\n`);
        for await (const text of readWholeLines(call, found.id)) print(text);
        if (found.check) print(`check: ${describeCheck(found.check)}`);
        for (const caveat of caveatsOf(found)) print(caveat);
      }),
    );

  program
    .command('stop')
    .description('stop a run and end its processes')
    .argument('<run>', 'an id or a name')
    .option('--json', 'print the run as JSON')
    .action((given: string, { json }: JsonOption) =>
      withHost(async (call) => {
        const stopped = await call('runs.stop', { id: (await call('runs.get', refOf(given))).id });
        if (json) printJson(stopped);
        else print(`#${stopped.id} ${stopped.name}: ${stopped.status}`);
        for (const caveat of caveatsOf(stopped)) warn(caveat);
      }),
    );
}

async function run(words: string[], flags: RunFlags): Promise<void> {
  const { cwd, attach, addDir, instructions, conversation, timeout, worktree, checkCommand, detach, json, ...same } =
    flags;
  if (same.target && !cwd) throw new Error(`give --cwd, the folder to work in on ${same.target}.`);
  const full = (path: string): string => (same.target ? path : resolve(path));
  const author = same.review === undefined ? undefined : await withRun(same.review, async (_, found) => found);
  const request = parseOrExplain(RunRequest, {
    ...same,
    prompt:
      author && words.length === 0 && !inputOnStdin()
        ? DEFAULT_REVIEW_PROMPT
        : await promptFrom(words, 'belay run -p PROVIDER'),
    ...(author && !cwd ? { cwd: projectFolder(author), target: author.target } : { cwd: full(cwd ?? '.') }),
    ...(author && { review: author.id }),
    attachments: attach?.map((path) => resolve(path)),
    addDirs: addDir?.map(full),
    instructionsFile: instructions && full(instructions),
    conversationId: conversation,
    timeoutSec: timeout,
    check: checkCommand ?? same.check,
    isolation: worktree ? 'worktree' : undefined,
  });
  const result = await withHost(async (call) => {
    const started = await call('runs.start', request);
    return detach ? started : untilEnded(call, started.id);
  });
  if (json) printJson(result);
  else if (detach) print(String(result.id));
  else if (result.answer) print(result.answer);
  if (detach) return;
  if (result.worktree?.state === 'open' && !author) {
    const { path, branch } = result.worktree;
    warn(`the work is in ${path}, on the branch ${branch}. Apply, keep or discard it under Changes in the window.`);
  }
  if (result.check?.status === 'passed') warn(`check: ${describeCheck(result.check)}`);
  if (result.check?.status === 'failed' && result.check.output) warn(`the check printed:\n${result.check.output}`);
  for (const caveat of caveatsOf(result)) warn(caveat);
  if (result.status === 'succeeded') return;
  warn(`run ${result.id} ${result.status}. ${result.error?.message ?? ''}`);
  process.exitCode = 1;
}

/** Ctrl+C stops the run; any other end of this process leaves it going. */
async function untilEnded(call: Call, id: number): Promise<Run> {
  process.once('SIGINT', () => void call('runs.stop', { id }).catch(() => {}));
  const report = await waitFor(call, id, true);
  if (report.earlierTurns.length > 0) warn(`it was sent more messages. "belay show ${id}" has the earlier answers.`);
  return report;
}
