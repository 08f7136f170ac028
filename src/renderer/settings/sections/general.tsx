import type { ReactNode } from 'react';
import { Settings } from '../../../shared/settings.ts';
import { call } from '../../host/connection.ts';
import { useFetched } from '../../host/use-fetched.ts';
import { changeSetting } from '../../stores/settings.ts';
import { useAction } from '../../ui/use-action.ts';
import { CommandSetting } from '../command-setting.tsx';
import { Panel, type SectionProps, Setting } from '../setting.tsx';
import { ToggleSetting } from '../simple-settings.tsx';

const THEMES: Record<Settings['theme'], string> = { system: 'As the system', light: 'Light', dark: 'Dark' };

function Theme({ values }: SectionProps): ReactNode {
  const { error, run } = useAction();
  const control = (
    <select
      aria-label="Theme"
      className="field h-8.25 w-38"
      value={values.theme}
      onChange={({ target: { value } }) => run(() => changeSetting('theme', () => Settings.shape.theme.parse(value)))}
    >
      {Object.entries(THEMES).map(([value, label]) => (
        <option key={value} value={value}>
          {label}
        </option>
      ))}
    </select>
  );
  return <Setting name="theme" label="Theme" error={error} control={control} />;
}

function Notifications({ values }: SectionProps): ReactNode {
  const { value: failure } = useFetched(values.notifications, () => call('desktop.notificationFailure'), {
    onReturn: true,
  });
  return (
    <ToggleSetting
      values={values}
      name="notifications"
      label="Notifications"
      hint="Tells you when an agent needs you or has ended, unless Belay is in front."
      problem={failure && values.notifications ? failure : undefined}
    />
  );
}

export function GeneralSection({ values }: SectionProps): ReactNode {
  return (
    <Panel>
      <Theme values={values} />
      <Notifications values={values} />
      <CommandSetting
        values={values}
        name="notifyCommand"
        label="Also notify through a command"
        hint="It gets each event as JSON on stdin, with secrets masked, for ntfy or Slack."
        placeholder="my-notifier --urgent"
      />
      <CommandSetting
        values={values}
        name="editor"
        label="Editor"
        hint="What “Open in editor” starts."
        placeholder="The first well-known one that is installed"
      />
      <ToggleSetting
        values={values}
        name="startAtLogin"
        label="Start in the tray at login"
        hint="Adds Belay to your login items. It opens no window and starts no agent."
      />
      <ToggleSetting
        values={values}
        name="traceProtocol"
        label="Trace agents' protocol"
        hint="For a bug report. Writes each message to and from an agent's CLI to logs/trace.log in the data folder, with secrets masked."
      />
    </Panel>
  );
}
