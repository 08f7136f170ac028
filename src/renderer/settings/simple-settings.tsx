import { Switch } from '@base-ui/react/switch';
import type { ReactNode } from 'react';
import { Settings } from '../../shared/settings.ts';
import { changeSetting, type NameOf } from '../stores/settings.ts';
import { useAction } from '../ui/use-action.ts';
import { readNumber } from './read-number.ts';
import { SavedInput } from './saved-input.tsx';
import { type About, type SectionProps, Setting } from './setting.tsx';

export function Toggle({
  label,
  isOn,
  onChange,
}: {
  label: string;
  isOn: boolean;
  onChange(on: boolean): void;
}): ReactNode {
  return (
    <Switch.Root
      nativeButton
      render={<button type="button" />}
      aria-label={label}
      checked={isOn}
      onCheckedChange={onChange}
      className="flex h-5 w-9 shrink-0 items-center rounded-full border border-muted px-0.5 outline-offset-2 disabled:opacity-50 data-checked:justify-end data-checked:border-busy data-checked:bg-busy"
    >
      <Switch.Thumb className="size-3.5 rounded-full bg-muted data-checked:bg-panel" />
    </Switch.Root>
  );
}

type ToggleSettingProps = SectionProps & About<NameOf<boolean>> & { problem?: string };

export function ToggleSetting({ values, problem, ...about }: ToggleSettingProps): ReactNode {
  const { error, run } = useAction();
  const change = (on: boolean): void => run(() => changeSetting(about.name, () => on));
  const control = <Toggle label={about.label} isOn={values[about.name]} onChange={change} />;
  return <Setting {...about} error={error ?? problem} control={control} />;
}

type NumberSettingProps = SectionProps & About<NameOf<number>> & { unit: string };

export function NumberSetting({ values, unit, ...about }: NumberSettingProps): ReactNode {
  const { name, label } = about;
  const action = useAction();
  const control = (
    <div className="flex items-center gap-2">
      <SavedInput
        aria-label={`${label}, in ${unit}`}
        inputMode="decimal"
        className="field w-24 text-right aria-invalid:border-bad"
        value={String(values[name])}
        action={action}
        save={(text) => changeSetting(name, () => readNumber(text, Settings.shape[name].unwrap()))}
      />
      <span className="w-12 text-xs text-muted">{unit}</span>
    </div>
  );
  return <Setting {...about} error={action.error} control={control} />;
}
