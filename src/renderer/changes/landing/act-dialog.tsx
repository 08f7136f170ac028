import { type ReactNode, type SyntheticEvent, useEffect, useRef, useState } from 'react';
import { countFiles, type Worktree } from '../../../shared/changes.ts';
import { CHECK_LABELS, describeCheck } from '../../../shared/check.ts';
import { messageOf } from '../../../shared/failure.ts';
import type { Act, ActPlan, Hook, UpdateMethod } from '../../../shared/landing.ts';
import type { RunSummary } from '../../../shared/run.ts';
import { isResting } from '../../../shared/run-status.ts';
import { call } from '../../host/connection.ts';
import { useFetched } from '../../host/use-fetched.ts';
import { Button } from '../../ui/button.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { Choice, Field } from '../../ui/field.tsx';
import { Revealed } from '../../ui/revealed.tsx';
import { ErrorText, Risk } from '../../ui/text.tsx';
import { announce, attempt, complain } from '../../ui/toasts.tsx';
import { useAction } from '../../ui/use-action.ts';
import { NameList } from '../consequences.tsx';
import { useWording, WordingFields } from './wording-fields.tsx';

const TITLES: Record<Act, string> = {
  commit: 'Commit',
  push: 'Push',
  'pull-request': 'Open pull request',
  update: 'Update',
  'finish-update': 'Finish the update',
};

interface Props {
  act: Act;
  run: RunSummary;
  worktree: Worktree;
  onClose(): void;
}

interface Choices {
  method: UpdateMethod;
  from: 'base' | 'remote';
  fetch: boolean;
  target: string;
  isDraft: boolean;
}

interface ChoiceProps {
  plan: ActPlan;
  worktree: Worktree;
  choices: Choices;
  choose(change: Partial<Choices>): void;
}

function Hooks({ hooks }: { hooks: Hook[] }): ReactNode {
  if (hooks.length === 0) return <p className="text-xs text-muted">This uses your own Git. No hook will run.</p>;
  const names = hooks.map(
    ({ event, source, isInWorktree }) => `${event}: ${source}${isInWorktree ? ' (the agent can edit this one)' : ''}`,
  );
  return (
    <div className="space-y-1.5">
      <Risk>Your own Git runs these hooks outside the sandbox, and they may run files that the agent wrote.</Risk>
      <NameList label="Hooks" names={names} />
    </div>
  );
}

function UpdateChoices({ plan, worktree, choices, choose }: ChoiceProps): ReactNode {
  const { method, from, fetch } = choices;
  return (
    <div className="flex flex-wrap gap-x-8 gap-y-2">
      <fieldset className="min-w-0">
        <legend className="mb-1 text-xs font-medium text-muted">Take in</legend>
        <Choice type="radio" name="from" checked={from === 'base'} onChange={() => choose({ from: 'base' })}>
          {worktree.baseBranch ?? 'Your checkout'}
        </Choice>
        {plan.remote && (
          <Choice type="radio" name="from" checked={from === 'remote'} onChange={() => choose({ from: 'remote' })}>
            What others pushed to this branch
          </Choice>
        )}
        {plan.upstream && from === 'base' && (
          <Choice type="checkbox" checked={fetch} onChange={(checked) => choose({ fetch: checked })}>
            Fetch {plan.upstream} first
          </Choice>
        )}
      </fieldset>
      <fieldset>
        <legend className="mb-1 text-xs font-medium text-muted">By</legend>
        <Choice type="radio" name="method" checked={method === 'merge'} onChange={() => choose({ method: 'merge' })}>
          Merge
        </Choice>
        <Choice type="radio" name="method" checked={method === 'rebase'} onChange={() => choose({ method: 'rebase' })}>
          Rebase
        </Choice>
      </fieldset>
      <p className="w-full text-muted">Conflicts go to the agent. Your checkout stays as it is.</p>
    </div>
  );
}

function PullRequestChoices({ plan, choices, choose }: ChoiceProps): ReactNode {
  return (
    <>
      <div className="flex items-end gap-4">
        <Field label="Into the branch">
          {(id) => (
            <input
              id={id}
              className="field"
              required
              value={choices.target}
              onChange={({ target }) => choose({ target: target.value })}
            />
          )}
        </Field>
        {!plan.withoutGh && (
          <Choice type="checkbox" checked={choices.isDraft} onChange={(isDraft) => choose({ isDraft })}>
            As a draft
          </Choice>
        )}
      </div>
      {plan.withoutGh && (
        <p className="text-muted">
          {plan.withoutGh} So the remote's own page opens in your browser, and Belay cannot follow the pull request.
        </p>
      )}
    </>
  );
}

function Destination({ plan, run, worktree }: { plan: ActPlan; run: RunSummary; worktree: Worktree }): ReactNode {
  const { remote, commits, replaces } = plan;
  return (
    <div className="space-y-1.5">
      <p className="wrap-anywhere">
        <Revealed text={`${worktree.branch} goes to ${remote?.name} (${remote?.url})`} />
        {commits.length > 0 ? ', with these commits:' : '.'}
      </p>
      {commits.length > 0 && <NameList label="Commits" names={commits} />}
      {replaces && (
        <Risk>This replaces the commits that you pushed before. It is refused if anyone else has pushed.</Risk>
      )}
      {run.check && run.check.status !== 'passed' && (
        <Risk>
          {CHECK_LABELS[run.check.status]}: {describeCheck(run.check)}
        </Risk>
      )}
    </div>
  );
}

