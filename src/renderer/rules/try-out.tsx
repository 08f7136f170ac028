import { type ReactNode, type SyntheticEvent, useState } from 'react';
import { describeRule, type Trial } from '../../shared/rule.ts';
import { call } from '../host/connection.ts';
import { expandHome } from '../stores/host.ts';
import { useForm } from '../stores/new-agent-form.ts';
import { FolderField } from '../targets/folder-field.tsx';
import { MachineSelect } from '../targets/machine-select.tsx';
import { Button } from '../ui/button.tsx';
import { Select } from '../ui/field.tsx';
import { Mark } from '../ui/mark.tsx';
import { Revealed } from '../ui/revealed.tsx';
import { ErrorText } from '../ui/text.tsx';
import { TextField } from '../ui/text-field.tsx';
import { useAction } from '../ui/use-action.ts';
import { useRules } from './store.ts';

const KINDS = [
  { value: 'command', label: 'A command' },
  { value: 'edit', label: 'An edit' },
];

const MARKS = { allow: 'succeeded', deny: 'blocked', ask: 'waiting' } as const;

function Verdict({ trial: { verdict, reason } }: { trial: Trial }): ReactNode {
  return (
    <>
      <Mark state={MARKS[verdict]} />
      <span className="min-w-0 wrap-anywhere">
        <Revealed text={verdict === 'ask' ? `You would be asked. ${reason}` : reason} />
      </span>
    </>
  );
}

export function TryOut(): ReactNode {
  const [query, setQuery] = useState({ isEdit: false, text: '', folder: useForm.getState().cwd, runId: '' });
  const [target, setTarget] = useState<string>();
  const [answer, setAnswer] = useState<{ basis: string; trial: Trial }>();
  const rules = useRules(({ list }) => list?.rules);
  const { error, run } = useAction();
  const set = (change: Partial<typeof query>): void => setQuery((now) => ({ ...now, ...change }));
  // An answer is shown only while the question and the rules are those that it was for.
  const basis = JSON.stringify([query, target, rules?.map((rule) => [describeRule(rule), rule.expiresAt])]);

  function submit(event: SyntheticEvent): void {
    event.preventDefault();
    const { isEdit, text, folder, runId } = query;
    const request = isEdit
      ? ({ kind: 'edit', text: expandHome(text, target) } as const)
      : ({ kind: 'command', text } as const);
    run(async () => {
      setAnswer(undefined);
      const trial = await call('rules.try', {
        ...request,
        cwd: expandHome(folder, target),
        target,
        runId: Number(runId) || undefined,
      });
      setAnswer({ basis, trial });
    });
  }

  return (
    <form aria-label="Try it out" className="space-y-2 rounded-lg border bg-panel px-3.5 py-2.5" onSubmit={submit}>
      <h3 className="font-medium">
        Try it out <span className="font-normal text-muted">· nothing is run</span>
      </h3>
      <div className="grid grid-cols-[8rem_1fr] gap-2">
        <Select
          label="Request"
          value={query.isEdit ? 'edit' : 'command'}
          options={KINDS}
          onChange={(kind) => set({ isEdit: kind === 'edit' })}
        />
        <TextField
          label={query.isEdit ? 'Path' : 'Command'}
          required
          placeholder={query.isEdit ? 'src/index.ts' : 'npm test'}
          value={query.text}
          onChange={(text) => set({ text })}
        />
        <TextField
          label="Run"
          type="number"
          min={1}
          placeholder="Optional"
          value={query.runId}
          onChange={(runId) => set({ runId })}
        />
        <FolderField target={target} value={query.folder} onChange={(folder) => set({ folder })} />
        <div className="col-start-2 empty:hidden">
          <MachineSelect value={target} onChange={setTarget} />
        </div>
      </div>
      <div className="flex items-start gap-3">
        <Button type="submit">Try</Button>
        <p role="status" className="flex min-w-0 gap-1.5 pt-1">
          {answer?.basis === basis && <Verdict trial={answer.trial} />}
        </p>
      </div>
      {error && <ErrorText>{error}</ErrorText>}
    </form>
  );
}
