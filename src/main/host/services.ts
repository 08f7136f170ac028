import { existsSync } from 'node:fs';
import { mkdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { MaxRuns } from '../../shared/settings.ts';
import { removeUnusedCaches } from '../approvals/confinement/caches.ts';
import { Inbox } from '../approvals/inbox.ts';
import type { CliSettings } from '../approvals/rules/cli-rules.ts';
import { RuleService } from '../approvals/rules/service.ts';
import { Topics } from '../callers/topics.ts';
import { HistoryService } from '../history/service.ts';
import { Machines } from '../machines/machines.ts';
import type { Environment } from '../machines/process/cli.ts';
import { hostEnvironment, withCallerVariables } from '../machines/process/host-environment.ts';
import { keepTakingStock } from '../machines/process/stock-taking.ts';
import { Supervisor } from '../machines/process/supervisor.ts';
import { openProjects, type ProjectServices } from '../projects/index.ts';
import { readPatch } from '../projects/review/patch.ts';
import { UndoNews } from '../projects/undo/news.ts';
import { UndoService } from '../projects/undo/service.ts';
import { readCliSettings } from '../providers/cli-settings.ts';
import type { Provider } from '../providers/provider.ts';
import { BUILT_IN_PROVIDERS } from '../providers/registry.ts';
import { ProviderService } from '../providers/service.ts';
import { WATCHERS } from '../providers/watchers.ts';
import { Journal } from '../runs/journal.ts';
import { recoverRuns } from '../runs/recovery.ts';
import { RunService } from '../runs/service.ts';
import { processStarter } from '../runs/start-process.ts';
import { TurnQueue } from '../runs/turn-queue.ts';
import { RunVariables } from '../runs/variables.ts';
import { openDatabase, runsDatabase } from '../storage/database.ts';
import { DecisionLog } from '../storage/decision-log.ts';
import { Log, logFailure } from '../storage/logger.ts';
import { Fingerprints } from '../storage/masking/fingerprints.ts';
import { Redactor } from '../storage/masking/redact.ts';
import { RuleStore } from '../storage/rule-store.ts';
import { RunStore } from '../storage/run-store.ts';
import { MIGRATIONS } from '../storage/schema.ts';
import { SettingsFile } from '../storage/settings/settings-file.ts';
import { VariableStore } from '../storage/variable-store.ts';
import { TerminalService } from '../terminals/service.ts';
import { WatchService } from '../terminals/watched/service.ts';

export interface Services {
  dataFolder: string;
  env: Environment;
  topics: Topics;
  settings: SettingsFile;
  supervisor: Supervisor;
  redactor: Redactor;
  store: RunStore;
  log: DecisionLog;
  journal: Journal;
  queue: TurnQueue;
  inbox: Inbox;
  rules: RuleService;
  cliSettings: CliSettings;
  machines: Machines;
  providers: ProviderService;
  variables: RunVariables;
  runs: RunService;
  projects: ProjectServices;
  undo: UndoService;
  terminals: TerminalService;
  history: HistoryService;
  watched: WatchService;
}

/** Builds a host's services. `cleanUp` takes what must be undone, last first, also if a later step fails. */
export async function openServices(
  dataFolder: string,
  startEnv: Environment,
  builtIn: Provider[],
  cleanUp: (step: () => unknown) => void,
): Promise<Services> {
  const hostLog = new Log(dataFolder, 'host', startEnv);
  cleanUp(() => hostLog.close());
  const slotOverride = readSlotOverride(startEnv);
  const databasePath = runsDatabase(dataFolder);
  const database = openDatabase(databasePath, MIGRATIONS);
  cleanUp(() => database.close());

  const topics = new Topics();
  const settings = new SettingsFile(dataFolder, () => topics.bump('settings'));
  cleanUp(() => settings.close());
  topics.on('settings', () => {
    hostLog.tracing = settings.values.traceProtocol;
  });
  const store = new RunStore(database);
  const log = new DecisionLog(database);
  const journal = new Journal(store, databasePath, topics);
  cleanUp(() => journal.close());

  const supervisor = new Supervisor(dataFolder);
  const scratchFolder = join(dataFolder, 'scratch');
  // A host that stops in order removes it, once all its processes have ended.
  if (existsSync(scratchFolder)) await supervisor.sweep();
  recoverRuns(store, journal, log);
  // Closing does not do this while a tag store holds statements, and a copy of the file alone would then lack runs.
  cleanUp(() => database.exec('PRAGMA wal_checkpoint(TRUNCATE)'));
  // Windows cannot remove a folder that some process still works in.
  const removeScratch = (): Promise<void> =>
    rm(scratchFolder, { recursive: true, force: true }).catch(logFailure('Scratch files were not removed.'));
  await removeScratch();
  await mkdir(scratchFolder, { recursive: true, mode: 0o700 });
  cleanUp(() => supervisor.close().then(removeScratch));
  // What cannot be removed now is tried again at the next start.
  removeUnusedCaches(dataFolder).catch(() => {});

  const env = await hostEnvironment(startEnv, supervisor);
  const redactor = new Redactor(env, new Fingerprints(join(dataFolder, 'runs.fingerprints')));
  hostLog.redactor = redactor;
  const machines = new Machines({ env, supervisor, dataFolder, scratchFolder, settings, redactor });
  cleanUp(() => machines.close());
  const providers = new ProviderService({ builtIn, settings, machines, supervisor, topics });
  const variables = new RunVariables({ store: new VariableStore(database, dataFolder), providers, redactor });
  const queue = new TurnQueue(
    (target) => (target ? machines.slotsOf(target) : (slotOverride ?? settings.values.maxRuns)),
    () => topics.bump('host'),
  );
  if (process.platform === 'darwin') cleanUp(keepTakingStock(supervisor, () => queue.load.used > 0));
  topics.on('settings', () => queue.review());
  topics.on('providers', () => queue.review());
  const environmentOf = (runId: number): Environment => withCallerVariables(env, variables.of(runId), process.platform);
  const cliSettings = readCliSettings(BUILT_IN_PROVIDERS, machines.local, environmentOf);
  const rules = new RuleService({
    settings,
    store: new RuleStore(database),
    topics,
    redactor,
    dataFolder,
    environmentOf,
  });
  const inbox = new Inbox({
    log,
    topics,
    redact: (text) => redactor.text(text),
    rule: (asked) => rules.rule(asked),
    runById: (id) => journal.get(id),
  });
  const projects = openProjects({
    ...{ database, store, redactor, machines, settings },
    rules: () => rules.list().rules,
    edit: (id, change) => void runs.edit(id, change),
  });
  cleanUp(() => projects.close());
  const startProcess = processStarter({ rules, cliSettings, dataFolder, providers, variables, projects });
  const parts = {
    dataFolder,
    topics,
    settings,
    redactor,
    store,
    journal,
    queue,
    inbox,
    machines,
    providers,
    variables,
  };
  const runs: RunService = new RunService({
    ...parts,
    startProcess,
    projects: projects.projects,
    worktrees: projects.placement,
    tracker: projects.tracker,
    undoNews: new UndoNews(projects.undoStore),
    reviewStore: projects.reviewStore,
    readPatch: (run) => readPatch({ projects, redactor }, run, {}),
  });
  cleanUp(() => runs.quit());
  const undo = new UndoService({ ...parts, runs, projects });
  cleanUp(() => undo.settled());
  const terminals = new TerminalService({ machines, providers, runs, variables, supervisor, topics, scratchFolder });
  cleanUp(() => terminals.quit());
  const history = new HistoryService({
    ...{ dataFolder, runsPath: databasePath, env, topics, settings, log },
    async forgetRuns(forgotten) {
      runs.forget(forgotten);
      void projects.checkpoints.tidy();
    },
    worktrees: () => store.worktrees.all(),
  });
  cleanUp(() => history.close());
  const cli = { machine: machines.local, home: machines.local.home, env };
  const watched = new WatchService({ ...parts, watchers: WATCHERS, cli, supervisor, history });
  cleanUp(() => watched.close());
  return { ...parts, env, supervisor, log, rules, cliSettings, runs, projects, undo, terminals, history, watched };
}

function readSlotOverride({ BELAY_MAX_RUNS: text }: Environment): number | undefined {
  if (!text) return undefined;
  const slots = MaxRuns.safeParse(Number(text)).data;
  if (slots === undefined) throw new Error(`BELAY_MAX_RUNS is "${text}". Set it to a whole number from 1 to 50.`);
  return slots;
}
