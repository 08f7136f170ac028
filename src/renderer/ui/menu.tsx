import { ContextMenu as BaseContext } from '@base-ui/react/context-menu';
import { Menu as Base } from '@base-ui/react/menu';
import type { ReactElement, ReactNode } from 'react';

export const MENU_POPUP = 'min-w-52 rounded-lg border border-edge bg-panel p-1 shadow-xl outline-none';
export const MENU_ITEM =
  'flex cursor-default justify-between gap-6 rounded px-2 py-1 outline-none data-highlighted:bg-raised';

export interface MenuItem {
  label: string;
  /** A shortcut, as it is shown. */
  hint?: string;
  isDestructive?: boolean;
  onSelect(): void;
}

/** Items that are `false` are left out, so that a list can hold its own conditions. A function is called on opening. */
type MenuItems = (MenuItem | false)[] | (() => (MenuItem | false)[]);

const listed = (items: MenuItems): MenuItem[] =>
  (typeof items === 'function' ? items() : items).filter((item) => item !== false);

const byTrigger = new WeakMap<Element, MenuItems>();

/** What a button's menu would offer, if it opens one. */
export function itemsBehind(trigger: Element): MenuItem[] | undefined {
  const items = byTrigger.get(trigger);
  return items && listed(items);
}

function Items({ items }: { items: MenuItems }): ReactNode {
  return listed(items).map((item) => (
    <Base.Item
      key={item.label}
      onClick={item.onSelect}
      className={`${MENU_ITEM} ${item.isDestructive ? 'text-bad' : ''}`}
    >
      {item.label}
      {item.hint && <span className="text-muted">{item.hint}</span>}
    </Base.Item>
  ));
}

function Popup({ items, align }: { items: MenuItems; align: 'start' | 'end' }): ReactNode {
  return (
    <Base.Portal>
      <Base.Positioner align={align} sideOffset={4} className="z-30">
        <Base.Popup className={MENU_POPUP}>
          <Items items={items} />
        </Base.Popup>
      </Base.Positioner>
    </Base.Portal>
  );
}

export function Menu({ trigger, items }: { trigger: ReactElement; items: MenuItems }): ReactNode {
  return (
    <Base.Root>
      <Base.Trigger
        render={trigger}
        ref={(element: Element | null) => void (element && byTrigger.set(element, items))}
      />
      <Popup items={items} align="end" />
    </Base.Root>
  );
}

/** Opens on a right click in `area`, or on the keyboard's menu key. */
export function ContextMenu({ area, items }: { area: ReactElement; items: MenuItems }): ReactNode {
  return (
    <BaseContext.Root>
      <BaseContext.Trigger render={area} />
      <Popup items={items} align="start" />
    </BaseContext.Root>
  );
}
