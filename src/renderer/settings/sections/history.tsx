import type { ReactNode } from 'react';
import { useHost } from '../../stores/host.ts';
import { requireFullPath } from '../../stores/settings.ts';
import { LinesField } from '../../ui/text-field.tsx';
import { EntriesSetting, type EntryKind } from '../entries-setting.tsx';
import { ListSetting } from '../list-setting.tsx';
import { Panel, type SectionProps } from '../setting.tsx';
import { NumberSetting } from '../simple-settings.tsx';
import { StorageSetting } from './history-storage.tsx';

const HISTORY_GRANT: EntryKind<string[]> = {
  noun: 'a client',
  nameLabel: 'Client name, or * for all',
  blank: [],
  Summary: ({ value }) => <p>{value.includes('*') ? 'Every folder' : value.join(', ') || 'No other folder'}</p>,
  Fields: ({ value, onChange }) => (
    <LinesField label="Folders" placeholder="~/code/project, or * for all" initial={value} onChange={onChange} />
  ),
  check: (folders) => folders.filter((folder) => folder !== '*').forEach(requireFullPath),
};

export function HistorySection({ values }: SectionProps): ReactNode {
  const clients = useHost(({ status }) => status?.clients);
  return (
    <Panel>
      <StorageSetting />
      <NumberSetting
        values={values}
        name="historyRetentionDays"
        label="Forget conversations after"
        unit="days"
        hint="Counted from their last activity. 0 keeps them for good."
        risk="Belay deletes its copy of older ones, even where the CLI no longer has its own."
      />
      <ListSetting
        values={values}
        name="historyExcludedFolders"
        label="Folders left out"
        kind="folder"
        hint="History neither reads nor keeps conversations that began in these folders or under them."
      />
      <EntriesSetting
        values={values}
        name="historyAccess"
        label="What clients may search"
        hint="An MCP client reads the history of its own folder, and of those that you give it here."
        risk="It can read whole conversations from those folders, and send them to its model."
        kind={HISTORY_GRANT}
        suggestions={clients}
      />
    </Panel>
  );
}
