import { Pencil, Plus, Trash2 } from 'lucide-react';
import { type ComponentType, type ReactNode, useState } from 'react';
import type { Settings } from '../../shared/settings.ts';
import { changeSetting, without } from '../stores/settings.ts';
import { Button, IconButton } from '../ui/button.tsx';
import { FormDialog } from '../ui/form-dialog.tsx';
import { Revealed } from '../ui/revealed.tsx';
import { TextField } from '../ui/text-field.tsx';
import { type About, type SectionProps, Setting } from './setting.tsx';

type TableName = 'clientCeilings' | 'projects' | 'acpAgents' | 'targets' | 'historyAccess';

export interface FieldsProps<Value> {
  value: Value;
  onChange(value: Value): void;
}

/** How to show and edit the entries of one table. */
export interface EntryKind<Value> {
  /** With its article, such as `an agent`. */
  noun: string;
  nameLabel: string;
  /** A new entry starts as this. */
  blank: Value;
  Summary: ComponentType<{ name: string; value: Value }>;
  Fields: ComponentType<FieldsProps<Value>>;
  /** Throws for what the file would accept but Belay could not use. */
  check?(value: Value): void;
}

type Change<Value> = (change: (entries: Record<string, Value>) => Record<string, Value>) => Promise<void>;

interface EditorProps<Value> {
  kind: EntryKind<Value>;
  /** Unset for a new entry. */
  entry?: [string, Value];
  suggestions: string[];
  change: Change<Value>;
  onClose(): void;
}

function Editor<Value>({ kind, entry, suggestions, change, onClose }: EditorProps<Value>): ReactNode {
  const [[typed, value], setEntry] = useState<[string, Value]>(entry ?? ['', kind.blank]);
  const save = (): Promise<void> =>
    change((entries) => {
      const name = entry?.[0] ?? typed.trim();
      if (!entry && Object.hasOwn(entries, name)) throw new Error(`“${name}” is already there. Edit that entry.`);
      kind.check?.(value);
      return { ...entries, [name]: value };
    });
  return (
    <FormDialog
      title={entry ? `Edit ${typed}` : `Add ${kind.noun}`}
      submitLabel="Save"
      onSubmit={save}
      onClose={onClose}
    >
      {!entry && (
        <TextField
          label={kind.nameLabel}
          required
          pattern=".*\S.*"
          list="entry-names"
          value={typed}
          onChange={(name) => setEntry([name, value])}
        />
      )}
      <datalist id="entry-names">
        {suggestions.map((name) => (
          <option key={name} value={name} />
        ))}
      </datalist>
      <kind.Fields value={value} onChange={(changed) => setEntry([typed, changed])} />
    </FormDialog>
  );
}

interface EntriesSettingProps<Name extends TableName> extends SectionProps, About<Name> {
  kind: EntryKind<Settings[Name][string]>;
  /** Names to offer for a new entry. */
  suggestions?: string[];
}

/** A setting that holds named entries. */
export function EntriesSetting<Name extends TableName>(props: EntriesSettingProps<Name>): ReactNode {
  type Value = Settings[Name][string];
  const { values, kind, suggestions = [], ...about } = props;
  const [editing, setEditing] = useState<{ entry?: [string, Value] }>();
  const [removing, setRemoving] = useState<string>();
  const change: Change<Value> = async (next) => {
    const saved = await changeSetting(
      about.name,
      (entries) => next(entries as Record<string, Value>) as Settings[Name],
    );
    if (!saved) throw new Error('Nothing is saved, since you cancelled.');
  };
  const control = (
    <Button onClick={() => setEditing({})}>
      <Plus size={14} /> Add {kind.noun}
    </Button>
  );
  return (
    <Setting {...about} control={control}>
      <ul className="divide-y rounded-md bg-well empty:hidden">
        {Object.entries(values[about.name] as Record<string, Value>).map(([name, value]) => (
          <li key={name} className="flex items-start py-2 pr-1 pl-2.5">
            <div className="min-w-0 flex-1 space-y-0.5 text-xs text-muted wrap-anywhere">
              <p className="text-sm font-medium text-ink">
                <Revealed text={name} />
              </p>
              <kind.Summary name={name} value={value} />
            </div>
            <IconButton icon={Pencil} label={`Edit ${name}`} onClick={() => setEditing({ entry: [name, value] })} />
            <IconButton icon={Trash2} isDestructive label={`Remove ${name}`} onClick={() => setRemoving(name)} />
          </li>
        ))}
      </ul>
      {editing && (
        <Editor
          {...editing}
          kind={kind}
          suggestions={suggestions}
          change={change}
          onClose={() => setEditing(undefined)}
        />
      )}
      {removing !== undefined && (
        <FormDialog
          title={`Remove ${removing}?`}
          submitLabel="Remove"
          isDestructive
          onSubmit={() => change((entries) => without(entries, removing))}
          onClose={() => setRemoving(undefined)}
        >
          <p className="text-muted">Its entry under “{about.label}” is deleted from settings.json.</p>
        </FormDialog>
      )}
    </Setting>
  );
}
