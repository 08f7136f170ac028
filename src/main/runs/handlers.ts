import { setImmediate } from 'node:timers/promises';
import type { StoredEvent } from '../../shared/event.ts';
import { DEFAULT_REVIEW_PROMPT } from '../../shared/findings.ts';
import type { Run } from '../../shared/run.ts';
import { type HandlersOf, LONG_POLL_MS } from '../callers/handlers.ts';
import type { Topics } from '../callers/topics.ts';
import type { RunStore } from '../storage/run-store.ts';
import type { RunService } from './service.ts';
import { shortTitle } from './title.ts';

export function runHandlers(
  runs: RunService,
  store: RunStore,
  topics: Topics,
  titleOf: (run: Run) => Promise<string | undefined>,
): HandlersOf<'runs'> {
  async function page(id: number, after: number, limit: number): Promise<StoredEvent[]> {
    // A caller in this process that pages through a long run must not starve the others.
    await setImmediate();
    return store.eventsAfter(id, after, limit);
  }

  /** Neither the reply that resumes a conversation, such as "go on", nor the stock request for a review names it. */
  async function subjectOf(run: Run, prompt: string): Promise<string | undefined> {
    if (run.resumed) return titleOf(run);
    if (run.reviewOf === undefined || prompt !== DEFAULT_REVIEW_PROMPT) return undefined;
    return `Review: ${runs.get({ id: run.reviewOf }).title}`;
  }

  function editAll(ids: number[], fields: Partial<Run>): void {
    for (const id of ids) runs.edit(id, (run) => Object.assign(run, fields));
  }

  return {
    'runs.startFork': (request, caller) => runs.startFork(request, caller),
    async 'runs.start'(request, caller) {
      const run = await runs.start(request, caller);
      const title = await subjectOf(run, request.prompt);
      return title ? runs.edit(run.id, (each) => Object.assign(each, { title: shortTitle(title) })) : run;
    },
    async 'runs.get'(ref) {
      const run = runs.get(ref);
      if (!run.check) return run;
      await runs.refreshChecks([run]);
      return runs.get({ id: run.id });
    },
    async 'runs.report'({ id }, caller) {
      await runs.refreshChecks([runs.get({ id })]);
      return runs.report(id, caller);
    },
    async 'runs.list'(filter) {
      const list = store.list(filter);
      // A list must not wait for a target to connect.
      const checked = list.runs.filter(({ check, target }) => check && !target);
      await runs.refreshChecks(checked);
      return checked.length > 0 ? store.list(filter) : list;
    },
    'runs.find': (query) => store.find(query),
    'runs.updates': ({ since }) => store.updates(since),
    async 'runs.events'({ id, after, limit, wait }, { signal }) {
      await topics.until(`run:${id}`, () => runs.get({ id }).lastSeq > after || !wait, LONG_POLL_MS, signal);
      return page(id, after, limit);
    },
    'runs.eventsBefore': ({ id, before, limit }) => store.eventsBefore(id, before, limit),
    'runs.wait': ({ id, timeoutMs, untilExit }, caller) => runs.wait(id, timeoutMs, untilExit, caller),
    'runs.waitAny': ({ ids, timeoutMs, untilExit }, caller) => runs.waitAny(ids, timeoutMs, untilExit, caller),
    ...runs.conversation,
    'runs.send': (request, caller) => runs.messenger.send(request, caller),
    'runs.handOff': ({ id, provider, prompt }, caller) => runs.handOffRun(id, provider, prompt, caller),
    'runs.onQuota': ({ id, choice }, caller) => runs.chooseOnQuota(id, choice, caller),
    'runs.retryQuota': ({ id }) => runs.retryQuota(id),
    'runs.stop': ({ id }, caller) => runs.stop(id, caller),
    'runs.close': ({ id }, caller) => runs.close(id, caller),
    'runs.rename': ({ id, title }) => runs.rename(id, title),
    'runs.pin': ({ ids, pinned }) => editAll(ids, pinned ? { pinned, archived: undefined } : { pinned: undefined }),
    'runs.markRead': ({ ids, read }) => editAll(ids, { unread: read ? undefined : true }),
    'runs.archive': ({ ids, archived }) =>
      archived ? runs.archive(ids) : editAll(store.withDelegates(ids), { archived: undefined }),
  };
}
