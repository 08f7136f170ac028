import { Menu } from '@base-ui/react/menu';
import { Check, ChevronDown, ListChecks } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useFetched } from '../host/use-fetched.ts';
import { Button } from '../ui/button.tsx';
import { dotted } from '../ui/format.ts';
import { MENU_ITEM, MENU_POPUP } from '../ui/menu.tsx';
import { attempt, complain } from '../ui/toasts.tsx';
import { effortsOf, inability, listModels, offersDefault, type Tuning, withModel } from './turn-settings.ts';

interface ChoicesProps {
  label: string;
  value: string | null;
  options: { id: string; label: string }[];
  hasDefault: boolean;
  refusal: string | undefined;
  onChange(value: string | null): void;
}

function Choices({ label, value, options, hasDefault, refusal, onChange }: ChoicesProps): ReactNode {
  const unlisted = value && !options.some(({ id }) => id === value) ? [{ id: value, label: value }] : [];
  return (
    <Menu.Group>
      <Menu.GroupLabel className="px-2 py-1 text-xs font-medium text-muted">{label}</Menu.GroupLabel>
      {refusal ? (
        <Menu.Item disabled className="max-w-64 px-2 pb-1 text-xs text-muted">
          {refusal}
        </Menu.Item>
      ) : (
        <Menu.RadioGroup value={value ?? ''} onValueChange={(id: string) => onChange(id || null)}>
          {[...(hasDefault ? [{ id: '', label: 'Default' }] : []), ...unlisted, ...options].map((option) => (
            <Menu.RadioItem key={option.id} value={option.id} closeOnClick className={MENU_ITEM}>
              {option.label}
              <Menu.RadioItemIndicator render={<Check size={14} className="self-center" />} />
            </Menu.RadioItem>
          ))}
        </Menu.RadioGroup>
      )}
    </Menu.Group>
  );
}

function ModelMenu({ tuning }: { tuning: Tuning }): ReactNode {
  const { to, settings, change } = tuning;
  const [open, setOpen] = useState(false);
  const { value, error } = useFetched(open && to, async (addressee) => (addressee ? listModels(addressee) : undefined));
  const models = value ?? [];
  const shown = dotted(settings.model ?? 'Default model', settings.effort);
  return (
    <Menu.Root open={open} onOpenChange={setOpen}>
      <Menu.Trigger
        render={<Button look="quiet" aria-label={`Model and effort: ${shown}`} className="max-w-[40cqw] gap-0.5!" />}
      >
        <span className="truncate">{shown}</span>
        <ChevronDown size={12} className="shrink-0" />
      </Menu.Trigger>
      <Menu.Portal>
        <Menu.Positioner side="top" align="start" sideOffset={4} className="z-30">
          <Menu.Popup className={`${MENU_POPUP} max-h-(--available-height) overflow-y-auto`}>
            <Choices
              label="Model"
              value={settings.model}
              options={models}
              hasDefault={offersDefault(tuning, 'model')}
              refusal={inability(to.provider, 'model') ?? error}
              onChange={(model) => attempt(change(withModel(models, model, settings)))}
            />
            <Choices
              label="Effort"
              value={settings.effort}
              options={effortsOf(models, settings.model).map((id) => ({ id, label: id }))}
              hasDefault={offersDefault(tuning, 'effort')}
              refusal={inability(to.provider, 'effort')}
              onChange={(effort) => attempt(change({ effort }))}
            />
          </Menu.Popup>
        </Menu.Positioner>
      </Menu.Portal>
    </Menu.Root>
  );
}

/** The model, the effort and plan mode, for the row under a message. */
export function TurnControls({ tuning }: { tuning: Tuning }): ReactNode {
  const { to, settings, change } = tuning;
  const refusal = inability(to.provider, 'plan') ?? tuning.planRefusal;
  return (
    <>
      <ModelMenu tuning={tuning} />
      <Button
        look="quiet"
        aria-label="Plan mode"
        aria-pressed={settings.plan}
        aria-disabled={refusal !== undefined}
        title={refusal ?? 'Propose a plan before changing anything'}
        className="gap-1! aria-pressed:bg-raised aria-pressed:text-busy"
        onClick={() => (refusal ? complain(refusal) : attempt(change({ plan: !settings.plan })))}
      >
        <ListChecks size={13} /> <span className="@max-[22rem]:hidden">Plan</span>
      </Button>
    </>
  );
}
