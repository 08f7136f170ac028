import { nameFiles, type Worktree } from '../../../shared/changes.ts';
import type { Run } from '../../../shared/run.ts';
import type { HandlersOf } from '../../callers/handlers.ts';
import { inGit, openWorktreeOf } from '../review/closing.ts';
import { measureUsage } from './disk.ts';
import { readOpenUpdate } from './open-update.ts';
import type { Workplace } from './plan.ts';
import { commitAll, pushBranch } from './publish.ts';
import { type RemovalParts, removeRun } from './remove-run.ts';
import type { Landing } from './service.ts';
import { abortUpdate, finishUpdate, update } from './update.ts';

export function landingHandlers(parts: RemovalParts & { landing: Landing }): HandlersOf<'landing'> {
  const { landing, store, projects } = parts;
  const runOf = (id: number): Run => parts.runs.get({ id });
  const worktreeOf = (id: number): Worktree => openWorktreeOf(runOf(id));

  async function commitAndPush(place: Workplace, message: string): Promise<void> {
    await commitAll(place, message);
    projects.ledger.updateWorktree(place.worktree.path, { pushed: await pushBranch(place) });
  }

  return {
    'landing.status': ({ id }) => landing.status(runOf(id)),
    'landing.plan': ({ id, act }) => landing.plan(runOf(id), act),
    'landing.draft': ({ id, of, notes }, caller) => landing.draft(runOf(id), of, notes, caller),
    'landing.commit': ({ id, version, message }) =>
      landing.perform(runOf(id), 'commit', version, async (place) => {
        if (place.uncommitted.length === 0) throw new Error('There is nothing to commit.');
        await commitAll(place, message);
      }),
    'landing.push': ({ id, version, message }) =>
      landing.perform(runOf(id), 'push', version, (place) => commitAndPush(place, message)),
    'landing.openPullRequest': ({ id, version, message, ...request }) =>
      landing.perform(runOf(id), 'pull-request', version, async (place) => {
        await commitAndPush(place, message || `${request.title}\n\n${request.body}`);
        return { link: await landing.pullRequests.open(place, request) };
      }),

    async 'landing.update'({ id, version, ...choice }, caller) {
      const { stopped, pushed, locks } = await landing.perform(runOf(id), 'update', version, (place) =>
        update(place, choice),
      );
      // Until its commits are in the worktree, a forced push must not count the remote's branch as its own.
      if (pushed && !stopped) projects.ledger.updateWorktree(worktreeOf(id).path, { pushed });
      if (locks.length > 0) {
        const notes = [
          { level: 'info' as const, text: `The update changed ${nameFiles(locks)}, so the set-up is due again.` },
        ];
        projects.placement.noteSetup(worktreeOf(id).path, {
          status: 'pending',
          wasTried: true,
          reusedLocks: [],
          notes,
        });
      }
      return landing.handOver(id, stopped, caller);
    },
    'landing.finishUpdate': async ({ id, version }, caller) =>
      landing.handOver(id, await landing.perform(runOf(id), 'finish-update', version, finishUpdate), caller),
    'landing.abortUpdate': ({ id }) => landing.exclusively(runOf(id), abortUpdate),
    async 'landing.sendConflicts'({ id }, caller) {
      const open = await inGit(parts, runOf(id), (session) => readOpenUpdate(session, worktreeOf(id)));
      if (!open?.conflicts.length) throw new Error('No conflict remains.');
      await landing.handOver(id, open, caller);
    },
    'landing.cancel': ({ id }) => landing.cancel(runOf(id)),

    'landing.pullRequest': ({ id }) => landing.pullRequests.show(worktreeOf(id)),
    'landing.sendFeedback': async ({ id, items }, caller) =>
      landing.send(id, await landing.pullRequests.feedback(worktreeOf(id), items), caller),

    'landing.usage': ({ id }) => measureUsage(parts, id ? [worktreeOf(id)] : store.worktrees.all()),
    'landing.removeRun': ({ id }) => removeRun(parts, runOf(id)),
  };
}
