import { ScanEye } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { projectFolder } from '../../../shared/changes.ts';
import { DEFAULT_REVIEW_PROMPT } from '../../../shared/findings.ts';
import type { RunSummary } from '../../../shared/run.ts';
import { call } from '../../host/connection.ts';
import { draftKey } from '../../stores/drafts.ts';
import { messageDrafts } from '../../stores/message-drafts.ts';
import type { AgentChoice } from '../../stores/new-agent-form.ts';
import { isUsable, useStatuses } from '../../stores/provider-statuses.ts';
import { rememberRuns } from '../../stores/runs.ts';
import { Button } from '../../ui/button.tsx';
import { Field } from '../../ui/field.tsx';
import { FormDialog } from '../../ui/form-dialog.tsx';
import { AgentSelect } from '../agent-select.tsx';

function ReviewDialog({ run, onClose }: { run: RunSummary; onClose(): void }): ReactNode {
  const { id, target } = run;
  const providers = useStatuses(target).filter(({ info }) =>
    info.access.some(({ access, refusal }) => access.sandbox === 'read-only' && refusal === null),
  );
  const [picked, setPicked] = useState<AgentChoice>();
  const key = draftKey('run', id, 'review');
  const { text } = messageDrafts.use(key);
  // Another provider is less likely to share the author's blind spots.
  const usable = providers.filter(({ status }) => isUsable(status));
  const suggested = usable.find(({ info }) => info.id !== run.provider) ?? usable[0] ?? providers[0];
  const agent = picked ?? { provider: suggested?.info.id ?? run.provider };

  async function start(): Promise<void> {
    const prompt = text.trim() || DEFAULT_REVIEW_PROMPT;
    const request = { ...agent, prompt, review: id, cwd: projectFolder(run), target, name: `review of #${id}` };
    rememberRuns([await call('runs.start', request)]);
    messageDrafts.clear(key);
  }
  return (
    <FormDialog title={`Review #${id}`} submitLabel="Start the review" onSubmit={start} onClose={onClose}>
      <p className="text-muted">
        A read-only agent gets the task and the diff. Its findings appear on their lines, and you choose which go back.
      </p>
      <div className="flex gap-3">
        <AgentSelect label="Reviewer" providers={providers} value={agent} onChange={setPicked} />
      </div>
      <Field label="What to look for (optional)">
        {(field) => (
          <textarea
            id={field}
            placeholder={DEFAULT_REVIEW_PROMPT}
            className="field block field-sizing-content max-h-64 min-h-16 resize-none"
            value={text}
            onChange={(event) => messageDrafts.edit(key, { text: event.target.value })}
          />
        )}
      </Field>
    </FormDialog>
  );
}

export function ReviewWith({ run }: { run: RunSummary }): ReactNode {
  const [isOpen, setOpen] = useState(false);
  if (!run.changes?.files) return null;
  return (
    <>
      <Button look="quiet" onClick={() => setOpen(true)}>
        <ScanEye size={13} />
        Review with…
      </Button>
      {isOpen && <ReviewDialog run={run} onClose={() => setOpen(false)} />}
    </>
  );
}
