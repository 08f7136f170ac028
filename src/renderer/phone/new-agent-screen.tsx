import { type ReactNode, type SyntheticEvent, useEffect } from 'react';
import { describeAccess, READ_ONLY } from '../../shared/access.ts';
import { call } from '../host/connection.ts';
import { defineDrafts } from '../stores/drafts.ts';
import { useShortFolder } from '../stores/host.ts';
import { markSent, messageDrafts, NEW_AGENT_DRAFT } from '../stores/message-drafts.ts';
import { useProviders } from '../stores/providers.ts';
import { useRuns } from '../stores/runs.ts';
import { Button } from '../ui/button.tsx';
import { Choice, Field, Select } from '../ui/field.tsx';
import { folderName } from '../ui/format.ts';
import { ErrorText } from '../ui/text.tsx';
import { attempt } from '../ui/toasts.tsx';
import { useAction } from '../ui/use-action.ts';
import { Empty, Header, Page } from './frame.tsx';
import { goTo } from './route.ts';
import { refreshDevice, useDevice, useIsCurrent } from './store.ts';

/** Kept for the next agent too. */
const choices = defineDrafts('choices', { folder: '', provider: '', worktree: false, readOnly: false, check: true });

export function NewAgentScreen(): ReactNode {
  const projects = useDevice(({ view }) => view?.projects) ?? [];
  const providers = useProviders(({ list }) => list);
  const chosen = choices.use(NEW_AGENT_DRAFT);
  const { text } = messageDrafts.use(NEW_AGENT_DRAFT);
  const { busy, error, run } = useAction();
  const isCurrent = useIsCurrent();
  const canStart = isCurrent && !busy && text.trim() !== '';
  const project = projects.find(({ folder }) => folder === chosen.folder) ?? projects[0];
  // A device is not told which are installed, but one that has run is.
  const lastUsed = useRuns(({ byId }) => byId.get(Math.max(...byId.keys()))?.provider);
  const provider = providers.find(({ id }) => id === (chosen.provider || lastUsed)) ?? providers[0];
  const mustOnlyRead = project?.level.sandbox === 'read-only';
  const isReadOnly = chosen.readOnly || mustOnlyRead;
  const canCheck = project?.hasCheck && !isReadOnly;
  const path = useShortFolder(project?.folder ?? '');
  const choose = (change: Partial<typeof chosen>): void => choices.edit(NEW_AGENT_DRAFT, change);
  // The host does not announce a new project.
  useEffect(() => attempt(refreshDevice()), []);

  function start(event: SyntheticEvent): void {
    event.preventDefault();
    if (!project || !provider || !canStart) return;
    run(async () => {
      const { id } = await call('runs.start', {
        provider: provider.id,
        cwd: project.folder,
        prompt: text,
        keepOpen: true,
        isolation: chosen.worktree ? 'worktree' : undefined,
        sandbox: isReadOnly ? 'read-only' : undefined,
        check: (canCheck && chosen.check) || undefined,
      });
      markSent(NEW_AGENT_DRAFT, text, id);
      goTo(`run=${id}`, 'replace');
    });
  }

  return (
    <>
      <Header
        back
        title="New agent"
        detail={project && `${path} · ${describeAccess(isReadOnly ? READ_ONLY : project.level)}`}
      />
      <Page>
        {project && provider && (
          <form className="space-y-3" onSubmit={start}>
            <div className="flex gap-2">
              <Select
                label="Project"
                value={project.folder}
                options={projects.map(({ folder }) => ({ value: folder, label: folderName(folder) }))}
                onChange={(folder) => choose({ folder })}
              />
              <Select
                label="Agent"
                value={provider.id}
                options={providers.map(({ id, label }) => ({ value: id, label }))}
                onChange={(id) => choose({ provider: id })}
              />
            </div>
            <Field label="Prompt">
              {(id) => (
                <textarea
                  id={id}
                  rows={7}
                  placeholder="What should the agent do?"
                  className="field block resize-none"
                  value={text}
                  onChange={({ target }) => messageDrafts.edit(NEW_AGENT_DRAFT, { text: target.value })}
                />
              )}
            </Field>
            <div>
              <Choice type="checkbox" checked={chosen.worktree} onChange={(worktree) => choose({ worktree })}>
                In a worktree of its own
              </Choice>
              <Choice
                type="checkbox"
                checked={isReadOnly}
                disabled={mustOnlyRead}
                onChange={(readOnly) => choose({ readOnly })}
              >
                Read-only
              </Choice>
              {canCheck && (
                <Choice type="checkbox" checked={chosen.check} onChange={(check) => choose({ check })}>
                  Run the project’s check on the result
                </Choice>
              )}
            </div>
            {error && <ErrorText>{error}</ErrorText>}
            <Button look="primary" type="submit" className="w-full" disabled={!canStart}>
              Start
            </Button>
          </form>
        )}
        {isCurrent && !project && <Empty>Belay knows no project yet. Add one in Settings at the computer.</Empty>}
      </Page>
    </>
  );
}