function ActForm({ act, run, worktree, onClose, plan, reload }: Props & { plan: ActPlan; reload(): void }): ReactNode {
  const { id } = run;
  const { busy, error, run: perform } = useAction();
  const [choices, setChoices] = useState<Choices>({
    ...{ method: 'merge', from: 'base', fetch: true },
    ...{ target: plan.target ?? '', isDraft: false },
  });
  const form = useRef<HTMLFormElement>(null);
  // The form comes after the dialog has opened, with the focus on Close, where Enter would shut it.
  useEffect(() => form.current?.querySelector('input')?.focus(), []);
  const subject = act === 'pull-request' ? act : 'commit';
  const { title, body, clear } = useWording(run, subject);
  const commits = plan.uncommitted.length > 0 && act !== 'finish-update';
  const writes = commits || act === 'pull-request';
  const pushes = act === 'push' || act === 'pull-request';

  /** Resolves to what to tell the person. */
  async function carryOut(): Promise<string> {
    const { method, from, fetch, target, isDraft } = choices;
    const agreed = { id, version: plan.version, message: `${title}\n\n${body}` };
    if (act === 'pull-request') {
      const { link } = await call('landing.openPullRequest', { ...agreed, title, body, target, isDraft });
      if (link) await call('desktop.openLink', { url: link });
      else clear();
      return link ? 'Pushed. Finish the pull request in your browser.' : 'The pull request is open.';
    }
    if (act === 'commit' || act === 'push') {
      await call(`landing.${act}`, agreed);
      if (commits) clear();
      return act === 'commit' ? 'Committed.' : `Pushed to ${plan.remote?.name}.`;
    }
    const { conflicts } = await (act === 'update'
      ? call('landing.update', { ...agreed, method, from, fetch })
      : call('landing.finishUpdate', agreed));
    if (commits) clear();
    return conflicts.length > 0 ? `The conflicts in ${countFiles(conflicts.length)} went to the agent.` : 'Updated.';
  }

  function submit(event: SyntheticEvent): void {
    event.preventDefault();
    if (busy) return;
    perform(async () => {
      try {
        announce(await carryOut());
        if (form.current) onClose();
      } catch (failure) {
        // Git goes on when the dialog is closed, and its failure must still be seen.
        if (!form.current) complain(messageOf(failure));
        reload();
        throw failure;
      }
    });
  }

  const choosing = {
    plan,
    worktree,
    choices,
    choose: (change: Partial<Choices>) => setChoices({ ...choices, ...change }),
  };
  const label = act === 'push' && plan.replaces ? 'Force push' : TITLES[act];
  return (
    <form ref={form} className="space-y-3" onSubmit={submit}>
      {act === 'update' && <UpdateChoices {...choosing} />}
      {act === 'finish-update' && <p>This commits the files as they are now. A rebase may then meet more conflicts.</p>}
      {writes && <WordingFields run={run} of={subject} />}
      {act === 'pull-request' && <PullRequestChoices {...choosing} />}
      {commits && (
        <div className="space-y-1.5">
          <p>
            {act === 'commit' ? 'The commit has' : 'First it commits, with these words,'}{' '}
            {countFiles(plan.uncommitted.length)}:
          </p>
          <NameList label="Uncommitted files" names={plan.uncommitted.slice(0, 2000)} />
        </div>
      )}
      {pushes && <Destination plan={plan} run={run} worktree={worktree} />}
      <Hooks hooks={plan.hooks} />
      {error && !busy && <ErrorText>{error}</ErrorText>}
      <div className="flex items-center justify-end gap-2 border-t pt-3">
        {busy && <span className="flex-1 text-muted">Git is working…</span>}
        <Button onClick={busy ? () => attempt(call('landing.cancel', { id })) : onClose}>
          {busy ? 'Stop' : 'Cancel'}
        </Button>
        <Button look="primary" type="submit" busy={busy} disabled={!isResting(run.status)}>
          {label}
        </Button>
      </div>
    </form>
  );
}

/** One of the acts that the person does with their own Git, shown in full before anything runs. */
export function ActDialog(props: Props): ReactNode {
  const { act, run, onClose } = props;
  const question = { id: run.id, act };
  const fetched = useFetched(question, (asked) => call('landing.plan', asked), { version: isResting(run.status) });
  // The form stays, with the reason for a failure, also if no plan can be made after it.
  const [plan, setPlan] = useState<ActPlan>();
  if (fetched.value && fetched.value !== plan) setPlan(fetched.value);
  return (
    <Dialog title={TITLES[act]} open onClose={onClose}>
      {plan ? (
        <ActForm {...props} plan={plan} reload={fetched.reload} />
      ) : fetched.error ? (
        <ErrorText>{fetched.error}</ErrorText>
      ) : (
        <p className="text-muted">Looking at the worktree…</p>
      )}
    </Dialog>
  );
}
