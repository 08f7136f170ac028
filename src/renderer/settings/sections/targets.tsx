import { type ReactNode, useState } from 'react';
import { SshTarget, type Target, type Targets } from '../../../shared/target.ts';
import { useProviders } from '../../stores/providers.ts';
import { requireFullPath, without } from '../../stores/settings.ts';
import { TargetTest } from '../../targets/target-test.tsx';
import { Select } from '../../ui/field.tsx';
import { TRUST_RISK } from '../../ui/risks.ts';
import { Risk } from '../../ui/text.tsx';
import { LinesField, TextField } from '../../ui/text-field.tsx';
import { EntriesSetting, type EntryKind, type FieldsProps } from '../entries-setting.tsx';
import { Panel, type SectionProps } from '../setting.tsx';

type Entry = Targets[string];

const OWN = SshTarget.omit({ ssh: true, args: true }).parse({});
const SSH: Entry = { ssh: '', args: [], ...OWN };
const BLANKS: Record<string, Entry> = { ssh: SSH, command: { command: [], ...OWN }, pool: [] };
const KINDS = [
  { value: 'ssh', label: 'A machine over SSH' },
  { value: 'command', label: 'A command, such as docker exec' },
  { value: 'pool', label: 'A pool of targets' },
];

function describe(entry: Entry): string {
  if (Array.isArray(entry)) return `Pool of ${entry.join(', ')}`;
  const command = 'ssh' in entry ? ['ssh', ...entry.args, entry.ssh] : entry.command;
  return `${command.join(' ')} · ${entry.maxRuns} at once`;
}

function MachineFields({ value, onChange }: FieldsProps<Target>): ReactNode {
  const providers = useProviders(({ list }) => list);
  const paths = value.providerPaths;
  const setPath = (id: string, path: string): void =>
    onChange({ ...value, providerPaths: path ? { ...paths, [id]: path } : without(paths, id) });
  return (
    <>
      {'ssh' in value ? (
        <>
          <TextField
            label="Destination"
            required
            placeholder="user@host"
            value={value.ssh}
            onChange={(ssh) => onChange({ ...value, ssh })}
          />
          <LinesField
            label="Arguments for ssh"
            initial={value.args}
            onChange={(args) => onChange({ ...value, args })}
          />
        </>
      ) : (
        <>
          {' '}
          <LinesField
            label="Program and arguments"
            placeholder={'docker\nexec\n-i\ncontainer'}
            initial={value.command}
            onChange={(command) => onChange({ ...value, command })}
          />
          <LinesField
            label="The same for terminals, if it differs"
            placeholder={'docker\nexec\n-it\ncontainer'}
            initial={value.terminalCommand ?? []}
            onChange={(words) => onChange({ ...value, terminalCommand: words.length > 0 ? words : undefined })}
          />
        </>
      )}
      <TextField
        label="Turns at once"
        type="number"
        required
        min={1}
        max={50}
        defaultValue={value.maxRuns}
        onChange={(text) => onChange({ ...value, maxRuns: Number(text) })}
      />
      <LinesField
        label="Trusted folders there"
        initial={value.trustedFolders}
        onChange={(trustedFolders) => onChange({ ...value, trustedFolders })}
      />
      {value.trustedFolders.length > 0 && <Risk>{TRUST_RISK}</Risk>}
      <details open={Object.keys(paths).length > 0 || undefined}>
        <summary className="text-xs font-medium text-muted">Programs there</summary>
        <div className="mt-2 grid grid-cols-2 gap-2">
          {providers.map(({ id, label }) => (
            <TextField
              key={id}
              label={label}
              placeholder="Automatic"
              value={paths[id] ?? ''}
              onChange={(path) => setPath(id, path)}
            />
          ))}
        </div>
      </details>
    </>
  );
}

function TargetFields({ value, onChange }: FieldsProps<Entry>): ReactNode {
  const kind = Array.isArray(value) ? 'pool' : 'ssh' in value ? 'ssh' : 'command';
  // So that a look at another kind loses nothing.
  const [byKind, setByKind] = useState(BLANKS);
  function switchTo(next: string): void {
    setByKind({ ...byKind, [kind]: value });
    onChange(byKind[next] ?? value);
  }
  return (
    <>
      <Select label="Kind" value={kind} options={KINDS} onChange={switchTo} />
      {Array.isArray(value) ? (
        <LinesField label="Targets" initial={value} onChange={onChange} />
      ) : (
        <MachineFields key={kind} value={value} onChange={onChange} />
      )}
    </>
  );
}

const TARGET: EntryKind<Entry> = {
  noun: 'a target',
  nameLabel: 'Name',
  blank: SSH,
  Summary: ({ name, value }) => (
    <>
      <p>{describe(value)}</p>
      <TargetTest key={JSON.stringify(value)} name={name} />
    </>
  ),
  Fields: TargetFields,
  check(entry) {
    if (!Array.isArray(entry)) entry.trustedFolders.forEach(requireFullPath);
  },
};

export function TargetsSection({ values }: SectionProps): ReactNode {
  return (
    <Panel>
      <EntriesSetting
        values={values}
        name="targets"
        label="Other machines"
        hint="Servers and containers where agents can run. The CLIs must be installed and signed in there."
        risk="An IDE or script that can start an agent here can start one on each of these."
        kind={TARGET}
      />
    </Panel>
  );
}
