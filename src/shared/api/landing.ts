import { z } from 'zod';
import type { ActPlan, LandingStatus, PullRequestDetails, Wording, WorktreeUsage } from '../landing.ts';
import { returns } from './method.ts';

const OfRun = z.strictObject({ id: z.number().int().positive() });
const Text = z.string().max(60_000);
/** `version` is that of the plan which the person saw. `message` is for the commit of what is uncommitted. */
const Agreed = OfRun.extend({ version: z.string(), message: Text.default('') });

export const landingApi = {
  'landing.status': returns<LandingStatus>()(OfRun),
  /** Starts nothing of the project's. */
  'landing.plan': returns<ActPlan>()(
    OfRun.extend({ act: z.enum(['commit', 'push', 'pull-request', 'update', 'finish-update']) }),
  ),
  /** Asks the run's agent, in a turn of its own. `notes` is what the person has written so far. */
  'landing.draft': returns<Wording>()(
    OfRun.extend({ of: z.enum(['commit', 'pull-request']), notes: Text.default('') }),
  ),
  'landing.commit': returns<void>()(Agreed),
  'landing.push': returns<void>()(Agreed),
  /** Pushes, and opens one through `gh`. Without that it returns a page on which the person can. */
  'landing.openPullRequest': returns<{ link: string | null }>()(
    Agreed.extend({
      title: z.string().trim().min(1, 'Give the pull request a title').max(256),
      body: Text.default(''),
      target: z.string().trim().min(1, 'Name the branch that the pull request is for'),
      isDraft: z.boolean().default(false),
    }),
  ),
  /** Takes in the base, or what others pushed to the worktree's own branch. Conflicts are sent to the agent. */
  'landing.update': returns<{ conflicts: string[] }>()(
    Agreed.extend({
      method: z.enum(['merge', 'rebase']),
      from: z.enum(['base', 'remote']).default('base'),
      fetch: z.boolean().default(true),
    }),
  ),
  /** Goes on once the conflicts are resolved. A rebase may meet more. */
  'landing.finishUpdate': returns<{ conflicts: string[] }>()(Agreed),
  'landing.abortUpdate': returns<void>()(OfRun),
  /** Sends the agent the conflicts that remain. */
  'landing.sendConflicts': returns<void>()(OfRun),
  /** Ends the act that is under way in the run's worktree, with its hooks. */
  'landing.cancel': returns<void>()(OfRun),
  'landing.pullRequest': returns<PullRequestDetails>()(OfRun),
  /** Sends the agent checks and comments, by their ids and as `landing.pullRequest` last gave them. */
  'landing.sendFeedback': returns<void>()(OfRun.extend({ items: z.array(z.string()).min(1).max(200) })),
  /** What the run's worktree occupies, or without `id`, each worktree and archive. */
  'landing.usage': returns<WorktreeUsage[]>()(OfRun.partial()),
  /** Deletes a run's record, and its worktree. Refuses a live run, and one with work that has not landed. */
  'landing.removeRun': returns<void>()(OfRun),
};
