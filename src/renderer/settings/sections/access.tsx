import type { ReactNode } from 'react';
import { ACCESS_LEVELS, type Access, ASK_FIRST, describeAccess } from '../../../shared/access.ts';
import { AccessPicker } from '../../access/access-picker.tsx';
import { TRUST_TIMING } from '../../access/trust.tsx';
import { useHost } from '../../stores/host.ts';
import { changeSetting } from '../../stores/settings.ts';
import { ceilingRisk, TRUST_RISK } from '../../ui/risks.ts';
import { Risk } from '../../ui/text.tsx';
import { useAction } from '../../ui/use-action.ts';
import { EntriesSetting, type EntryKind, type FieldsProps } from '../entries-setting.tsx';
import { ListSetting } from '../list-setting.tsx';
import { Panel, type SectionProps, Setting } from '../setting.tsx';
import { ToggleSetting } from '../simple-settings.tsx';

const LEVELS = ACCESS_LEVELS.map((access) => ({ access, refusal: null }));

function CeilingRisk({ value, who }: { value: Access; who: string }): ReactNode {
  const risk = ceilingRisk(value, who);
  return risk && <Risk>{risk}</Risk>;
}

function CeilingPicker({ value, onChange, who = 'This client' }: FieldsProps<Access> & { who?: string }): ReactNode {
  return (
    <>
      <AccessPicker levels={LEVELS} value={value} onChange={onChange} />
      <CeilingRisk value={value} who={who} />
    </>
  );
}

const CLIENT_CEILING: EntryKind<Access> = {
  noun: 'a client',
  nameLabel: 'Client name, as the status bar shows it',
  blank: ASK_FIRST,
  Fields: CeilingPicker,
  Summary: ({ name, value }) => (
    <>
      <p className="first-letter:uppercase">{describeAccess(value)}</p>
      <CeilingRisk value={value} who={name} />
    </>
  ),
};

export function AccessSection({ values }: SectionProps): ReactNode {
  const clients = useHost(({ status }) => status?.clients);
  const { error, run } = useAction();
  return (
    <Panel>
      <Setting
        name="ceiling"
        label="Limit for IDEs and scripts"
        hint="The most that they may give an agent. A request for more waits for you."
        error={error}
      >
        <CeilingPicker
          who="Any program on this computer that runs as you"
          value={values.ceiling}
          onChange={(access) => run(() => changeSetting('ceiling', () => access))}
        />
      </Setting>
      <EntriesSetting
        values={values}
        name="clientCeilings"
        label="Limits for single clients"
        hint="In place of the limit above. A client chooses its own name, so another program could claim it."
        kind={CLIENT_CEILING}
        suggestions={[...(clients ?? []), 'terminal']}
      />
      <ListSetting
        values={values}
        name="trustedFolders"
        label="Trusted folders"
        kind="folder"
        hint={`Each covers the folders under it. ${TRUST_TIMING}`}
        risk={TRUST_RISK}
      />
      <ToggleSetting
        values={values}
        name="allowReading"
        label="Let agents read without asking"
        hint="Commands such as ls, grep and git diff, inside a run’s folders. That includes .env, unless a rule hides it."
      />
      <ToggleSetting
        values={values}
        name="terminalApprovals"
        label="Approve from a terminal"
        hint="Lets “belay approve” and “belay deny” answer requests while this app is the host."
        risk="Any program that runs as you, outside Belay and a sandbox, could then pose as you at a terminal and approve."
      />
    </Panel>
  );
}
