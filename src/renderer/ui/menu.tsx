import { Menu as Base } from '@base-ui/react/menu';
import type { ReactElement, ReactNode } from 'react';

export const MENU_POPUP = 'min-w-52 rounded-lg border border-edge bg-panel p-1 shadow-xl outline-none';
export const MENU_ITEM =
  'flex cursor-default justify-between gap-6 rounded px-2 py-1 outline-none data-highlighted:bg-raised';

export interface MenuItem {
  label: string;
  /** A shortcut, as it is shown. */
  hint?: string;
  onSelect(): void;
}

/** Items that are `false` are left out, so that a list can hold its own conditions. */
export function Menu({ trigger, items }: { trigger: ReactElement; items: (MenuItem | false)[] }): ReactNode {
  return (
    <Base.Root>
      <Base.Trigger render={trigger} />
      <Base.Portal>
        <Base.Positioner align="end" sideOffset={4} className="z-30">
          <Base.Popup className={MENU_POPUP}>
            {items.map(
              (item) =>
                item && (
                  <Base.Item key={item.label} onClick={item.onSelect} className={MENU_ITEM}>
                    {item.label}
                    {item.hint && <span className="text-muted">{item.hint}</span>}
                  </Base.Item>
                ),
            )}
          </Base.Popup>
        </Base.Positioner>
      </Base.Portal>
    </Base.Root>
  );
}
