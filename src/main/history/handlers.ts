import { existsSync } from 'node:fs';
import type { RunEvent } from '../../shared/event.ts';
import type { Conversation, ConversationDetail, IndexStatus, Resume } from '../../shared/history.ts';
import type { Run } from '../../shared/run.ts';
import { isLeased, LEASE_ENDED } from '../../shared/target.ts';
import type { Caller } from '../callers/caller.ts';
import type { HandlersOf } from '../callers/handlers.ts';
import { withDeadline } from '../deadline.ts';
import type { Environment } from '../machines/process/cli.ts';
import type { RunService } from '../runs/service.ts';
import type { RunVariables } from '../runs/variables.ts';
import type { RunStore } from '../storage/run-store.ts';
import type { SettingsFile } from '../storage/settings/settings-file.ts';
import { type Agent, agentScope, projectScope, type Scope } from './access.ts';
import type { HistoryService } from './service.ts';

/** How long a caller that cannot watch for changes waits for what is new. */
const CATCH_UP_MS = 10_000;

interface Parts {
  history: HistoryService;
  settings: SettingsFile;
  store: RunStore;
  runs: RunService;
  variables: RunVariables;
  env: Environment;
}

export function historyHandlers({ history, settings, store, runs, variables, env }: Parts): HandlersOf<'history'> {
  const { worker } = history;
  history.alsoMask(() => variables.secrets);

  /** `null` for the user. Whatever Belay started counts as an agent, also when it calls through the command line. */
  function agentOf({ rights, runId, folder, name, startedByBelay }: Caller): Agent | null {
    if (rights.has('readAllHistory')) return null;
    // An agent can change its own folder, but not its run's.
    const run = store.get(runId ?? 0);
    return { folder: run?.cwd ?? folder ?? '/', worktree: run?.worktree, client: startedByBelay ? null : name };
  }

  async function scoped<Input extends Scope>(input: Input, caller: Caller): Promise<Input & Scope> {
    const agent = agentOf(caller);
    const access = agent && settings.requireValid().historyAccess;
    return { ...input, ...(access ? agentScope(agent, input.project, access, env) : projectScope(input.project)) };
  }

  /** A sync that fails leaves what was indexed readable, and shows in the status. */
  function caughtUp(): Promise<void> {
    return withDeadline(
      history.sync().catch(() => {}),
      CATCH_UP_MS,
      () => {},
    );
  }

  /** The window gets what there is at once, and is told of the rest. */
  async function current<Input extends Scope>(input: Input, caller: Caller): Promise<Input & Scope> {
    const checked = await scoped(input, caller);
    if (caller.kind === 'window') history.viewed();
    else await caughtUp();
    return checked;
  }

  /** The paths of damaged files name other projects. */
  async function statusFor(caller: Caller): Promise<IndexStatus> {
    const status = await history.status();
    return agentOf(caller) ? { ...status, damaged: [] } : status;
  }

  /** Run ids start again when `belay.db` is moved away. */
  function runOf({ runId, conversationId }: Conversation): Run | undefined {
    const run = store.get(runId ?? 0);
    return run?.conversationId === conversationId ? run : undefined;
  }

  function checkedResume(found: ConversationDetail): Resume {
    const { resume } = found;
    if (!resume.possible) return resume;
    if (isLeased(found)) return { possible: false, reason: LEASE_ENDED };
    if (found.target === null && !existsSync(resume.cwd)) {
      return { possible: false, reason: `Its folder is gone: ${resume.cwd}. Restore it to go on.` };
    }
    if (runOf(found)) return resume;
    if (found.target === null) return { ...resume, runId: null };
    return { possible: false, reason: `It ran on ${found.target}, and Belay's record of that run is gone.` };
  }

  return {
    'history.list': async (input, caller) => worker.call('list', await current(input, caller)),
    'history.search': async (input, caller) => worker.call('search', await current(input, caller)),
    'history.facets': async (input, caller) => worker.call('facets', await current(input, caller)),
    async 'history.recentProjects'(_input, caller) {
      const { conversations } = await worker.call(
        'list',
        await current({ offset: 0, limit: 500, project: undefined }, caller),
      );
      const folders = conversations.flatMap(({ project, target }) => (project && !target ? project : []));
      return [...new Set(folders)].filter((folder) => existsSync(folder));
    },
    'history.usage': async (input, caller) => worker.call('usage', await current(input, caller)),
    async 'history.get'(input, caller) {
      const found = await worker.call(
        'detail',
        await current(input, caller),
        settings.state.problem ? null : history.policy(),
      );
      return { ...found, resume: checkedResume(found) };
    },
    'history.events': async ({ after, limit, ...ref }, caller) =>
      worker.call('events', await scoped(ref, caller), after, limit),
    'history.export': async ({ format, cursor, ...ref }, caller) =>
      worker.call('export', await scoped(ref, caller), format, cursor),
    async 'history.handOff'({ id, provider, prompt }, caller) {
      const found = await worker.call('detail', { id }, null);
      const run = runOf(found) ?? null;
      const cwd = run?.cwd ?? found.cwd;
      if (cwd === null) throw new Error('The CLI did not record in which folder this conversation began.');
      async function* events(after = 0): AsyncGenerator<RunEvent> {
        const page = await worker.call('events', { id }, after, 500);
        yield* page.map(({ event }) => event);
        if (page.length > 0) yield* events(page.at(-1)?.seq);
      }
      return runs.handOff(
        { ...found, cwd, target: found.target ?? undefined, run, events: events() },
        provider,
        prompt,
        caller,
      );
    },
    async 'history.countDoomed'(proposed) {
      await caughtUp();
      return worker.call('countDoomed', history.policy(proposed));
    },
    'history.status'(_input, caller) {
      if (caller.kind === 'window') history.viewed();
      return statusFor(caller);
    },
    'history.sync': (_input, caller) => history.sync().then(() => statusFor(caller)),
    'history.rebuild': (_input, caller) => history.sync({ rebuild: true }).then(() => statusFor(caller)),
    'history.delete': ({ id }) => worker.call('delete', id, history.policy()),
  };
}
