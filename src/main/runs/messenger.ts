import { isWithin } from '../../shared/access.ts';
import type { Input } from '../../shared/api/index.ts';
import type { CallerRecord } from '../../shared/caller.ts';
import type { Message, UndeliveredMessage } from '../../shared/message.ts';
import type { Run } from '../../shared/run.ts';
import { isResting } from '../../shared/run-status.ts';
import { type Caller, recordOf } from '../callers/caller.ts';
import { checkChoices, setChoices } from './choices.ts';
import { composeMessage } from './compose.ts';
import { answerableFor, ceilingOf, checkLevelWithin, checkWithinParent } from './limits.ts';
import type { LiveRun } from './live-run.ts';
import type { RunParts } from './parts.ts';

const MAX_QUEUED_MESSAGES = 100;

/** Takes callers' messages to runs. */
export class Messenger {
  readonly #parts: RunParts;

  constructor(parts: RunParts) {
    this.#parts = parts;
  }

  /** Queues the unsent messages named by `resend`, and then `prompt`: all of them, or none. */
  async send(request: Input<'runs.send'>, caller: Caller): Promise<Run> {
    const { runs, outbox, variables, providers, worktrees } = this.#parts;
    const { id, prompt, attachments = [], resend = [], when, model, effort, finish } = request;
    const isNew = prompt !== undefined || attachments.length > 0;
    const count = resend.length + Number(isNew);
    if (count === 0 && (model || effort)) throw new Error('A model or an effort goes with a message. Give a prompt.');
    if (count === 0 && !finish) throw new Error('Give a prompt or messages to resend, or set finish to end the run.');
    if (count > 0) {
      const to = runs.read({ id });
      checkChoices({ model, effort }, providers.get(to.provider));
      if (to.target && isResting(to.status)) await worktrees.checkPresent(to);
      const written = isNew ? await composeMessage(this.#parts, request, to, caller) : undefined;
      if (runs.find(id)?.isStopping) await runs.untilDetached(id);
      const run = runs.read({ id });
      this.#checkCanTake(run, count, caller);
      const again = unsentOf(run, resend).map((each) => ({ message: outbox.whole(each), author: each.sender }));
      if (!runs.find(id)) variables.resume(run, caller);
      const live = runs.revive(run);
      live.run.closed = false;
      live.run.archived = undefined;
      setChoices(live.run, { model, effort });
      for (const { message } of again) outbox.remove(live.run, message.id);
      for (const { message, author } of again) this.post(live, message, caller, author);
      if (written) this.post(live, written, caller);
      if (written && when === 'now') live.dispatch({ type: 'steer', id: written.id });
    }
    if (finish) runs.find(id)?.dispatch({ type: 'finish' });
    return runs.read({ id });
  }

  /**
   * Queues a message, behind a card if the run's level is above the sender's ceiling: steering a run is as good as
   * starting one. A message that is sent again is held to its `author`'s ceiling too, or one click would pass what a
   * person has denied.
   */
  post(live: LiveRun, message: Message, caller: Caller, author?: CallerRecord): void {
    const asker = answerableFor(live.run, caller);
    const limited = [
      ...(asker.rights.has('exceedCeiling') ? [] : [recordOf(asker)]),
      ...(author && author.kind !== 'window' ? [author] : []),
    ];
    const levels = this.#parts.projects.levelsOf(live.run);
    const needsGrant = limited.find(
      (each) =>
        !live.grantedTo.has(each.id) &&
        !isWithin(live.run.options.access, ceilingOf(this.#parts.settings.values, each, levels)),
    );
    this.#parts.reports.owe(live.run, caller);
    this.#parts.outbox.add(live.run, message, author ?? recordOf(caller));
    live.dispatch({ type: 'message', message: { ...message, needsGrant: needsGrant ?? null } });
  }

  #checkCanTake(run: Run, count: number, caller: Caller): void {
    const { settings, runs, worktrees, conversations } = this.#parts;
    settings.requireValid();
    runs.checkAccepting();
    const sender = caller.runId === undefined ? undefined : runs.requireWorking(caller.runId);
    // A parent's folders were checked when the run started, and a worktree made since would fail that check. So only
    // its level, which can change, is checked again.
    if (sender?.id === run.parentId) checkLevelWithin(run.options.access, sender);
    else if (sender) checkWithinParent(run, sender);
    worktrees.checkUsable(run);
    conversations.check(run, run.id);
    if (run.messages.filter(({ state }) => state === 'queued').length + count > MAX_QUEUED_MESSAGES) {
      throw new Error(`At most ${MAX_QUEUED_MESSAGES} messages can wait for run ${run.id}. Let it catch up first.`);
    }
  }
}

/** In the order in which they were written. */
function unsentOf(run: Run, ids: string[]): UndeliveredMessage[] {
  const unsent = run.messages.filter(({ id, state }) => state === 'unsent' && ids.includes(id));
  const missing = ids.find((id) => !unsent.some((message) => message.id === id));
  if (missing === undefined) return unsent;
  throw new Error(`Run ${run.id} has no unsent message ${missing}. It may have been sent or discarded since.`);
}
