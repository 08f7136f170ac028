import { Ellipsis, Maximize2, Minimize2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { LOCAL_KEYS, type Shortcut } from '../../shared/commands.ts';
import { selectPane, toggleZoom, usePanes } from '../stores/panes.ts';
import { IconButton } from '../ui/button.tsx';
import { Menu, type MenuItem } from '../ui/menu.tsx';
import { shortcutLabel, useShortcut } from '../ui/shortcut.ts';
import { SearchBar } from '../xterm/search-bar.tsx';
import type { TerminalView } from '../xterm/terminal-view.ts';

import { UnreadDot } from './pane-row.tsx';

interface PaneFrameProps {
  paneKey: string;
  mark: ReactNode;
  title: string;
  /** A run's id. */
  number?: number;
  subtitle: string;
  /** Whether it waits for a person. */
  asking?: boolean;
  unread?: boolean;
  /** Buttons in the header, before the ones that every pane has. */
  actions: ReactNode;
  menu: (MenuItem | false)[];
  view: TerminalView | undefined;
  findShortcut?: Shortcut;
  /** Takes the requests to search while the pane shows something other than its terminal. */
  onFind?(): void;
  children: ReactNode;
}

/** What panes of every kind share: the header, the menu, search, selection and zoom. */
export function PaneFrame(props: PaneFrameProps): ReactNode {
  const { paneKey, title, number, subtitle, view, findShortcut = LOCAL_KEYS.find } = props;
  const selected = usePanes((state) => state.selected === paneKey);
  const current = usePanes((state) => (state.selected ?? state.shown[0]) === paneKey);
  const zoomed = usePanes((state) => state.zoomed);
  // Counts the requests to search, so that a second one puts the focus back in the box.
  const [searches, setSearches] = useState(0);
  const find = props.onFind ?? ((): void => setSearches(searches + 1));
  useShortcut(findShortcut, () => current && find());
  useShortcut(LOCAL_KEYS.zoom, () => current && toggleZoom(paneKey));

  function closeSearch(): void {
    setSearches(0);
    view?.terminal.focus();
  }

  const border = props.asking ? 'border-ask-line' : selected ? 'border-muted/60' : '';
  return (
    <section
      data-pane={paneKey}
      data-selected={selected || undefined}
      aria-label={number ? `${title} #${number}` : title}
      className={`flex h-full min-w-0 flex-col overflow-hidden rounded-lg border bg-panel ${border}`}
      onFocus={() => selectPane(paneKey)}
      onPointerDown={() => selectPane(paneKey)}
    >
      <div className="border-b py-1.5 pr-1.5 pl-2.5">
        <div className="relative flex items-center gap-1.5">
          {props.mark}
          <h2 className="truncate font-semibold" title={title}>
            {title}
          </h2>
          <span className="flex flex-1 items-center gap-1.5 text-muted">
            {number && `#${number}`}
            <span className="flex w-1.75">{props.unread && <UnreadDot />}</span>
          </span>
          <div className="flex">
            {props.actions}
            <IconButton
              icon={zoomed ? Minimize2 : Maximize2}
              label={zoomed ? 'Back to the grid' : 'Focus this pane'}
              keys={shortcutLabel(LOCAL_KEYS.zoom)}
              onClick={() => toggleZoom(paneKey)}
            />
            <Menu
              trigger={<IconButton icon={Ellipsis} label="More" />}
              items={[{ label: 'Find', hint: shortcutLabel(findShortcut), onSelect: find }, ...props.menu]}
            />
          </div>
        </div>
        <p className="truncate text-xs text-muted" title={subtitle}>
          {subtitle}
        </p>
      </div>
      {searches > 0 && view && <SearchBar key={searches} search={view.search} onClose={closeSearch} />}
      {props.children}
    </section>
  );
}
