import { type ReactNode, useState } from 'react';
import type { Rule } from '../../shared/rule.ts';
import { call } from '../host/connection.ts';
import { expandHome } from '../stores/host.ts';
import { FolderField } from '../targets/folder-field.tsx';
import { MachineSelect } from '../targets/machine-select.tsx';
import { Select } from '../ui/field.tsx';
import { FormDialog } from '../ui/form-dialog.tsx';
import { TextField } from '../ui/text-field.tsx';
import { MatchFields } from './match-fields.tsx';
import { draftOf, EXPIRIES, formOf, KEEP_EXPIRY, NEW_RULE, type RuleForm } from './rule-form.ts';

const CHOICES = {
  effect: { allow: 'Allow', deny: 'Deny' },
  kind: {
    prefix: 'Commands starting with',
    exact: 'Exactly this command',
    edits: 'Edits under a folder',
    mcp: 'An MCP tool',
    domain: 'Fetching web pages',
    host: 'Connections from a sandbox',
  },
  scope: { project: 'In one project', run: 'In one run', everywhere: 'Everywhere' },
};

/** Without a `rule` it adds one. */
export function RuleDialog({ rule, onClose }: { rule?: Rule; onClose(): void }): ReactNode {
  const original = rule ?? NEW_RULE;
  const [form, setForm] = useState(formOf(original));
  const set = (change: Partial<RuleForm>): void => setForm((now) => ({ ...now, ...change }));
  const kept = rule?.expiresAt ? [{ value: KEEP_EXPIRY, label: new Date(rule.expiresAt).toLocaleString() }] : [];

  const machine = form.scope === 'project' ? form.target : undefined;

  const choose = (label: string, name: keyof typeof CHOICES): ReactNode => (
    <Select
      label={label}
      value={form[name]}
      options={Object.entries(CHOICES[name]).map(([value, words]) => ({ value, label: words }))}
      onChange={(value) => set({ [name]: value })}
    />
  );

  function save(): Promise<Rule> {
    const expanded = { ...form, folder: expandHome(form.folder, machine), project: expandHome(form.project, machine) };
    return call('rules.save', { id: rule?.id, draft: draftOf(expanded, original) });
  }

  return (
    <FormDialog
      title={rule ? `Edit rule ${rule.id}` : 'Add a rule'}
      submitLabel="Save"
      onSubmit={save}
      onClose={onClose}
    >
      <div className="flex gap-3">
        {choose('Effect', 'effect')}
        {choose('Covers', 'kind')}
      </div>
      <MatchFields form={form} machine={machine} set={set} />
      <div className="flex gap-3">
        {choose('Where', 'scope')}
        {form.scope === 'project' && <MachineSelect value={machine} onChange={(target) => set({ target })} />}
        <Select
          label="Expires"
          value={form.expiry}
          options={[...kept, ...EXPIRIES]}
          onChange={(expiry) => set({ expiry })}
        />
      </div>
      {form.scope === 'project' && (
        <FolderField label="Project" target={machine} value={form.project} onChange={(project) => set({ project })} />
      )}
      {form.scope === 'run' && (
        <TextField
          label="Run number"
          type="number"
          min={1}
          required
          value={form.runId}
          onChange={(runId) => set({ runId })}
        />
      )}
      <TextField
        label="Name"
        maxLength={200}
        placeholder="Optional, for the decision log"
        value={form.label}
        onChange={(label) => set({ label })}
      />
    </FormDialog>
  );
}
