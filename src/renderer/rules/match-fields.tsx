import type { ReactNode } from 'react';
import { FolderField } from '../targets/folder-field.tsx';
import { Choice, Field } from '../ui/field.tsx';
import { Risk } from '../ui/text.tsx';
import { TextField } from '../ui/text-field.tsx';
import type { RuleForm } from './rule-form.ts';

export const PREFIX_RISK = 'This rule allows any further arguments, and whatever the program then does.';
const LEAVING_RISK = 'An agent in a sandbox can rewrite the project’s scripts. Never let one of those leave.';

interface MatchFieldsProps {
  form: RuleForm;
  machine: string | undefined;
  set(change: Partial<RuleForm>): void;
}

/** The fields that say what a rule covers. */
export function MatchFields({ form, machine, set }: MatchFieldsProps): ReactNode {
  switch (form.kind) {
    case 'edits':
      return <FolderField target={machine} value={form.folder} onChange={(folder) => set({ folder })} />;
    case 'host':
    case 'domain':
      return (
        <TextField
          label={form.kind === 'host' ? 'Host' : 'Domain'}
          required
          placeholder="example.com or *.example.com"
          value={form.host}
          onChange={(host) => set({ host })}
        />
      );
    case 'mcp':
      return (
        <div className="flex gap-3">
          <TextField label="Server" required value={form.server} onChange={(server) => set({ server })} />
          <TextField label="Tool" placeholder="Every tool" value={form.tool} onChange={(tool) => set({ tool })} />
        </div>
      );
    default:
      return <CommandFields form={form} set={set} />;
  }
}

function CommandFields({ form, set }: Omit<MatchFieldsProps, 'machine'>): ReactNode {
  const allows = form.effect === 'allow';
  return (
    <>
      <Field label="Command">
        {(id) => (
          <textarea
            id={id}
            required
            spellCheck={false}
            placeholder="npm test"
            className="field block field-sizing-content resize-none font-mono text-[12px]"
            value={form.command}
            onChange={({ target }) => set({ command: target.value })}
          />
        )}
      </Field>
      {allows && form.kind === 'prefix' && (
        <div>
          <Choice
            type="checkbox"
            checked={form.readOnly}
            hint="Only with options that just read, and paths inside the run’s folder."
            onChange={(readOnly) => set({ readOnly })}
          >
            Limit to reading
          </Choice>
          {!form.readOnly && <Risk>{PREFIX_RISK}</Risk>}
        </div>
      )}
      {allows && (
        <div>
          <Choice
            type="checkbox"
            checked={form.mayLeave}
            hint="Otherwise it asks in a run that works unasked in a sandbox."
            onChange={(mayLeave) => set({ mayLeave })}
          >
            May leave the sandbox
          </Choice>
          {form.mayLeave && !form.readOnly && <Risk>{LEAVING_RISK}</Risk>}
        </div>
      )}
    </>
  );
}
