import type { ReactNode } from 'react';
import { ACCESS_LEVELS, ASK_FIRST, describeAccess } from '../../../shared/access.ts';
import { type ProjectSettings, SCRIPT_NAMES, type ScriptName } from '../../../shared/project.ts';
import { AccessPicker } from '../../access/access-picker.tsx';
import { QuotaChoice, QuotaChoiceName } from '../../hand-off/quota-choice.tsx';
import { call } from '../../host/connection.ts';
import { useFetched } from '../../host/use-fetched.ts';
import { Choice } from '../../ui/field.tsx';
import { Revealed } from '../../ui/revealed.tsx';
import { TextField } from '../../ui/text-field.tsx';
import { EntriesSetting, type EntryKind, type FieldsProps } from '../entries-setting.tsx';
import { Panel, type SectionProps } from '../setting.tsx';

const LEVELS = ACCESS_LEVELS.map((access) => ({ access, refusal: null }));
const SCRIPTS: Record<ScriptName, { label: string; example: string }> = {
  setup: { label: 'Setup command', example: 'npm ci' },
  run: { label: 'Run command', example: 'npm run dev' },
  check: { label: 'Check command', example: 'npm test' },
};

function ProjectFields({ value, onChange }: FieldsProps<ProjectSettings>): ReactNode {
  const { access } = value;
  return (
    <>
      <Choice
        type="checkbox"
        checked={access !== undefined}
        hint="The default and the limit here, for IDEs and scripts too."
        onChange={(has) => onChange({ ...value, access: has ? ASK_FIRST : undefined })}
      >
        Give it a level of its own
      </Choice>
      {access && (
        <AccessPicker levels={LEVELS} value={access} onChange={(level) => onChange({ ...value, access: level })} />
      )}
      {SCRIPT_NAMES.map((name) => (
        <TextField
          key={name}
          label={SCRIPTS[name].label}
          placeholder={value.accepted?.[name] ?? SCRIPTS[name].example}
          value={value[name] ?? ''}
          onChange={(command) => onChange({ ...value, [name]: command.trim() === '' ? undefined : command })}
        />
      ))}
      <QuotaChoice
        value={value.onQuota}
        unset="As usual: stop"
        onChange={(onQuota) => onChange({ ...value, onQuota })}
      />
      <Choice
        type="checkbox"
        checked={value.confineSetup === false}
        hint="It then has all your access, as a private registry may need."
        onChange={(on) => onChange({ ...value, confineSetup: on ? false : undefined })}
      >
        Run the setup outside the sandbox
      </Choice>
    </>
  );
}

const PROJECT: EntryKind<ProjectSettings> = {
  noun: 'a project',
  nameLabel: 'Folder, from the root or from ~',
  blank: {},
  Fields: ProjectFields,
  Summary: ({ value }) => (
    <>
      <p className="first-letter:uppercase">{value.access ? describeAccess(value.access) : 'no level of its own'}</p>
      {SCRIPT_NAMES.filter((name) => value[name] ?? value.accepted?.[name]).map((name) => (
        <p key={name}>
          {SCRIPTS[name].label}: <Revealed text={value[name] ?? `${value.accepted?.[name]} (from belay.json)`} />
        </p>
      ))}
      {value.onQuota && (
        <p>
          When the quota is spent: <QuotaChoiceName choice={value.onQuota} />
        </p>
      )}
      {value.confineSetup === false && <p>The setup runs outside the sandbox.</p>}
    </>
  ),
};

export function ProjectsSection({ values }: SectionProps): ReactNode {
  const { value: known = [] } = useFetched(null, () => call('projects.list'));
  return (
    <Panel>
      <EntriesSetting
        values={values}
        name="projects"
        label="Levels and commands"
        hint="For folders on this computer and their worktrees. A limit for a single client still wins."
        kind={PROJECT}
        suggestions={known.flatMap(({ folder, target }) => (target ? [] : folder))}
      />
    </Panel>
  );
}
