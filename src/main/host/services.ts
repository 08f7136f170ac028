import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { MaxRuns } from '../../shared/settings.ts';
import { Changes } from '../api/changes.ts';
import { Inbox } from '../approvals/inbox.ts';
import { HistoryService } from '../history/service.ts';
import type { Environment } from '../process/cli.ts';
import { hostEnvironment } from '../process/host-environment.ts';
import { Supervisor } from '../process/supervisor.ts';
import type { Provider } from '../providers/provider.ts';
import { ProviderService } from '../providers/service.ts';
import { RuleService } from '../rules/service.ts';
import { attacher } from '../runs/attach.ts';
import { Journal } from '../runs/journal.ts';
import { recoverRuns } from '../runs/recovery.ts';
import { RunService } from '../runs/service.ts';
import { TurnQueue } from '../runs/turn-queue.ts';
import { Redactor } from '../secrets/redact.ts';
import { SettingsFile } from '../settings/settings-file.ts';
import { openDatabase, runsDatabase } from '../store/database.ts';
import { DecisionLog } from '../store/decision-log.ts';
import { RuleStore } from '../store/rule-store.ts';
import { RunStore } from '../store/run-store.ts';
import { MIGRATIONS } from '../store/schema.ts';
import { Machines } from '../targets/machines.ts';
import { TerminalService } from '../terminals/service.ts';
import { ChangeStore } from '../worktrees/change-store.ts';
import { openWorktrees, type Worktrees } from '../worktrees/index.ts';

export interface Services {
  dataFolder: string;
  env: Environment;
  changes: Changes;
  settings: SettingsFile;
  supervisor: Supervisor;
  redactor: Redactor;
  store: RunStore;
  log: DecisionLog;
  journal: Journal;
  queue: TurnQueue;
  inbox: Inbox;
  rules: RuleService;
  machines: Machines;
  providers: ProviderService;
  runs: RunService;
  worktrees: Worktrees;
  terminals: TerminalService;
  history: HistoryService;
}

/** Builds a host's services. `cleanUp` takes what must be undone, last first, also if a later step fails. */
export async function openServices(
  dataFolder: string,
  startEnv: Environment,
  builtIn: Provider[],
  cleanUp: (step: () => unknown) => void,
): Promise<Services> {
  const slotOverride = readSlotOverride(startEnv);
  const databasePath = runsDatabase(dataFolder);
  const database = openDatabase(databasePath, MIGRATIONS);
  cleanUp(() => database.close());

  const changes = new Changes();
  const settings = new SettingsFile(dataFolder, () => changes.bump('settings'));
  cleanUp(() => settings.close());
  const store = new RunStore(database);
  const log = new DecisionLog(database);
  const journal = new Journal(store, databasePath, changes);
  cleanUp(() => journal.close());

  const supervisor = new Supervisor(dataFolder);
  await supervisor.sweep();
  recoverRuns(store, journal, log);
  // Closing does not do this while a tag store holds statements, and a copy of the file alone would then lack runs.
  cleanUp(() => database.exec('PRAGMA wal_checkpoint(TRUNCATE)'));
  const scratchFolder = join(dataFolder, 'scratch');
  rmSync(scratchFolder, { recursive: true, force: true });
  cleanUp(() => supervisor.close());

  const env = await hostEnvironment(startEnv, supervisor);
  const redactor = new Redactor(env);
  const machines = new Machines({ env, supervisor, dataFolder, scratchFolder, settings, redactor });
  cleanUp(() => machines.close());
  const providers = new ProviderService({ builtIn, settings, machines, changes });
  const queue = new TurnQueue(
    (target) => (target ? machines.slotsOf(target) : (slotOverride ?? settings.values.maxRuns)),
    () => changes.bump('host'),
  );
  changes.on('settings', () => queue.review());
  changes.on('providers', () => queue.review());
  const rules = new RuleService({ store: new RuleStore(database), changes, redactor, dataFolder, env });
  const inbox = new Inbox({ log, changes, redact: (text) => redactor.text(text), rule: (asked) => rules.rule(asked) });
  const worktrees = openWorktrees(machines, {
    ...{ store, redactor, changeStore: new ChangeStore(database) },
    edit: (id, change) => void runs.edit(id, change),
  });
  cleanUp(() => worktrees.settled());
  const attach = attacher({ dataFolder, providers, settings, worktrees: worktrees.placement });
  const parts = { dataFolder, changes, settings, redactor, store, journal, queue, inbox, machines, providers };
  const runs: RunService = new RunService({
    ...parts,
    attach,
    worktrees: worktrees.placement,
    tracker: worktrees.tracker,
  });
  cleanUp(() => runs.quit());
  const terminals = new TerminalService({ machines, providers, runs, supervisor, changes, scratchFolder });
  cleanUp(() => terminals.quit());
  const history = new HistoryService({
    ...{ dataFolder, runsPath: databasePath, env, changes, settings },
    forgetRuns: async (forgotten) => runs.forget(forgotten),
    worktrees: () => store.worktreeOwners().flatMap(({ worktree }) => worktree ?? []),
  });
  cleanUp(() => history.close());
  return { ...parts, env, supervisor, log, rules, runs, worktrees, terminals, history };
}

function readSlotOverride({ BELAY_MAX_RUNS: text }: Environment): number | undefined {
  if (!text) return undefined;
  const slots = MaxRuns.safeParse(Number(text)).data;
  if (slots === undefined) throw new Error(`BELAY_MAX_RUNS is "${text}". Set it to a whole number from 1 to 50.`);
  return slots;
}
