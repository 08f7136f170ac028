import type { ReactNode } from 'react';
import type { Settings } from '../../shared/settings.ts';
import { useHost } from '../stores/host.ts';
import type { SettingName } from '../stores/settings.ts';
import { ErrorText, Risk } from '../ui/text.tsx';

export interface SectionProps {
  values: Settings;
}

export interface About<Name extends SettingName = SettingName> {
  name: Name;
  label: string;
  hint?: string;
  /** What the setting allows, where that could do harm. */
  risk?: string;
}

interface SettingProps extends About {
  error?: string;
  /** A small control, which goes beside the label. A larger one goes below, as `children`. */
  control?: ReactNode;
  children?: ReactNode;
}

/** The frame of one key of settings.json. */
export function Setting({ name, label, hint, risk, error, control, children }: SettingProps): ReactNode {
  const broken = useHost(({ settings }) => Boolean(settings?.problem));
  return (
    <fieldset aria-label={label} disabled={broken} className="min-w-0 space-y-2 p-3.5">
      <div className="flex items-start gap-6">
        <div className="min-w-0 flex-1 space-y-0.5">
          <h3 className="font-medium">
            {label} <code className="ml-1 text-xs font-normal text-muted">{name}</code>
          </h3>
          {hint && <p className="text-xs text-muted">{hint}</p>}
          {risk && <Risk>{risk}</Risk>}
        </div>
        {control}
      </div>
      {children}
      {error && <ErrorText>{error}</ErrorText>}
    </fieldset>
  );
}

export function Panel({ children }: { children: ReactNode }): ReactNode {
  return <div className="divide-y rounded-lg border bg-panel">{children}</div>;
}
