import type { ReactNode } from 'react';
import { describeAccess } from '../../../shared/access.ts';
import type { AcpAgent } from '../../../shared/settings.ts';
import { useProviders } from '../../stores/providers.ts';
import { changeSetting, without } from '../../stores/settings.ts';
import { dotted } from '../../ui/format.ts';
import { Mark } from '../../ui/mark.tsx';
import { Risk } from '../../ui/text.tsx';
import { LinesField, TextField } from '../../ui/text-field.tsx';
import { useAction } from '../../ui/use-action.ts';
import { EntriesSetting, type EntryKind, type FieldsProps } from '../entries-setting.tsx';
import { ListSetting, requireVariableName } from '../list-setting.tsx';
import { SavedInput } from '../saved-input.tsx';
import { Panel, type SectionProps, Setting } from '../setting.tsx';

function AgentSummary({ name, value }: { name: string; value: AcpAgent }): ReactNode {
  const info = useProviders(({ list }) => list.find(({ id }) => id === name));
  return (
    <>
      <p>{dotted(value.label, [value.command, ...value.args].join(' '))}</p>
      <ul aria-label="Access levels" className="py-1">
        {info?.access.map(({ access, refusal }) => (
          <li key={describeAccess(access)} title={refusal ?? undefined} className="flex gap-1.5">
            <Mark state={refusal ? 'failed' : 'succeeded'} />
            <span className="first-letter:uppercase">
              {describeAccess(access)}
              {refusal
                ? ': refused, since Belay cannot enforce it'
                : access.approvals === 'ask' && ', if it is set up to ask'}
            </span>
          </li>
        ))}
      </ul>
      {info?.notice && <Risk>{info.notice}</Risk>}
    </>
  );
}

function AgentFields({ value, onChange }: FieldsProps<AcpAgent>): ReactNode {
  const set = (change: Partial<AcpAgent>): void => onChange({ ...value, ...change });
  return (
    <>
      <TextField
        label="Name to show"
        value={value.label ?? ''}
        onChange={(text) => set({ label: text || undefined })}
      />
      <TextField
        label="Program"
        required
        placeholder="A name on PATH or a full path, without arguments"
        value={value.command}
        onChange={(command) => set({ command })}
      />
      <LinesField label="Arguments" placeholder="acp" initial={value.args} onChange={(args) => set({ args })} />
      <LinesField
        label="Variables that it receives"
        placeholder="NAME or PREFIX_*"
        initial={value.passEnv}
        onChange={(passEnv) => set({ passEnv })}
      />
      <TextField
        label="Sign-in method at each start"
        placeholder="Its id, for an agent that needs one"
        value={value.authMethod ?? ''}
        onChange={(text) => set({ authMethod: text || undefined })}
      />
      <Risk>Belay runs this program as you, with no sandbox, also just to check that it works.</Risk>
    </>
  );
}

const ACP_AGENT: EntryKind<AcpAgent> = {
  noun: 'an agent',
  nameLabel: 'Id, in lower case',
  blank: { command: '', args: [], passEnv: [] },
  Summary: AgentSummary,
  Fields: AgentFields,
  check: ({ passEnv }) => passEnv.forEach(requireVariableName),
};

function ProviderPaths({ values }: SectionProps): ReactNode {
  const providers = useProviders(({ list }) => list);
  const action = useAction();
  const paths = new Map(Object.entries(values.providerPaths));
  const builtIn = providers.map(({ id }) => id).filter((id) => !Object.hasOwn(values.acpAgents, id));
  const save = (id: string, path: string): Promise<boolean> =>
    changeSetting('providerPaths', (known) => (path ? { ...known, [id]: path } : without(known, id)));
  return (
    <Setting
      name="providerPaths"
      label="Programs"
      hint="To use in place of those that Belay finds."
      error={action.error}
    >
      {[...new Set([...builtIn, ...paths.keys()])].map((id) => {
        const label = providers.find((provider) => provider.id === id)?.label ?? id;
        return (
          <div key={id} className="flex items-center gap-2">
            <span className="w-28 shrink-0 truncate">{label}</span>
            <SavedInput
              aria-label={`Path of ${label}`}
              placeholder="Automatic"
              className="field"
              value={paths.get(id) ?? ''}
              action={action}
              save={(path) => save(id, path)}
            />
          </div>
        );
      })}
    </Setting>
  );
}

export function AgentsSection({ values }: SectionProps): ReactNode {
  return (
    <Panel>
      <EntriesSetting
        values={values}
        name="acpAgents"
        label="Your own agents"
        hint="Any program that speaks the Agent Client Protocol (ACP) on its standard input and output."
        kind={ACP_AGENT}
      />
      <ProviderPaths values={values} />
      <ListSetting
        values={values}
        name="passEnv"
        label="Variables for every agent"
        kind="variable"
        hint="Agents get the usual system, proxy and toolchain variables, their provider’s own, and these."
        risk="Every agent, and each command that it runs, can read their values and may send them to its model."
      />
    </Panel>
  );
}
