import type { ReactNode } from 'react';
import type { Wording } from '../../../shared/landing.ts';
import type { RunSummary } from '../../../shared/run.ts';
import { isResting } from '../../../shared/run-status.ts';
import { call } from '../../host/connection.ts';
import { type DraftKind, defineDrafts, draftKey } from '../../stores/drafts.ts';
import { Button } from '../../ui/button.tsx';
import { Field } from '../../ui/field.tsx';
import { ErrorText } from '../../ui/text.tsx';
import { useAction } from '../../ui/use-action.ts';

export type Subject = 'commit' | 'pull-request';

const LABELS = { commit: ['Commit message', 'Details'], 'pull-request': ['Title', 'Description'] } as const;

/** Until the title has been written, the run's own stands for it. */
const drafts: DraftKind<{ title: string | null; body: string }> = defineDrafts<{ title: string | null; body: string }>(
  'landing',
  { title: null, body: '' },
);

export function useWording(run: RunSummary, of: Subject): Wording & { clear(): void } {
  const key = draftKey('run', run.id, of);
  const { title, body } = drafts.use(key);
  return { title: title ?? run.title, body, clear: () => drafts.clear(key) };
}

export function WordingFields({ run, of }: { run: RunSummary; of: Subject }): ReactNode {
  const key = draftKey('run', run.id, of);
  const { title, body } = useWording(run, of);
  const { busy, error, run: perform } = useAction();
  async function askAgent(): Promise<void> {
    const notes = [drafts.get(key).title, body].filter(Boolean).join('\n\n');
    drafts.edit(key, await call('landing.draft', { id: run.id, of, notes }));
  }
  return (
    <div className="space-y-2">
      <Field label={LABELS[of][0]}>
        {(id) => (
          <input
            id={id}
            className="field"
            required
            readOnly={busy}
            value={title}
            onChange={({ target }) => drafts.edit(key, { title: target.value })}
          />
        )}
      </Field>
      <Field label={LABELS[of][1]}>
        {(id) => (
          <textarea
            id={id}
            className="field"
            rows={of === 'commit' ? 3 : 7}
            readOnly={busy}
            value={body}
            onChange={({ target }) => drafts.edit(key, { body: target.value })}
          />
        )}
      </Field>
      <div className="flex items-center gap-2">
        <Button busy={busy} disabled={!busy && !isResting(run.status)} onClick={() => busy || perform(askAgent)}>
          Have the agent draft it
        </Button>
        <span role="status" className="text-xs text-muted">
          {run.status === 'waiting'
            ? 'The agent is waiting for you. Close this to answer it; the draft is kept.'
            : busy
              ? 'The agent is writing…'
              : 'It starts from what you have written.'}
        </span>
      </div>
      {error && <ErrorText>{error}</ErrorText>}
    </div>
  );
}
