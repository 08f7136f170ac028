import type { ReactNode, SyntheticEvent } from 'react';
import { describeAccess } from '../../shared/access.ts';
import { AccessPicker } from '../access/access-picker.tsx';
import { startComparison } from '../changes/compare/start.ts';
import { call } from '../host/connection.ts';
import { BoxProblem, MessageBox } from '../message-box/message-box.tsx';
import { firstPrompts } from '../message-box/recall.ts';
import { runCommands } from '../message-box/run-commands.ts';
import { type Tuning, tuningCommands } from '../message-box/turn-settings.ts';
import { useComposer } from '../message-box/use-composer.ts';
import { expandHome } from '../stores/host.ts';
import { NEW_AGENT_DRAFT } from '../stores/message-drafts.ts';
import { closeNewAgent, useNavigation } from '../stores/navigation.ts';
import { folderOn, PER_CLI, PER_RUN, useForm } from '../stores/new-agent-form.ts';
import { showRun } from '../stores/panes.ts';
import { describeStatus, isUsable, useStatuses } from '../stores/provider-statuses.ts';
import { useKnownTarget } from '../stores/targets.ts';
import { Button } from '../ui/button.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { Choice, Field, Select } from '../ui/field.tsx';
import { counted, dotted, formatTokens } from '../ui/format.ts';
import { isShortcut, shortcutLabel } from '../ui/shortcut.ts';
import { Key } from '../ui/text.tsx';
import { attempt } from '../ui/toasts.tsx';
import { AgentFields, ProviderNotes } from './agent-fields.tsx';
import { OptionsFold } from './options-fold.tsx';
import { ProjectField } from './project-field.tsx';
import { SignInStep } from './sign-in-step.tsx';
import { chosenStart, useScriptsSummary } from './start-fields.tsx';
import { useAccess } from './use-access.ts';
import { WorktreeFields } from './worktree-fields.tsx';

const START = { key: 'Enter' };

const NOT_BEGUN = 'There is no conversation yet.';

function NewAgentForm(): ReactNode {
  const form = useForm();
  const target = useKnownTarget(form.target);
  const folder = folderOn(target, form);
  const place = { cwd: expandHome(folder, target), target };
  const providers = useStatuses(target);
  // The default is the first that is usable or still being checked, so that it does not depend on who answers first.
  const chosen =
    providers.find(({ info }) => info.id === form.provider) ??
    providers.find(({ status }) => !status || isUsable(status)) ??
    providers.find(({ status }) => status?.installed && status.supported) ??
    providers[0];
  const { levels, access, remember } = useAccess(chosen?.info, place);
  const tuning: Tuning = {
    to: { provider: chosen?.info.id ?? '', ...place },
    settings: { model: form.model || null, effort: form.effort || null, plan: form.plan },
    async change({ model = form.model, effort = form.effort, plan = form.plan }) {
      useForm.setState({ model: model ?? '', effort: effort ?? '', plan });
    },
  };
  const commands = [...tuningCommands(tuning, NOT_BEGUN), ...runCommands(tuning.to.provider, NOT_BEGUN)];
  const composer = useComposer(NEW_AGENT_DRAFT, tuning.to, commands);
  const scripts = useScriptsSummary(place, form.worktree || form.rivals.length > 0);
  if (!chosen) return null;
  const { info, status } = chosen;
  const { rivals } = form;
  const isolation = form.worktree ? 'worktree' : undefined;

  function start(event?: SyntheticEvent): void {
    event?.preventDefault();
    composer.submit(async (message) => {
      const request = {
        provider: info.id,
        ...message,
        ...place,
        model: form.model || undefined,
        effort: form.effort || undefined,
        agent: form.role?.name,
        maxTokens: form.maxTokens ? Number(form.maxTokens) : undefined,
        plan: form.plan,
        keepOpen: true,
        ...access,
        ...(await chosenStart(place, isolation !== undefined || rivals.length > 0)),
      };
      let startedId: number | undefined;
      if (rivals.length > 0) {
        await startComparison(request, rivals);
      } else {
        const { id } = await call('runs.start', { ...request, isolation });
        startedId = id;
        attempt(showRun(id));
      }
      attempt(remember());
      useForm.setState({ ...PER_RUN, provider: info.id, hasStarted: true });
      closeNewAgent();
      return startedId;
    });
  }

  const providerField = (
    <Select
      label="Provider"
      value={info.id}
      options={providers.map((each) => ({
        value: each.info.id,
        label: isUsable(each.status) ? each.info.label : `${each.info.label} (${describeStatus(each.status)})`,
      }))}
      onChange={(provider) => useForm.setState({ provider, ...PER_CLI })}
    />
  );
  const accessField = (
    <AccessPicker levels={levels} value={access} onChange={(level) => useForm.setState({ access: level })} />
  );
  const summary = dotted(
    info.label,
    form.model,
    form.effort,
    form.role?.name,
    describeAccess(access),
    rivals.length > 0
      ? `compared with ${counted(rivals.length, 'other')}`
      : isolation
        ? 'in a worktree'
        : 'in the folder itself',
    scripts,
    form.maxTokens && `budget ${formatTokens(Number(form.maxTokens))}`,
  );

  return (
    <form className="space-y-3" onSubmit={start}>
      <ProjectField target={target} folder={folder} />
      <Field label="Prompt">
        {(id) => (
          <MessageBox
            id={id}
            data-first-field
            required
            composer={composer}
            recall={firstPrompts}
            placeholder="What should the agent do?"
            className="max-h-64 min-h-24"
          >
            <span className="text-muted">@ for files, / for commands</span>
          </MessageBox>
        )}
      </Field>
      {!form.hasStarted && providerField}
      <ProviderNotes info={info} status={status} />
      {status?.signedIn === false && <SignInStep key={info.id} info={info} target={status.target} />}
      {!form.hasStarted && accessField}
      <OptionsFold summary={summary}>
        {form.hasStarted && providerField}
        <AgentFields key={info.id} provider={info.id} status={status} />
        {form.hasStarted && accessField}
        <WorktreeFields {...place} provider={info.id} />
      </OptionsFold>
      {/* In a short window the form scrolls, and Start and its error stay in sight. */}
      <div className="sticky -bottom-5 -mb-5 flex flex-wrap items-center gap-2 border-t bg-panel pt-3 pb-5">
        {composer.problem && (
          <div className="w-full">
            <BoxProblem composer={composer} onSend={start} />
          </div>
        )}
        <div className="flex-1">
          <Choice type="checkbox" checked={form.plan} onChange={(plan) => useForm.setState({ plan })}>
            Propose a plan first
          </Choice>
        </div>
        <Key>{shortcutLabel(START)}</Key>
        <Button look="primary" type="submit" busy={composer.busy}>
          Start
        </Button>
      </div>
    </form>
  );
}

export function NewAgentDialog(): ReactNode {
  const open = useNavigation(({ newAgentOpen }) => newAgentOpen);
  return (
    <Dialog
      title="New agent"
      open={open}
      onClose={closeNewAgent}
      onKeyDown={(event) => isShortcut(event, START) && event.currentTarget.querySelector('form')?.requestSubmit()}
    >
      <NewAgentForm />
    </Dialog>
  );
}
